// The caches and intrinsics of Object's and Function's methods, as what they assume stops being true.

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

function make() { return { a: 1, b: 2, c: 3 }; }
var kept = make();
warm("keys of a changing object", function (i) {
  if (i == 14) kept.d = 4;
  if (i == 16) delete kept.a;
  if (i == 18) kept.a = 5;
  if (i == 20) Object.defineProperty(kept, "b", { enumerable: false });
  if (i == 22) kept[1] = 6;
  if (i == 24) kept[4294967294] = 7;
  return Object.keys(kept).map(function (key) { return typeof key == "string" && key; }) + JSON.stringify(kept);
});
warm("keys are a fresh array", function () {
  var keys = Object.keys(make()), text = String(keys);
  keys[0] = "z";
  keys.push("y");
  return text + " " + keys;
});
warm("own keys and inherited ones", function () {
  var heir = Object.create(kept), all = [];
  heir.x = heir.c = 1;
  for (var key in heir) all.push(key);
  return Object.keys(heir) + " " + all;
});
warm("keys of others", function (i) {
  var f = function () {};
  if (i > 26) f.p = 1;
  return Object.keys(i < 20 ? {} : i < 22 ? [5, , 6] : i < 24 ? "ab" : f).length;
});
[{ a: 1, b: 2, c: 3, 0: 4 }, { c: 1, b: 2, a: 3 }, Object.defineProperty(make(), 1, { value: 1 }), "s", null].forEach(function (other) {
  var keys = new Function("o", "return Object.keys(o)");
  warm("keys once warm", function (i) { return keys(i < 27 ? make() : other); });
});
warm("stringify while keys change", function () {
  var o = { a: { toJSON: function () { delete o.b; o.z = Object.keys(o).length; return 1; } }, b: 2, c: 3 };
  return JSON.stringify(o);
});

var shapes = [];
for (var n = 0; n < 12; n++) shapes.push(JSON.parse('{"p' + n + '":0,"v":1}'));
function read(o, key) { return o[key]; }
warm("hasOwnProperty", function (i) {
  if (i == 20) delete shapes[0].v;
  if (i == 23) Object.prototype.v = 2;
  if (i == 26) shapes[0].v = 3, delete Object.prototype.v;
  return shapes.map(function (o) { return read(o, "v") + "" + +o.hasOwnProperty("v"); }).slice(0, 2);
});
warm("megamorphic store", function (i) {
  if (i == 20) Object.freeze(shapes[1]);
  if (i == 25) Object.defineProperty(shapes[2], "v", { get: function () { return "got"; }, set: function () {} });
  return shapes.map(function (o) { o.v = 7; o.v = i; return o.v === i ? "" : o.v; }).join("");
});
warm("species", function (i) {
  var list = [1, 2, 3];
  if (i == 20) Array.prototype.constructor = 1;
  if (i == 25) Array.prototype.constructor = Array;
  return list.slice(1);
});
warm("length of a list", function (i) {
  var list = { 0: "a", 1: "b", length: 2 };
  if (i > 20) Object.defineProperty(list, "length", { get: function () { return 1; } });
  return Array.prototype.slice.call(list);
});

var first = { name: "first" }, second = { name: "second" };
warm("create", function (i) {
  if (i == 18) first.name = "renamed";
  var o = Object.create(i < 20 ? first : i < 23 ? second : i < 26 ? null : 1);
  return o.name + Object.keys(o).length;
});
warm("create with properties", function (i) { return Object.create(first, i < 25 ? undefined : { q: { value: 1 } }).q; });

function join() {
  "use strict";
  if (arguments[arguments.length - 1] === "throw") throw new RangeError();
  return this + ":" + Array.prototype.join.call(arguments);
}
var bound = join.bind("this", 1), other = join.bind("that"), long = join.bind(0, 1, 2, 3, 4, 5, 6);
warm("bound", function (i) { return (i < 26 ? bound : other)(2, i == 24 ? "throw" : 3); });
warm("bound twice", (function (twice) { return function () { return twice(3); }; })(bound.bind("ignored", 2)));
warm("bound to many", function () { return long(7); });
var larger = Math.max.bind(null, 25);
warm("bound built-in", function (i) { return larger(i); });
var add = function (a, b) { return this.v + a + b; }.bind({ v: 1 }, 2);
warm("bound target bails out", function (i) { return add(i < 25 ? 3 : "x"); });
function Point(x, y) { this.sum = x + y; }
var Shifted = Point.bind({}, 10);
warm("bound constructor", function () { var p = new Shifted(1); return p.sum + " " + (p instanceof Point); });

var parts = [[], [1, 2], [0.5], ["s", {}], [, 3], Object.freeze([4]), 5, { length: 1, 0: 6 }];
warm("concat", function (i) {
  if (i == 28) Array.prototype[0] = "inherited";
  var joined = parts[i % 5].concat(parts[i % 8], parts[i % 3]), own = Object.keys(joined).length;
  if (i == 29) Array.prototype.length = 0;
  joined[0] = "changed";
  return joined.join("|") + "/" + own;
});
print(parts.join(" "), [].concat([]).length, [1].concat([0.5], ["s"]).indexOf(1));
print([-Infinity, -9, -1, -0.5, 1, 1e300].map(function (start) { return [1, 2, 3].slice(start).join(""); }));
print([-0, -3, 1e200, NaN, 0.1].map(function (base) { return 1 / Math.pow(base, 2); }));
print(["007", "-0", "999999999999999", "9007199254740993", "123456789012345678901234"].map(function (text) { return 1 / parseInt(text); }));
print("a,b,,".split(","), "abc".indexOf("c", 1), "abc".indexOf("a", 1), "\u612c,".indexOf(","));

var classified = [undefined, null, 1, "s", true, {}, [], join, /r/, new Date(0), Math, Object.create(JSON), Error()];
warm("classes", function () { return classified.map(function (it) { return Object.prototype.toString.call(it); }).join(""); });
print(Object.getOwnPropertyNames(bound), bound.name, bound.length, "prototype" in Shifted, Shifted.length);
