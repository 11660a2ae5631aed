// bails: NegativeZero in multiply
// bails: NegativeZero in negate
// bails: NegativeZero in remainder
// bails: NegativeZero in divide
function multiply(a, b) { return a * b; }
function negate(a) { return -a; }
function remainder(a, b) { return a % b; }
function divide(a, b) { return a / b; }
[multiply, negate, remainder, divide].forEach(function (operation) {
  for (var i = 1; i < 40; i++) operation.apply(null, [2 * i, 2]);
});
print(1 / multiply(0, -3), 1 / negate(0), 1 / remainder(-7, 7), 1 / divide(0, -2));
print(1 / multiply(0, 3), negate(1), 1 / remainder(7, 7), 1 / divide(0, 2));
