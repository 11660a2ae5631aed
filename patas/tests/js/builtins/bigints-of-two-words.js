// Values near the edges of one and two words, where arithmetic changes its method.
const edges = [0n, 1n, 3n, 2n ** 63n, 2n ** 64n - 1n, 2n ** 64n, 2n ** 126n, 2n ** 127n - 1n, 2n ** 127n, 2n ** 128n + 1n];
const values = edges.flatMap((it) => [it, -it]);
const operations = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => (b ? a / b : 0n),
  remainder: (a, b) => (b ? a % b : 0n),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  left: (a, b) => a << b % 131n,
  right: (a, b) => a >> (b < 0n ? b % 131n : b),
};
for (const [name, operate] of Object.entries(operations)) {
  let hash = 0;
  for (const a of values) {
    for (const b of values) for (const digit of operate(a, b).toString()) hash = (hash * 31 + digit.charCodeAt(0)) | 0;
  }
  print(name, hash);
}
print(values.map(Number).join(" "));
print([0, -0, -7, 2 ** 31, -(2 ** 31), 2 ** 53].map(BigInt).join(" "));
