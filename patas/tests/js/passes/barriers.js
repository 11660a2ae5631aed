// remarks: memory: no barrier: the cell is young or already remembered
// remarks: memory: no barrier: the value is never a cell
// remarks: memory: 2 allocations folded
// Each function leaves a new cell that only an older one refers to. Without its barrier, it is freed.
function box(n) {
  return { n: n };
}
function churn() {
  var list = null;
  for (var i = 0; i < 6; i++) list = { next: list, text: "t" + i };
  return list;
}

// The first value is no cell, so only a forced barrier covers the second.
function fill(holder, first, second) {
  holder.first = first;
  holder.second = second;
}

// The allocation between the stores may collect, and then the first barrier has worn off.
function fillAround(holder, first, n) {
  holder.first = first;
  holder.second = { n: n };
}

// So may one after the holder's own, which is then old.
function make(n) {
  var holder = { first: null, second: null };
  seen = holder;
  var text = "n" + n;
  holder.first = text;
  holder.second = box(n);
  return holder;
}

// Only one arm forces a barrier.
function fillOneArm(holder, both, first, second) {
  if (both) {
    holder.first = first;
    holder.third = first;
  }
  holder.second = second;
}

// A loop that allocates comes round to a store that the allocation before it would have covered.
function fillInLoop(first, n) {
  var holder = { first: null, second: null };
  seen = holder;
  for (var i = 0; i < 4; i++) {
    holder.second = first;
    first = box(n);
  }
  return holder;
}

// A merge that can bring a cell, and one that cannot.
function choose(holder, n, second) {
  var flag = n & 1 ? true : 7;
  holder.first = flag;
  var either = n < 0 ? 7 : second;
  holder.second = either;
}

// Both cells of a pair are young, and refer to each other.
function ring(n) {
  var list = [null, box(n)];
  list[0] = list;
  return list;
}

// A large array has cards, so each store needs its own barrier.
function fillCards(array, i, first, second) {
  array[i] = first;
  array[i + 2000] = second;
}

var seen;
var holders = [];
for (var i = 0; i < 4; i++) holders.push({ first: null, second: null, third: null });
var large = [];
for (var i = 0; i < 4200; i++) large.push(null);

var total = 0;
for (var n = 0; n < 150; n++) {
  fill(holders[0], n, box(n));
  fillAround(holders[1], large, n);
  fillOneArm(holders[2], n & 1, large, box(n));
  choose(holders[3], n, box(n));
  fillCards(large, n, box(n), box(n));
  var made = [make(n), fillInLoop(null, n)], pair = ring(n);
  churn();
  for (var i = 0; i < 4; i++) total += holders[i].second.n;
  total += large[n].n + large[n + 2000].n + made[0].second.n + made[1].second.n + pair[0][1].n;
  total += made[0].first.length;
}
print(total);
