// bails: Kind in twice
// bails: Kind in same
function twice(x) { return x + x; }
function same(a, b) { return a === b; }
for (var i = 0; i < 40; i++) twice(i), same("a", "b");
print(twice(0.25), twice("ab"), twice(null), twice(4));
print(same(1, 1), same(1, 2), same(NaN, NaN), same(0, -0), same("a", "a"));
