// `push` and `pop` in hot code, while the array grows, widens and stops being plain.
function push(list, value) { return list.push(value); }
function pop(list) { return list.pop(); }
function attempt(action) { try { return action(); } catch (error) { return error.name; } }
function warm() {
  var list = [], total = 0;
  for (var i = 0; i < 40; i++) total += push(list, i);
  while (list.length) total += pop(list);
  return total;
}

var mixed = [];
[1, 2, 2.5, 3, "four", null, {}].forEach(function (value) {
  for (var i = 0; i < 12; i++) push(mixed, value);
});
print(warm(), mixed.length, mixed[0], mixed[24], mixed[36], mixed[48], pop([]), pop([1, ,]));

var popped = [1, 2, 3];
print(warm(), pop(popped), popped[2], 2 in popped, (popped.length = 3, 2 in popped));
print(warm(), attempt(function () { return push(Object.freeze([1]), 2); }));
print(warm(), attempt(function () { return pop(Object.seal([1])); }));
print(warm(), attempt(function () { return push(Object.defineProperty([], "length", { writable: false }), 1); }));

var like = { length: 1, 0: "a", push: [].push, pop: [].pop };
print(warm(), push(like, "b"), like[1], pop(like), like.length);

var longest = [];
longest.length = 4294967295;
print(warm(), attempt(function () { return push(longest, "x"); }), longest[4294967295]);

var heir = Object.create([7, 8]);
print(warm(), pop(heir), heir.length);
Object.defineProperty(Array.prototype, 50, { get: function () { return "inherited"; }, set: function (value) { print("set", value); } });
print(warm(), push(new Array(50), "x"), pop(new Array(51)));
