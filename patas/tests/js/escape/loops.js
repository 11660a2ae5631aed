// remarks: escape: allocation merged with another
// remarks: escape: allocation kept: store_at
// bails: Overflow in plus inlined in carried
// bails: Overflow in nested
function Pair(a, b) { this.a = a; this.b = b; }
function plus(pair, step) { return new Pair(pair.b, pair.a + step); }
// Each turn makes the next one's object.
function carried(step) {
  var pair = new Pair(0, 1);
  for (var i = 0; i < 6; i++) pair = plus(pair, step);
  return pair.a - pair.b + pair.b;
}

function nested(step) {
  var outer = new Pair(0, 0.5);
  for (var i = 0; i < 3; i++) {
    var inner = new Pair(i, outer);
    for (var j = 0; j < 3; j++) {
      if (j === i) continue;
      inner.b.a += step;
      inner.a += j;
    }
    outer.b += inner.a;
  }
  return outer.a + outer.b;
}

// Each turn's object holds the last, so none can stay virtual.
function chained(count) {
  var list = new Pair(0, null), sum = 0;
  for (var i = 1; i < count; i++) list = new Pair(i, list);
  for (; list !== null; list = list.b) sum += list.a;
  return sum;
}

// A ring escapes on some turns only, and is changed afterwards.
var saved = [];
function sometimes(count) {
  var sum = 0;
  for (var i = 0; i < count; i++) {
    var a = new Pair(i, null), b = new Pair(1, a);
    a.b = b;
    if (i % 4 === 3) { saved[0] = b; a.a = -i; continue; }
    sum += b.b.a;
  }
  return sum + saved[0].b.a + (saved[0].b.b === saved[0] ? 1000 : 0);
}

var total = 0;
for (var i = 0; i < 60; i++) {
  total += carried.apply(null, [i]) + nested.apply(null, [i]) + chained.apply(null, [5]) + sometimes.apply(null, [9]);
}
print(total, carried.apply(null, [1e9 | 0]), nested.apply(null, [1e9 | 0]));
