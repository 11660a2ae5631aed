// bails: Shape by Hoisting in sum
// The guard on `weights` is hoisted out of a loop that then does not run.
function sum(weights, count) {
  var total = 0;
  for (var i = 0; i < count; i++) total += weights.each;
  return total;
}
for (var i = 0; i < 40; i++) sum({ each: 2 }, 1);
for (var i = 0; i < 40; i++) var none = sum({ other: 1 }, 0);
print(none, sum({ each: 2 }, 5));
