function show(iterable) { return [...iterable].map(String).join(" "); }

// Keys are the same when SameValueZero says so, whatever form they have.
var long = "a string that is long enough to be joined as a rope ";
var frozen = Object.freeze({}), list = [], symbol = Symbol();
function keysOf(half) {
  return [0, -0, NaN, 0 / 0, 1, half + half, half, "1", long + half, long + "0.5", 10n, eval("0xAn"), 0n,
    undefined, null, true, frozen, list, symbol, show];
}
function lookUp(map, key) { return map.has(key) ? map.get(key) : "none"; }
function sizeOf(collection) { return collection.size; }
var map = new Map(), seen;
for (var round = 0; round < 40; round++) {
  keysOf(0.5).forEach((key, index) => map.set(key, index));
  list.push(round);
  seen = keysOf(0.5).concat([{}, 2, long + round, 11n]).map(key => lookUp(map, key)).join();
}
print(seen, sizeOf(map), Object.is(map.keys().next().value, 0));

// A lookup is not shared across a change.
function toggle(set, key) {
  var before = set.has(key) + ":" + set.size;
  if (!set.delete(key)) set.add(key);
  return before + ">" + set.has(key) + ":" + set.size;
}
var set = new Set(), log = [];
for (var round = 0; round < 60; round++) log.push(toggle(set, round % 7));
print(log.slice(-8).join(" "));

// An iterator sees what is added and misses what is removed, across growth, shrinking and clearing.
function walk(size) {
  var map = new Map(), visited = 0, sum = 0;
  for (var key = 0; key < size; key++) map.set(key, key * 2);
  var idle = map.keys();
  idle.next();
  for (var [key, value] of map) {
    visited++;
    sum += value;
    map.delete(key + 1);
    if (key % 4 == 0) map.delete(key);
    if (key < size) map.set(key + 1000, 1);
  }
  var next = idle.next().value;
  map.clear();
  map.set("after", 0);
  return [visited, sum, next, idle.next().value, idle.next().done, map.set("late", 0).size, idle.next().done].join();
}
for (var round = 0; round < 25; round++) seen = walk(round * 2);
print(seen);

// The least recently used key goes first.
var cache = new Map();
function touch(key) {
  cache.delete(key);
  cache.set(key, true);
  if (cache.size > 5) cache.delete(cache.keys().next().value);
}
for (var round = 0; round < 300; round++) touch(round * round % 13);
print(show(cache.keys()));

var left = new Set([1, 2, 3, 4]), right = new Set([5, 4, 3]);
print(["union", "intersection", "difference", "symmetricDifference"].map(name => show(left[name](right))).join(", "));
print(["isSubsetOf", "isSupersetOf", "isDisjointFrom"].map(name => left[name](new Map([[2, 0]]))).join());
print(show(Map.groupBy([1, 2, 3, 4, 5], number => number % 2)), show(left.entries()));
print(cache.getOrInsert("new", 1), cache.getOrInsert("new", 2), cache.getOrInsertComputed("key", key => key + "!"));

for (var wrong of [() => Map(), () => new Map([1]), () => Map.prototype.has.call(left), () => left.union([])]) {
  try { wrong(); } catch (error) { print(error.name); }
}
