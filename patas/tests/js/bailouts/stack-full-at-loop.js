// bails: Interrupt in spin
// At some depth the interpreter has room to run a loop, and the code that replaces it has none.
function spin(count) {
  var sum = 0;
  // Throwing leaves optimised code, so the rest of the loop is entered by replacement.
  try { throw 1; } catch (one) { sum += one; }
  for (var i = 0; i < count; i++) sum += i;
  return sum;
}
for (var round = 0; round < 20; round++) spin(5000);

var right = 0, wrong = 0;
function descend() {
  try { descend(); } catch (error) {}
  if (right < 1500) spin(10) === 46 ? right++ : wrong++;
}
descend();
print(right, wrong);
