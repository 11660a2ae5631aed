// remarks: escape: allocation removed
// bails: Unreached in forms
// bails: Overflow in sum inlined in forwards
// bails: Bounds in picked
// bails: Kind in widened
function forms(n, show) {
  var ints = [n, 2, 3], doubles = [n + 0.5, -0], mixed = [ints, "text", , doubles];
  ints[1] = n + 1;
  doubles[0] *= 2;
  if (show) return [ints, doubles, 1 / doubles[1], mixed[0] === ints, 2 in mixed, mixed.length, mixed[3] === doubles].join(" ");
  return ints[1] + doubles[0] + mixed.length;
}

// The list of arguments of an inlined call is a cell too.
function sum() {
  var total = 0;
  for (var i = 0; i < arguments.length; i++) total += arguments[i];
  return total;
}
function forwards(n) { return sum(1, n, n, 2); }

function picked(n, index) { var pair = [n, n + 1]; return pair[index]; }
function widened(n, value) { var pair = [n, n]; pair[0] = value; return pair[0] + pair[1]; }

var total = 0;
for (var i = 0; i < 60; i++) {
  total += forms.apply(null, [i, false]) + forwards.apply(null, [i]) + picked.apply(null, [i, i & 1]) + widened.apply(null, [i, 1]);
}
print(total, forms.apply(null, [4, true]));
print(forwards.apply(null, [2e9 | 0]), picked.apply(null, [1, 2]), widened.apply(null, [1, "a"]));
