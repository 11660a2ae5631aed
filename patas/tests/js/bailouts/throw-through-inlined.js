// bails: Thrown in inner inlined in outer
var log = [];
function inner(n) { if (n < 0) throw new RangeError("negative " + n); return n + 1; }
function middle(n) { var doubled = n * 2; try { return inner(n) + doubled; } finally { log[0] = doubled; } }
function outer(n) { var tripled = n * 3; try { return middle(n); } catch (error) { return error.message + " " + tripled; } }
for (var i = 0; i < 60; i++) outer.apply(null, [i % 2 ? i : -1]);
print(outer.apply(null, [-4]), log[0]);
print(outer.apply(null, [4]), log[0]);
