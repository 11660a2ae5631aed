var where = "global";
check("direct and indirect", function () { var where = "local"; return [eval("where"), (eval)("where"), (0, eval)("where")]; });
check("not a string", function () { return [eval(), eval(1), eval([2]).length]; });
check("not the built-in", function () { var eval = function (s) { return s + "!"; }; return eval("1"); });
check("assigns to locals", function () { var a = 1; let b = 2; eval("a += b++"); return [a, b]; });
check("adds a var", function () {
  function read() { return where; }
  var before = read();
  eval("var where = 'added'; function made() { return this === undefined || this.where; }");
  return [before, read(), made(), delete where, read()];
});
check("strict code keeps its vars", function () { eval("'use strict'; var a = 1"); eval("let b = 1"); return [typeof a, typeof b]; });
check("inherits strictness", function () { "use strict"; eval("with ({}) ;"); });
check("a var may not pass a let", function () { let a; { eval("var a"); } });
check("sees an uninitialised let", function () { eval("a"); let a; });
check("this and arguments", function () {
  return (function (x) { eval("x = 2"); return (() => eval("eval('this.v + arguments[0]')"))(); }).call({ v: 1 }, 0);
});
check("shadows the function's name", function () { return (function f() { eval("var f = 1"); return f; })(); });
check("completion values", function () {
  return ["1; var a", "1; {}", "1; if (0) 2", "1; do { 2; continue } while (0)", "do { 1; if (1) break } while (0)",
    "try { 1 } finally { 2 }", "try { 1; throw 0 } catch (e) {}", "do try { 1 } finally { 2; break } while (0)",
    "switch (1) { case 1: 3; break }", "'text'", "4; function f() {}"].map(function (code) { return String(eval(code)); });
});
check("with", function () {
  var a = 1, b = 2, o = { a: 10, self: function () { return this === o; } };
  with (o) { a++; b++; var read = function () { return a; }, same = self(); }
  var first = read();
  delete o.a;
  return [a, b, first, read(), same];
});
check("with and var", function () { var o = { a: 1 }; with (o) { var a = 2; } return [o.a, a]; });
check("with shadows undefined", function () { with ({ undefined: 1 }) return undefined; });
check("with of null", function () { with (null) ; });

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
