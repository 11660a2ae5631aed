var global = this;
check("hoisting", function () { return f() + typeof v; function f() { return 1; } function f() { return 2; } var v = 1; });
check("a function replaces a parameter", function () { return (function (a) { function a() {} return typeof a; })(1); });
check("closures share variables", function () {
  function counter(n) { return { up: function () { return ++n; }, read: function () { return function () { return n; }; } }; }
  var a = counter(1), b = counter(10);
  a.up(); a.up(); b.up();
  return [a.read()(), b.read()()];
});
check("own name", function () { return (function f(n) { f = null; return n ? n * f(n - 1) : 1; })(5); });
check("own name in strict code", function () { (function f() { "use strict"; f = null; })(); });
check("own name can be shadowed", function () { return (function f() { var f; return typeof f; })(); });
check("this", function () {
  function sloppy() { return this; }
  function strict() { "use strict"; return this; }
  return [sloppy() === global, typeof sloppy.call(1), typeof strict(), typeof strict.call(1)];
});
check("arrows", function () {
  function outer() { return () => () => this.v + arguments[0]; }
  return outer.call({ v: 1 }, 2).call({ v: 10 }, 20)(30);
});
check("new", function () {
  function Point(x) { this.x = x; return 1; }
  function Other() { return [2]; }
  return [new Point(3).x, new Point instanceof Point, new Other()[0], new Array(4).length];
});
check("an arrow is no constructor", function () { return new (() => 1); });
check("a method is no constructor", function () { return new ({ m() {} }).m; });
check("call", function () {
  function add(a, b) { "use strict"; return [this, a, b].join("/"); }
  var impostor = { call: function (a) { return this === impostor && a; } };
  return [add.call(), add.call(1), add.call(1, 2, 3), impostor.call(4), add.call.call(add, 5, 6)];
});
check("names", function () {
  var a = function () {}, b = (() => 1), c, d, key = "k", o = { e: function () {}, f() {}, get g() {}, [key]: () => 1, 1: function () {} };
  c = function () {}; (d) = function () {}; o.h = function () {};
  var getter = Object.getOwnPropertyDescriptor(o, "g").get;
  return [a, b, c, d, o.e, o.f, getter, o.k, o[1], o.h].map(function (f) { return f.name; });
});
check("functions in blocks", function () {
  var before = typeof f;
  { var inside = f(); function f() { return 1; } }
  if (false) function g() {}
  let h = 2;
  { function h() {} }
  return [before, inside, f(), typeof g, h];
});
check("functions in strict blocks", function () { "use strict"; { function f() {} } return typeof f; });
check("the Function constructor", function () {
  return [Function("a", "b", "return a * b // end")(6, 7), Function("return typeof anonymous")(), Function().name];
});
check("a body cannot close its function", function () { return Function("}, function () {"); });
check("parameters cannot open a comment", function () { return Function("/*", "*/) {"); });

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
