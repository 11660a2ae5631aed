// Large arrays drop their first element by moving their start, whatever their age and form.
function drain(queue, count, weigh) {
  var sum = 0;
  while (count-- > 0) sum += weigh(queue.shift());
  return sum;
}
function same(n) { return n; }
function field(item) { return item.n; }
var numbers = [], halves = [], items = [];
for (var i = 0; i < 9000; i++) numbers.push(i), halves.push(i + 0.5), items.push({ n: i });
var sum = 0;
for (var round = 0; round < 40; round++) {
  sum += drain(numbers, 300, same) + drain(halves, 200, same) + drain(items, 300, field);
  for (var i = 0; i < 150; i++) numbers.push(i), items.push({ n: i });
  items[7] = { n: round };
}
print(sum, numbers.length, numbers[0], halves.length, halves[0], halves[1000], items.length, items[7].n);
halves.unshift("first");
print(halves.shift(), drain(halves, 1000, same), halves.length, halves.shift(), halves.push(1), halves[0]);
