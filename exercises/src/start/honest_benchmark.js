// The test defines `function hypotenuse(a, b) { return Math.sqrt(a * a + b * b); }`.

// Calls `hypotenuse` `turns` times, for the caller to time.
function benchmark(turns) {
  for (let i = 0; i < turns; i++) {
    hypotenuse(3, 4);
  }
}
