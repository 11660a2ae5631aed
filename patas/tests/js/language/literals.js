function units(text) { return text.split("").map(function (c) { return c.charCodeAt(0).toString(16); }).join(" "); }
check("objects", function () {
  var short = 1, o = { short, "a b": 2, 3: 3, "4": 4, 1.5: 5, short: 6, ["c" + short]: 7 };
  return Object.keys(o).map(function (key) { return key + "=" + o[key]; });
});
check("accessors", function () {
  var o = { stored: 1, get v() { return this.stored; }, set v(v) { this.stored = v * 2; } };
  o.v += 2;
  return o.v;
});
check("__proto__", function () {
  var parent = { a: 1 };
  return [{ __proto__: parent }.a, { ["__proto__"]: parent }.a, { __proto__: 1 } instanceof Object];
});
check("elisions", function () { var a = [, 1, , ]; return [a.length, 0 in a, 1 in a, 2 in a]; });
check("a long array", function () {
  var a = eval("[" + Array(71).join("1,") + ",2,,]");
  return [a.length, a[69], 70 in a, a[71], 72 in a];
});
check("each evaluation makes a new object", function () {
  function make() { return [{}, [], /a/]; }
  var first = make(), second = make();
  return first.map(function (v, i) { return v === second[i]; });
});
check("regular expressions", function () { var r = /a[/]\/(b)/gi; return [r.source, r.global, r.ignoreCase, r.multiline]; });
check("lone surrogates", function () { return units("\ud800a\ufffd\udc00\u{1f600}" + `\udfff`); });
check("lone surrogates through eval", function () { return units(eval("'\ud800\\\udc00'") + eval("/\udbff/").source); });
check("templates", function () {
  var a = 1, o = { toString: function () { return "s"; }, valueOf: function () { return "v"; } };
  return `${a}${a++}-${o}${`<${a}>`}`;
});
check("numbers", function () { return [0x10, 010, 1e21, .5, -2147483648, 2147483648]; });

// Runs a case often enough to reach every tier. It prints the first result, and any that differs.
function check(name, run) {
  var last;
  for (var round = 0; round < 40; round++) {
    var result;
    try {
      result = String(run());
    } catch (error) {
      result = "throws " + (error instanceof Error ? error.name : error);
    }
    if (result !== last) print(name + ": " + result);
    last = result;
  }
}
