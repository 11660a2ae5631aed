// remarks: escape: allocation removed
// remarks: escape: allocation merged with another
// bails: Overflow in inner inlined in frames
// bails: Overflow in ring
// bails: Unreached in either
// bails: Unreached in swapped
// One object under several names must come back as one object, as it was at the exit.
function inner(a, b, n) { a.count += 1; b.count += n; a.count += 10; return a === b; }
function middle(a, n) { a.count = n; var same = inner(a, a, n); a.count += 100; return same; }
function frames(n) {
  var first = { count: 0 }, second = first, holder = { held: first };
  var same = middle(second, n);
  holder.held.count += 1000;
  return same && first === second ? first.count : -1;
}

function ring(n) {
  var a = { next: null, n: 1 }, b = { next: a, n: 2 }, self = { next: null, n: 3 };
  a.next = b;
  self.next = self;
  b.n = n + n;
  return a.next.next === a && self.next === self && a !== b ? a.next.n + self.next.next.n : -1;
}

// After the merge `chosen` may or may not be `first`, so a store through it may or may not show there.
function either(n, show) {
  var first = { n: 1 }, chosen = n & 1 ? first : { n: 2 }, fresh = n & 2 ? { n: 3 } : { n: 4 };
  chosen.n += 10;
  fresh.n += 10;
  if (show) return [first.n, chosen.n, fresh.n, first === chosen].join();
  return first.n + fresh.n;
}

function swapped(turns, stop) {
  var a = { n: 1, other: null }, b = { n: 100, other: a };
  a.other = b;
  for (var i = 0; i < turns; i++) {
    var old = a;
    a = b;
    b = old;
    a.n += i;
    if (i === stop) return [a.n, b.n, a.other === b, b.other === a, old === b].join();
  }
  return a.n - b.n;
}

var total = 0;
for (var i = 0; i < 60; i++) {
  total += frames.apply(null, [i]) + ring.apply(null, [i]) + either.apply(null, [i, false]) + swapped.apply(null, [i & 3, -1]);
}
print(total, frames.apply(null, [2e9 | 0]), ring.apply(null, [2e9 | 0]));
print(either.apply(null, [3, true]), either.apply(null, [0, true]), swapped.apply(null, [9, 4]));
