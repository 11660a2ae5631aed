function list() { return Array.prototype.join.call(arguments, "/"); }
check("length and elements", function () {
  function sum() { for (var s = 0, i = 0; i < arguments.length; i++) s += arguments[i]; return s; }
  return [sum(), sum(1), sum(1, 2.5, 3)];
});
check("other keys", function () {
  function get(key) { return arguments[key]; }
  return [get(1), get(-1), get("0"), get("length"), get("callee") === get];
});
check("parameters alias elements", function () {
  function a(x) { x = 2; return arguments[0]; }
  function b(x) { arguments[0] = 3; return x; }
  function c(x, y) { y = 4; arguments[1] = 5; return y; }
  function d(x) { delete arguments[0]; arguments[0] = 0; return x; }
  function e(x) { (function () { x = 7; })(); return arguments[0]; }
  return [a(1), b(1), c(1), d(6), e(1)];
});
check("a repeated parameter", function () {
  return (function (x, x) { x = 9; return list.apply(null, arguments); })(1, 2);
});
check("strict parameters do not", function () {
  "use strict";
  function a(x) { x = 2; return arguments[0]; }
  function b(x) { arguments[0] = 3; return x; }
  return [a(1), b(1)];
});
check("strict callee", function () { "use strict"; return arguments.callee; });
check("apply", function () { return (function (a) { return list.apply(a, arguments); })(1, 2, 3); });
check("an apply that is not the built-in", function () {
  var seen = [], impostor = { apply: function (_, object) { seen.push(object); object[0]++; object.length = 5; } };
  function f(x) { impostor.apply(null, arguments); impostor.apply(null, arguments); return [x, arguments[0], arguments.length]; }
  return f(1) + " " + (seen[0] === seen[1]);
});
check("an element as a method", function () {
  return (function () { return arguments[0](); })(function () { return this.length; }, 2);
});
check("shadowing", function () {
  function a(arguments) { return arguments.length; }
  function b() { var arguments; return arguments.length; }
  function c() { function arguments(x, y, z) {} return arguments.length; }
  function d() { arguments = "four"; return arguments.length; }
  return [a("x"), b(1, 2), c(), d()];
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
