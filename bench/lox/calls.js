// The same program as calls.lox.

function fibonacci(n) {
  if (n < 2) return n;
  return fibonacci(n - 1) + fibonacci(n - 2);
}

function takeuchi(x, y, z) {
  if (y >= x) return z;
  return takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}

function paths(rows, columns) {
  if (rows === 0 || columns === 0) return 1;
  return paths(rows - 1, columns) + paths(rows, columns - 1);
}

print(fibonacci(37));
print(takeuchi(30, 20, 10));
print(paths(14, 14));
