// Negative zero must survive arithmetic that has only ever seen integers, and every kind of copy.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
const sign = x => Object.is(x, -0) ? "-0" : String(x);
const operations = [
  [(a, b) => a * b, 0, -5], [(a, b) => a * b, -5, 0], [a => -a, 0], [(a, b) => a % b, -4, 2], [(a, b) => a / b, 0, -3],
  [(a, b) => a + b, -0, -0], [(a, b) => a - b, -0, 0], [a => a + 0, -0], [a => a - 0, -0], [a => 0 - a, 0], [a => a * 1, -0],
  [a => a * 0, -1], [a => a % 1, -1], [a => a % 8, -8], [a => Math.round(a / 8), -1], [a => Math.ceil(a / 8), -1],
  [a => Math.trunc(a / 8), -1], [a => Math.floor(a), -0], [a => Math.abs(a), -0], [a => Math.sign(a), -0], [a => Math.sqrt(a), -0],
  [(a, b) => Math.min(a, b), 0, -0], [(a, b) => Math.max(a, b), -0, 0], [(a, b) => 1 / (1 / (a * b)), 0, -1],
];
print(operations.map(([action, ...inputs]) => sign(warmed(action, i => [2 * i + 2, 2])(...inputs))).join());

const copies = [
  x => [1, 2, x][2], x => [...[1, x]][1], x => [1, x].slice()[1], x => [1].concat(x)[1], x => [1, 2].fill(x)[0], x => [1, 2].with(0, x)[0],
  x => { const a = [1]; a.push(x); return a.pop(); }, x => { const a = [1]; a[0] = x; return a.map(y => y)[0]; },
  x => ({ ...{ x } }).x, x => { const o = { x: 1 }; o.x = x; return o.x; }, x => Float32Array.of(x)[0], x => Int32Array.of(x)[0],
  x => new Map([[1, x]]).get(1), x => [...new Set([x])][0], x => (function () { return arguments[0]; })(x),
  x => { let kept = 1; for (let i = 0; i < 3; i++) kept = i == 2 ? x : i; return kept; },
];
print(copies.map(copy => sign(warmed(copy, i => [i])(-0))).join());
