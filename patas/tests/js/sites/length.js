// Assigning to an array's length.

// Runs `action` until its sites have stubs, and prints each result that differs from the one before.
function warm(label, action) {
  var results = [];
  for (var i = 0; i < 30; i++) {
    var result;
    try { result = String(action(i)); } catch (error) { result = error.name; }
    if (result !== results[results.length - 1]) results.push(result);
  }
  print(label, results.join(" "));
}

// Shortens a plain array until the site is warm, and then tries the given array and length.
function meet(label, make, length) {
  var resize = new Function("a", "n", "'use strict'; var before = a[0]; a.length = n; return [before, a.length, a[0], a[2]]");
  warm(label, function (i) { return i < 25 ? resize([1, 2, 3], 1) : resize(make(), length); });
}
function plain() { return [4, 5, 6]; }

[0, 3, 4, -1, 2.5, "2", 2147483647].forEach(function (length) { meet("to " + length, plain, length); });
meet("empty", function () { return []; }, 0);
meet("doubles", function () { return [0.5, , 1.5]; }, 2);
meet("large", function () { var a = new Array(10000); a[0] = 1; return a; }, 0);
meet("frozen", function () { return Object.freeze(plain()); }, 1);
meet("read-only", function () { return Object.defineProperty(plain(), "length", { writable: false }); }, 1);
meet("fixed element", function () { return Object.defineProperty(plain(), 2, { configurable: false }); }, 1);
meet("not an array", function () { return { 0: 4, 2: 6, length: 3 }; }, 1);

var reused = [];
warm("refilled", function () { reused.length = 0; reused.push(1, 2); reused.length = 1; reused[2] = 3; return reused; });
