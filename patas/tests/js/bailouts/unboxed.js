// bails: Kind by Unboxing in countUp
// The counter is unboxed ahead of a loop that then does not run.
function countUp(value, times) {
  while (times-- > 0) value = value + 1;
  return value;
}
for (var i = 0; i < 40; i++) countUp(i, 1);
for (var i = 0; i < 40; i++) var text = countUp("text", 0);
print(text, countUp(1, 5));
