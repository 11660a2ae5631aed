// bails: Unreached in pick
function pick(object, rare) {
  var sum = object.a + 1;
  if (rare) return sum + object.b;
  return sum;
}
var object = { a: 1, b: 10 };
for (var i = 0; i < 40; i++) pick.apply(null, [object, false]);
print(pick(object, true), pick(object, false));
