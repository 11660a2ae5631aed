// remarks: escape: allocation removed
// remarks: inline: add inlined
// bails: Overflow in add inlined in total
// bails: Unreached in shared
function each(list, action) { for (var i = 0; i < list.length; i++) action(list[i]); }
// From here on, the call in `each` has no one target.
each([1], function () {});
each([1], function (n) { return n; });

function total(list) {
  var sum = 0, count = 0;
  each(list, function add(n) { count++; sum += n; });
  return sum + count;
}

// Two closures share an environment, whose parent is virtual too.
var kept;
function shared(n, keep) {
  var step = n;
  function make() {
    var value = 0;
    return { up: function () { value += step; }, read: function () { return value; } };
  }
  var counter = make();
  counter.up();
  step = 100;
  if (keep) kept = counter;
  counter.up();
  return counter.read();
}

var sum = 0;
for (var i = 0; i < 60; i++) sum += total.apply(null, [[i, 2, 3]]) + shared.apply(null, [i, false]);
print(sum, total.apply(null, [[2e9 | 0, 2e9 | 0, 1]]), shared.apply(null, [5, true]));
kept.up();
print(kept.read());
