// for-in, as objects and their prototypes change between loops and during them.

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

function keys(o, during) {
  var list = [];
  for (var key in o) { list.push(key); if (during) during(o, key); }
  return list;
}
var parent = { p: 1, q: 2 };
function make() { var o = Object.create(parent); o.a = 1; o.b = 2; o.c = 3; return o; }

// Each change comes once a loop of its own is warm.
[function (o) { o[0] = 1; },
  function (o, p) { p.added = 1; },
  function (o, p, g) { g.added = 1; },
  function (o, p) { delete p.p; },
  function (o, p) { Object.defineProperty(p, "p", { enumerable: false }); },
  function (o, p) { Object.defineProperty(p, "g", { enumerable: false }); },
  function (o, p) { Object.setPrototypeOf(p, { other: 1 }); },
].forEach(function (change) {
  var list = new Function("o", "var list = []; for (var key in o) list.push(key); return list");
  var grandparent = { g: 1 }, parent = Object.create(grandparent), o = Object.create(parent);
  parent.p = o.a = 1;
  warm("changed once warm", function (i) { if (i == 25) change(o, parent, grandparent); return list(o); });
});

warm("between loops", function (i) {
  if (i == 5) parent.r = 3;
  if (i == 10) delete parent.p;
  if (i == 15) Object.defineProperty(parent, "q", { enumerable: false });
  if (i == 20) parent.a = 0;
  return keys(make());
});
warm("deleting", function () { return keys(make(), function (o) { delete o.b; delete o.a; }); });
warm("deleting an inherited one", function () { parent.s = 1; return keys(make(), function () { delete parent.s; }); });
warm("hidden by an own one", function () { return keys(Object.defineProperty(make(), "r", { value: 1 })); });
warm("same shape, with elements", function (i) { var o = make(); if (i > 10) o[1] = o[0] = 0; return keys(o); });
warm("shrinking array", function () { return keys([1, 2, , 4], function (a) { a.length = 2; }); });

var dictionary = { gone: 1 };
delete dictionary.gone;
warm("dictionary", function (i) { dictionary["k" + (i >> 3)] = 1; return keys(dictionary); });
[undefined, null, 1, "ab", "", function () {}, new Error("e"), { b: 1, 4294967295: 1, 4294967294: 1, 1: 1 }].forEach(function (o) {
  warm("other", function () { return keys(o); });
});
warm("inherited element", function (i) { if (i == 10) parent[0] = 1; return keys(make()); });

// A key that spells an index reads an element.
[[7, 8, 9], [7, , 9], [7], Object.freeze([7, 8]), Object.defineProperty([], 1, { get: function () { return "got"; } }), "xy"].forEach(function (other) {
  var read = new Function("o", "key", "return o[key]");
  warm("index as a string", function (i) { return read(i < 25 ? [1, 2] : other, i < 28 ? "1" : "01"); });
});

// A fresh loop learns from a plain object, and then meets something else.
[null, "ab", [7, , 8], {}, { x: 1, y: 2, z: 3, w: 4 }, Object.create({ inherited: 1 })].forEach(function (other) {
  var list = new Function("o", "var list = []; for (var key in o) list.push(key); return list");
  warm("after a plain object", function (i) { return list(i < 25 ? { a: 1, b: 2 } : other); });
});
warm("deleting once warm", function (i) {
  var o = { a: 1, b: 2, c: 3 }, list = [];
  for (var key in o) { list.push(key); if (i > 25) delete o.b; }
  return list;
});
