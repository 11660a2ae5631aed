const show = (...values) => print(JSON.stringify(values));
const fails = action => { try { action(); } catch (error) { return error.name; } };

function swap(date) {
  return date.replace(/(?<year>\d{4})-(?<month>\d\d)|(?<month>\d\d)\/(?<year>\d{4})/gu, "$<month>.$<year>$<none>$<");
}
let last;
for (let i = 0; i < 30; i++) last = swap(`${2000 + i}-01 02/1999`);
show(last);

const found = /(?<a>x)(?<b>y)?/d.exec("-x");
show(found, found.groups, found.indices, found.indices.groups, Object.getPrototypeOf(found.groups));
show("xy".replace(/(?<a>x)/, (...all) => JSON.stringify(all)));
show("a😀b".split(/(?:)/u), "a😀".match(/(?:)/gu).length, "a😀".replace(/(?:)/gv, "-"), "a😀".split(/(?:)/).length);
show(Array.from("a1b22".matchAll(/\d+/g), it => it[0] + "@" + it.index), fails(() => "".matchAll(/x/)));
show(RegExp.escape("a.b c-\n\u2028\ud800😀"), new RegExp("/\n", "ydgi").toString(), /a/.compile("b+", "g").exec("abb"));
show(/(?<\u{61}>x)\k<a>/.test("xx"), /\400(?i:a)\1/.test(" 0A\x01"), fails(() => eval("if (false) /[\\c]/u")));

class Counting extends RegExp {
  static calls = 0;
  exec(input) {
    Counting.calls++;
    return super.exec(input);
  }
}
show("a,b".split(new Counting(",")), Counting.calls, "a,b,".replace(new Counting("(?<c>,)", "g"), "[$<c>]"), Counting.calls);
show("abc".replace({ [Symbol.replace]: (input, by) => by + input }, "!"));

// The pattern is read after lastIndex has been converted.
const shifty = /a/;
shifty.lastIndex = { valueOf: () => (shifty.compile("b"), 0) };
show(shifty.exec("ab"));

// The fast paths notice changes to the prototype.
Object.defineProperty(RegExp.prototype, "global", { value: false });
show(swap("2000-01 2001-02"));
RegExp.prototype.exec = () => null;
show(swap("2000-01"), /a/.test("a"));
