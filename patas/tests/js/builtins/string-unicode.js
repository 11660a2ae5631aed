const show = (...values) => print(JSON.stringify(values));
const fails = action => { try { action(); } catch (error) { return error.name; } };

function points(text) {
  let sum = 0;
  for (const character of text) sum += character.codePointAt(0);
  return sum;
}
function pointAt(text, index) {
  return text.codePointAt(index);
}
let total = 0;
for (let i = 0; i < 30; i++) total += points("a😀\ud800".repeat(i % 3)) + pointAt("abc", i % 3);
show(total, pointAt("😀", 0), pointAt("😀", 1), pointAt("a", 1), pointAt("a", -1), "abc".at(-1), "abc".at(-4));

show("é\ud800ﬁ".normalize("NFKD").length, "e\u0301".normalize() === "é", fails(() => "".normalize("nfc")));
show("a\udc00".isWellFormed(), "😀".isWellFormed(), "a\udc00😀".toWellFormed(), String.fromCodePoint(0x1f600, 0xd800));
show("5".padStart(6, "ab"), "5".padEnd(3), "5".padEnd(9, ""), "ab".repeat(3), "".repeat(2 ** 40));
show(fails(() => "ab".repeat(2 ** 40)), fails(() => "a".padEnd(2 ** 40)), fails(() => String.fromCodePoint(1.5)));
show("aaa".replaceAll("aa", "$&$'"), "ab".replaceAll("", "-"), " a ".trimStart(), " a ".trimRight());
show("abc".startsWith("bc", 1), "abc".endsWith("ab", 2), "abc".endsWith("abcd"), fails(() => "a".includes(/a/)));
show(String.raw`a\n${1}b`, String(Symbol("s")), "a".link('"'), "a".bold());
