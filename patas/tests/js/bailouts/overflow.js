// bails: Overflow in add
// bails: Overflow in subtract
// bails: Overflow in multiply
// bails: Overflow in divide
// bails: Overflow in unsigned
function add(a, b) { return a + b; }
function subtract(a, b) { return a - b; }
function multiply(a, b) { return a * b; }
function divide(a, b) { return a / b; }
function unsigned(a, b) { return a >>> b; }
var cases = [[add, 2147483647, 1], [subtract, -2147483648, 1], [multiply, 65536, 65536], [divide, -2147483648, -1], [unsigned, -1, 0]];
cases.forEach(function (test) {
  for (var i = 1; i < 40; i++) test[0].apply(null, [4 * i, 2]);
  print(test[0].apply(null, [test[1], test[2]]), test[0].apply(null, [6, 2]));
});
