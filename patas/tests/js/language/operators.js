function noisy(log, name, value) {
  return { valueOf: function () { log.push(name); return value; } };
}
check("arithmetic", function () { var a = 7, b = -2; return [a + b, a - b, a * b, a / b, a % b, b % a, a ** b]; });
check("bits", function () { var a = -7, b = 33; return [a & b, a | b, a ^ b, a << b, a >> b, a >>> b, ~a]; });
check("negative zero", function () { var z = 0, m = -0; return [1 / -z, 1 / +m, 1 / -m, 1 / m++, 1 / (z * -1)]; });
check("overflow", function () { var a = 2147483647, b = -2147483648; return [++a, -b, --b]; });
check("coercion", function () { var s = "5"; return [s + 1, s - 1, +s, -s, ~s, s * null, s + undefined, true + 1]; });
check("postfix gives a number", function () { var s = "5", old = s++; return [typeof old, old, s]; });
check("equality", function () {
  var values = [undefined, null, 0, "", false, NaN, {}];
  return values.map(function (v) {
    return [v == null, v === null, v !== undefined, void 0 != v, v == 0, v !== v].map(Number).join("");
  });
});
check("typeof", function () {
  return [undefined, null, 1, 1.5, "", true, {}, check].map(function (v) {
    var tests = [typeof v === "undefined", typeof v == "number", "string" === typeof v, typeof v !== "boolean",
      typeof v === "object", typeof v != "function", typeof v === "other"];
    return typeof v + tests.map(Number).join("");
  });
});
check("typeof an undeclared name", function () { return [typeof missing, typeof (missing) === "undefined"]; });
check("NaN is unordered", function () {
  var n = NaN, out = [];
  if (!(n < 1)) out.push("a");
  if (!(n >= 1)) out.push("b");
  if (n != n) out.push("c");
  return out;
});
check("left converts first", function () {
  var log = [], a = noisy(log, "a", 1), b = noisy(log, "b", 2);
  a > b; a <= b; a - b; a + b;
  return log.join("");
});
check("short circuits", function () {
  var log = [];
  function t(v) { log.push(v); return v; }
  var r = [t(0) && t(1), t(2) || t(3), t(null) ?? t(4), t(0) ?? t(5)];
  if (t(0) || t(6) && !t(7)) t(8); else t(9);
  return r + " " + log;
});
check("logical assignment", function () {
  var a = 0, o = { b: 1, c: null };
  a ||= 2; o.b &&= 3; o["c"] ??= 4; o.b ||= 5;
  return [a, o.b, o.c];
});
check("in and instanceof", function () { return ["length" in [], 0 in [], [] instanceof Array, 1 instanceof Number]; });
check("delete", function () { var o = { a: 1, 2: 2 }, v; return [delete o.a, delete o[2], delete v, delete 1, "a" in o]; });
check("shadowed constants", function () { var undefined = 1, NaN = 2, x = 1; return [x === undefined, -NaN, -Infinity]; });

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
