function results(functions) { return functions.map(function (f) { return f(); }); }
function early() { return late; }
check("a global before its declaration", early);
let late = 1;
const fixed = 2;
check("globals", function () { return [early(), fixed, "late" in this]; });
check("assigning to a global constant", function () { fixed = 3; });
check("blocks", function () { let a = 1; { let a = 2; { const a = 3; } a++; } return a; });
check("reading too early", function () { a; let a; });
check("writing too early", function () { a = 1; let a; });
check("typeof too early", function () { typeof a; let a; });
check("in its own initialiser", function () { let a = a + 1; });
check("through a hoisted function", function () { f(); let a; function f() { return a; } });
check("in a skipped case", function () { switch (1) { case 0: let a = 1; case 1: return a; } });
check("in the subject of for-in", function () { var a = {}; for (let a in a) ; });
check("again in each iteration", function () { for (var i = 0; i < 2; i++) { if (i) return a; let a = 1; } });
check("assigning to a constant", function () { const a = 1; try { a++; } catch (e) { return e.name + a; } });
check("let resets", function () { var out = []; for (var i = 0; i < 2; i++) { let a; out.push(typeof a); a = 1; } return out; });
check("a variable for each iteration", function () {
  var reads = [];
  for (let i = 0, first = () => i; i < 4; i++) { if (i == 1) continue; reads.push(() => i, first); }
  for (const key in { a: 1, b: 2 }) reads.push(() => key);
  return results(reads);
});
check("environments of several depths", function () {
  let a = 1;
  { let b = 2; { let unused = 0; return (function () { let c = 3; return (() => { a += b + c; return a; })(); })() + a; } }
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
