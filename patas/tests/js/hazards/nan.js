// NaN wins in Math.min and Math.max, and no NaN from a buffer may pass for another kind of value.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
const extremes = [(a, b) => Math.min(a, b), (a, b) => Math.min(b, a), (a, b) => Math.max(a, b), (a, b) => Math.max(b, 1, a), a => Math.min(a, Infinity)];
const comparisons = [(a, b) => a < b, (a, b) => a <= b, (a, b) => !(a > b), (a, b) => !(a >= b), a => a == a, a => a != a, a => a ? 1 : 2];
for (const inputs of [i => [i, 2], i => [i + 0.5, 2.5]]) print([...extremes, ...comparisons].map(action => warmed(action, inputs)(NaN, 1)).join());

for (const Type of [Int8Array, Uint8ClampedArray, Int32Array, Uint32Array, Float32Array, Float64Array]) {
  const array = new Type(1), store = warmed(Function("array", "x", "array[0] = x; return array[0];"), i => [array, i + 0.5]);
  print(Type.name, store(array, NaN), array.includes(NaN), array.indexOf(NaN));
}

const doubles = new Float64Array(1), halves = new Uint32Array(doubles.buffer), floats = new Float32Array(doubles.buffer), view = new DataView(doubles.buffer);
const readers = [() => doubles[0], () => -doubles[0], () => doubles[0] + 1, () => floats[1], () => view.getFloat64(0, true), () => [0.5, doubles[0]][1], () => ({ x: doubles[0] }).x];
for (const read of readers.map(reader => warmed(reader, () => []))) {
  const seen = new Set();
  for (let top = 0xfff0; top <= 0xffff; top++) for (const sign of [0xffff, 0x7fff]) {
    halves.set([0xffffffff, (top & sign) << 16 | 0xffff]);
    const value = read();
    seen.add(typeof value + " " + value);
  }
  print([...seen].join());
}
