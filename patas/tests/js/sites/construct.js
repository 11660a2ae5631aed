// new and instanceof, as constructors get other prototypes and their instances grow.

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

function Point() { this.initialize.apply(this, arguments); }
Point.prototype.initialize = function (x, y) { this.x = x; this.y = y; };
var kept = [];
warm("delegating", function (i) {
  var p = new Point(1, 2);
  kept.push(p);
  if (i > 10) kept.forEach(function (q) { q.z = 3; q.w = { n: 4 }; });
  return kept[0].x + kept[0].z + "/" + Object.keys(p) + "/" + Object.getOwnPropertyNames(Point.prototype);
});

function Larger() { this.a = 1; this.b = 2; this.c = 3; this.d = 4; this.e = 5; }
Larger.prototype = Point.prototype;
warm("shared prototype", function () { return Object.keys(new Larger()) + new Point(1, 2).y; });

function F() {}
function make(constructor) { return new constructor(); }
function is(value, constructor) { return value instanceof constructor; }
var first = new F();
warm("replaced prototype", function (i) {
  if (i % 8 == 7) F.prototype = { tag: i };
  return make(F).tag + "/" + is(first, F) + "/" + is(make(F), F);
});
F.prototype = 1;
warm("primitive prototype", function () { return Object.getPrototypeOf(make(F)) === Object.prototype; });
warm("primitive prototype", function () { return is(1, F); });
warm("primitive prototype", function () { return is({}, F); });

[Array, Object, Point.bind(null, 1, 2), function () { return [1]; }, () => 1, Math.abs, {}, 1].forEach(function (callee) {
  warm("callee", function () { return Object.keys(make(callee)); });
});

function A() {}
var middle = Object.create(A.prototype), leaf = Object.create(middle);
warm("changed chain", function (i) {
  if (i == 10) Object.setPrototypeOf(middle, null);
  if (i == 20) Object.setPrototypeOf(leaf, new A());
  return leaf instanceof A;
});
var values = [1, null, "s", {}, [], A, new A(), leaf, middle, { a: 1 }, A.prototype];
warm("many shapes", function () { return values.map(function (value) { return +(value instanceof A); }); });
warm("bound", function () { return is(leaf, A.bind().bind()); });
warm("not callable", function () { return is(leaf, {}); });
