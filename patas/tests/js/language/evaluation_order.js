check("a + (a = 1)", function () { var a = 5; return a + (a = 1) + a; });
check("a += a++", function () { var a = 5; a += a++; return a; });
check("a = a++", function () { var a = 5; a = a++; return a; });
check("(a = 1) + (a = 2)", function () { var a; return (a = 1) + (a = 2); });
check("arguments", function () { var a = 1; return Array(a, a++, a, (a = 7), a); });
check("elements", function () { var a = 1; return [a, ++a, a]; });
check("key before value", function () { var i = 0, list = []; list[i] = i = 2; return list; });
check("base before value", function () { var o = {}, first = o; o.x = o = { x: 0 }; return [first.x === o, o.x]; });
check("callee before arguments", function () { var f = function () { return "old"; }; return f(f = null); });
check("receiver before arguments", function () {
  var o = { v: 1, get: function () { return this.v; } };
  return o.get(o = null);
});
check("a literal reads the old variable", function () { var o = 1; o = { a: o, b: [o] }; return [o.a, o.b]; });
check("a || reads the old variable", function () { var a = 3, zero = 0; a = zero || a; return a; });
check("a throw leaves the variable alone", function () {
  var a = 1, b = 2;
  try { a = { x: missing }; } catch (e) {}
  try { b = true && missing; } catch (e) {}
  return [a, b];
});
check("a key converts once", function () {
  var count = 0, o = { k: 1 }, key = { toString: function () { return count++, "k"; } };
  var made = { [key]: count };
  return [made.k, count, o[key]];
});
check("the discriminant is kept", function () {
  var a = 1;
  switch (a) { case a = 2: return "second"; case 1: return "first"; }
});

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
