// Assigning and adding properties, while the objects and their prototypes change.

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

function Thing() {}
function sloppy(o, value) { o.x = value; return o.x + "/" + Object.keys(o); }
function strict(o, value) { "use strict"; o.x = value; return o.x + "/" + Object.keys(o); }
function check(label, make) {
  warm(label, function () { return sloppy(make(), 1); });
  warm(label + " (strict)", function () { return strict(make(), 1); });
}
function thing() { return new Thing(); }

check("add", thing);
Object.prototype.x = 0; check("over a writable one", thing);
Object.defineProperty(Object.prototype, "x", { writable: false }); check("over a read-only one", thing);
delete Object.prototype.x;
Object.defineProperty(Thing.prototype, "x", { set: function (v) { this.y = v; }, configurable: true });
check("setter", thing);
Object.defineProperty(Thing.prototype, "x", { set: function (v) { this.z = v; } }); check("other setter", thing);
Object.defineProperty(Thing.prototype, "x", { set: undefined }); check("no setter", thing);
delete Thing.prototype.x; check("add again", thing);
check("not extensible", function () { return Object.preventExtensions(thing()); });
check("overwrite", function () { return { x: 0 }; });
check("frozen", function () { return Object.freeze({ x: 0 }); });
check("sealed", function () { return Object.seal({ x: 0 }); });
check("own setter", function () { return { set x(v) { this.w = v; } }; });
check("function", function () { return function () {}; });
check("primitive", function () { return 5; });
check("null", function () { return null; });

warm("out of line", function (i) {
  var o = [];
  o.a = 1; o.b = 2; o.c = 3; o.d = { n: 4 }; o.e = 5; o.f = 6; o.g = 7; o.h = { n: 8 }; o.i = 9;
  return o.a + o.b + o.c + o.d.n + o.e + o.f + o.g + o.h.n + o.i;
});

function replace(o, f) { o.method = f; }
var prototype = { method: function () { return "first"; } }, heir = Object.create(prototype);
warm("replaced method", function (i) {
  replace({ method: null }, null);
  if (i % 8 == 7) replace(prototype, function () { return i; });
  return heir.method();
});

function put(o, key, value) { o[key] = value; return o[key]; }
var target = {};
warm("computed", function (i) {
  if (i == 20) Object.freeze(target);
  return put(target, "a", i >> 3) + "/" + put(target, "k" + (i >> 2 & 1), 1) + "/" + put(target, "7", i >> 4);
});
warm("computed length", function () { var a = [1, 2, 3]; put(a, "length", 1); return a; });
warm("bad length", function () { return put([], "length", -1); });

warm("order of a function's keys", function () {
  var f = function (a) { "use strict"; };
  f.extra = 1;
  return Object.getOwnPropertyNames(f) + "/" + f.length + f.name + (f.prototype.constructor === f);
});
