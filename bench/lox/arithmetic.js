// The same program as arithmetic.lox.

function escapeTime(real, imaginary) {
  var x = 0;
  var y = 0;
  var steps = 0;
  while (steps < 200 && x * x + y * y <= 4) {
    var next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
    steps = steps + 1;
  }
  return steps;
}

function commonDivisor(a, b) {
  while (a !== b) {
    if (a > b) a = a - b;
    else b = b - a;
  }
  return a;
}

function run(size) {
  var total = 0;
  for (var row = 1; row <= size; row = row + 1) {
    for (var column = 1; column <= size; column = column + 1) {
      total = total + escapeTime(3 * column / size - 2, 2 * row / size - 1) + commonDivisor(row, column);
    }
  }
  return total;
}

print(run(1000));
