// The test defines `function hypotenuse(a, b) { return Math.sqrt(a * a + b * b); }`.

// Calls `hypotenuse` `turns` times, for the caller to time.
function benchmark(turns) {
  let sum = 0;
  for (let i = 0; i < turns; i++) {
    sum += hypotenuse(i + 0.5, 4);
  }
  return sum;
}
