// Elements of every form, with holes, gaps and prototypes that have some.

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

function get(a, i) { return a[i]; }
function set(a, i, value) { a[i] = value; return a; }
function strictSet(a, i, value) { "use strict"; a[i] = value; return a; }
function show(a) { return Object.keys(a).map(function (key) { return key + ":" + a[key]; }) + "#" + a.length; }

function reads(label) {
  var bases = [[1, 2], [1.5, 2], ["a", "b"], [, 1], [], { 1: "o" }, "hi", "h\u20ac", new String("s")];
  [0, 1, 2, -1, 1.5, 3 / 3 + 0.5 - 0.5, -0].forEach(function (index) {
    warm(label + " " + index, function () {
      return bases.map(function (base) { return get(base, index) + (typeof base == "object" && index in base ? "!" : ""); });
    });
  });
}

function writes(label) {
  [0, 1, 2, 5, 100000, 4294967294, 4294967295, -1].forEach(function (index) {
    warm(label + " " + index, function () {
      return [7, 0.5, "s"].map(function (value) { return show(set([, 2], index, value)); }).join(" ");
    });
  });
}

reads("read");
writes("write");
warm("append", function () { var a = []; for (var i = 0; i < 40; i++) a[i] = i < 20 ? i : i + 0.5; return a[19] + a[39] + "#" + a.length; });
warm("backwards", function () { var a = []; for (var i = 9; i >= 0; i--) a[i] = i; return a; });
warm("widen", function () { var a = [1, 2]; a[0] = 0.5; a[1] = {}; return a; });
warm("widen at the end", function () { var a = []; a[0] = 1; a[1] = "x"; return a; });

[Object.freeze, Object.seal, Object.preventExtensions, function (a) {
  return Object.defineProperty(a, "length", { writable: false });
}].forEach(function (restrict) {
  [0, 1, 3].forEach(function (index) {
    warm("restricted " + index, function () { return show(set(restrict([1, , 3]), index, 9)); });
    warm("strictly", function () { return show(strictSet(restrict([1, , 3]), index, 9)); });
  });
});
warm("string object", function () { return show(set(set(new String("ab"), 3, "d"), 0, "x")); });
warm("accessor", function () { return get(Object.defineProperty([1], 0, { get: function () { return "got"; } }), 0); });

var fixed = Object.defineProperty([1, 2, 3], 1, { configurable: false });
fixed.length = 0;
print(show(fixed));

var heir = Object.create(new String("abc"));
warm("inherited characters", function () { return get(heir, 1) + show(set(heir, 1, "x")); });
Array.prototype[0] = "zero";
String.prototype[2] = "two";
Object.defineProperty(Object.prototype, 5, { set: function (value) { this.five = value; } });
reads("inherited read");
writes("inherited write");
