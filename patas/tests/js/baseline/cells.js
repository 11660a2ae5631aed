// Each list is compiled while it has seen one mix of kinds, and then meets the others.
var mixes = [[1, 2], [0.5, 1.5], [1, 0.5], ["a", {}], [1, "a"], [null, undefined], [true, 2.5]];
mixes.forEach(function (first) {
  var pair = new Function("a", "b", "return [a, b]"), gap = new Function("a", "b", "return [a, , b]");
  for (var i = 0; i < 45; i++) { pair(first[0], first[1]); gap(first[0], first[1]); }
  print(mixes.map(function (mix) {
    var made = pair(mix[0], mix[1]), gapped = gap(mix[0], mix[1]);
    made.push(3);
    return made.join("/") + (1 in gapped ? " filled" : " " + gapped[2]);
  }).join());
});

// Old environments take young values, which only the write barrier tells the collector about.
function box() {
  var held = null;
  return { put: function (value) { held = value; }, get: function () { return held; } };
}
var boxes = [];
for (var i = 0; i < 50; i++) boxes.push(box());
for (var round = 0; round < 20; round++) {
  for (var i = 0; i < 50; i++) boxes[i].put({ round: round, list: [i, round] });
}
print(boxes.reduce(function (sum, each) { return sum + each.get().round + each.get().list[0]; }, 0));

function nest(a) {
  return function (b) { return function (c) { return function () { a += 1; return [a, b, c].join(""); }; }; };
}
for (var i = 0; i < 50; i++) var nested = nest(i)("b")("c");
print(nested(), nested());

// One environment is too large to make inline, and the other is large enough to have cards.
[40, 5000].forEach(function (size) {
  var names = [];
  for (var i = 0; i < size; i++) names.push("v" + i);
  var last = names[size - 1];
  var make = new Function("var " + names + "; (function () { " + names + "; });" +
    "return function (value) { var old = " + last + "; " + last + " = value; return old; };");
  for (var i = 0; i < 4; i++) var swap = make();
  var sum = 0;
  swap({ n: 0 });
  for (var i = 1; i <= 100; i++) sum += swap({ n: i, padding: [i] }).n;
  print(sum);
});
