// remarks: memory: no barrier: the cell is young or already remembered
// remarks: memory: no barrier: the value is never a cell
// remarks: memory: 2 allocations folded
// bails: Kind in makeAroundCheck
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

// The check between the two allocations keeps them apart. It fails in the end, when only one has been made.
function makeAroundCheck(n) {
  var holder = { first: null, second: null };
  seen = holder;
  var next = n + 1;
  holder.second = { n: next };
  return holder;
}

// Only one arm forces a barrier.
function fillOneArm(holder, both, first, second) {
  holder.third = 0;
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

// So many functions go through this one call that none is inlined.
function call(f, a, b, c, d) {
  return f(a, b, c, d);
}

// Each case has a loop of its own, so that collections fall inside it, and not just between cases.
function repeat(turns, turn) {
  var holder = { first: null, second: null, third: null }, total = 0;
  for (var n = 0; n < turns; n++) total += (call(turn, holder, n) || holder).second.n;
  churn();
  return total;
}

var seen, large = [];
for (var i = 0; i < 4200; i++) large.push(null);

print(repeat(1500, function (holder, n) { call(fill, holder, n, box(n)); }));
print(repeat(1500, function (holder, n) { call(fillAround, holder, large, n); }));
print(repeat(1500, function (holder, n) { return call(make, n); }));
print(repeat(1500, function (holder, n) { return call(makeAroundCheck, n); }));
print(repeat(1500, function (holder, n) { call(fillOneArm, holder, n < 50 && n & 1, large, box(n)); }));
print(repeat(1500, function (holder, n) { return call(fillInLoop, null, n); }));
print(repeat(1500, function (holder, n) { call(choose, holder, -n, null); call(choose, holder, n, box(n)); }));
print(repeat(1500, function (holder, n) { return { second: call(ring, n)[0][1] }; }));
print(repeat(1500, function (holder, n) { call(fillCards, large, n, box(n), box(n)); return { second: large[2000] }; }));

// The collections that follow walk over whatever the optimised code had claimed when it bailed out.
print(call(makeAroundCheck, "text").second.n, repeat(1500, function (holder, n) { holder.second = box(n); }));
