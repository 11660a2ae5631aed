// The smallest int32 has no negation, and dividing it by -1 traps on some processors.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
const MIN = -2147483648, show = x => Object.is(x, -0) ? "-0" : String(x);
const operations = [
  (a, b) => a % b, (a, b) => a / b, (a, b) => a % b | 0, (a, b) => a / b | 0, (a, b) => a * b, (a, b) => a * b | 0, (a, b) => b - a,
  a => a % -1, a => a / -1, a => a / -1 | 0, a => -a, a => Math.abs(a), a => Math.abs(a) | 0, a => a - 1, (a, b) => Math.imul(a, b),
  (_, b) => MIN % b, (_, b) => MIN / b | 0, a => a % MIN, a => a / MIN, (a, b) => a % (b + 1) | 0, (a, b) => a / (b + 1) | 0, a => a >>> 0,
];
for (const inputs of [i => [2 * i + 2, 2], i => [-7 - i, 3]]) print(operations.map(action => show(warmed(action, inputs)(MIN, -1))).join());
