// BigInts, on both sides of one digit, and among other types.
const attempt = (f) => { try { return f(); } catch (e) { return e.name; } };
const all = (a, b) => [a + b, a - b, a * b, a / b, a % b, a & b, a | b, a ^ b, a << 70n, a >> 3n, -a, ~a, a < b, a === b];
for (let i = 1n; i < 40n; i++) all(i, 3n);
for (const a of [0n, -7n, 2n ** 64n - 1n, -(2n ** 64n), 10n ** 30n]) print(all(a, -3n), all(a, 2n ** 64n - 1n));
const kinds = (value) => [typeof value, !value, value ? 1 : 0, value == 0, value > "1", value + ""].join();
for (let i = 0; i < 40; i++) kinds(i), kinds(undefined);
print(kinds(0n), kinds(2n), kinds(5n - 5n), kinds(Object(0n)));
const plusOne = (value) => value + 1;
for (let i = 0; i < 40; i++) plusOne(undefined);
print([() => plusOne(0n), () => +1n, () => 1n / 0n, () => 1n >>> 0n, () => 2n ** -1n, () => BigInt(0.5), () => BigInt("1x"), () => 1n << 10n ** 12n].map(attempt));
print(BigInt("7".repeat(9001)) === 7n * (10n ** 9001n - 1n) / 9n, BigInt("-000"), BigInt("0x" + "0".repeat(5e6) + "f"));
print(2n ** 53n + 1n > 2 ** 53, 2n ** 1024n < Infinity, 1n == 1.5, Number(2n ** 64n + 2049n), BigInt(1e21), (-255n).toString(16));
print(BigInt.asIntN(64, 2n ** 63n), BigInt.asUintN(64, -1n), BigInt.asIntN(70, 2n ** 69n), BigInt.asUintN(3, 25n), (-1n) ** (10n ** 20n + 1n));
