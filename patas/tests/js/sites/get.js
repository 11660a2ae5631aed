// Reading properties, while the objects and their prototypes change.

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

function x(o) { return o.x; }
function check(label, o) { warm(label, function () { return x(o); }); }

var grand = {}, parent = Object.create(grand), child = Object.create(parent);
check("absent", child);
grand.x = 1; check("added far up", child);
grand.x = 2; check("overwritten", child);
grand.x = 3; check("overwritten again", child);
parent.x = 4; check("shadowed", child);
delete parent.x; check("unshadowed", child);
Object.defineProperty(grand, "x", { get: function () { return this === child; } }); check("getter", child);
Object.defineProperty(grand, "x", { get: function () { return "other"; } }); check("other getter", child);
Object.defineProperty(grand, "x", { get: undefined }); check("no getter", child);
Object.setPrototypeOf(parent, { x: 5 }); check("new chain", child);
Object.setPrototypeOf(child, null); check("no chain", child);
child.x = 6; check("own", child);
check("own getter", { get x() { return 7; } });
check("same shape, other getter", { get x() { return 8; } });
check("throwing getter", { get x() { throw new RangeError(); } });
check("undefined", undefined);
check("null", null);

function y(o) { return o.y; }
var dictionary = Object.create({ y: "inherited" });
dictionary.a = 1; delete dictionary.a;
warm("dictionary", function (i) {
  if (i == 10) dictionary.y = "own";
  if (i == 20) delete dictionary.y;
  return y(dictionary);
});

function z(o) { return o.z; }
var shared = { z: 0 }, many = [];
for (var i = 0; i < 20; i++) { many[i] = Object.create(shared); many[i]["p" + i] = i; }
function total() { var sum = 0; for (var i = 0; i < many.length; i++) sum += z(many[i]); return sum; }
warm("megamorphic", function (i) {
  if (i == 5) shared.z = 1;
  if (i == 10) many[3].z = 100;
  if (i == 15) Object.defineProperty(shared, "z", { get: function () { return 2; } });
  if (i == 20) delete shared.z;
  return total();
});

function length(o) { return o.length; }
var array = [1, 2, 3];
warm("array length", function (i) {
  if (i == 10) array.push(4);
  if (i == 20) array.length = 4294967295;
  return length(array);
});
[Object.create([1, 2]), "four", new String("three"), function (a, b) {}, { length: 9 }, 5].forEach(function (o) {
  warm("length", function () { return length(o); });
});

function kind(value) { return value.kind; }
warm("primitives", function (i) {
  if (i == 5) Object.prototype.kind = "object";
  if (i == 10) String.prototype.kind = "string";
  if (i == 15) Object.defineProperty(Number.prototype, "kind", { get: function () { "use strict"; return typeof this; } });
  return kind("") + kind(1) + kind(1.5) + kind(true);
});
delete Object.prototype.kind;

function Space() {}
Space.count = 0;
function bump(o) { o.count++; }
warm("namespace", function (i) { if (i % 8 == 7) bump(Space); return Space.count; });

function at(o, key) { return o[key]; }
function has(o, key) { return key in o; }
var record = Object.create(parent);
record.a = 1; record.b = 2; record[0] = "zero";
["a", "b", "x", "c", "0", "toString" + "x".slice(1) + "!"].forEach(function (key) {
  warm("key " + key, function (i) {
    if (i == 10) parent[key] = "parent";
    if (i == 20) delete record[key];
    return at(record, key) + "/" + has(record, key);
  });
});
warm("in a primitive", function () { return has("text", "length"); });
