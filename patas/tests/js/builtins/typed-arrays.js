// Each type has functions of its own, so that each gets its own stubs.
const types = [Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array,
  Float16Array, Float32Array, Float64Array];
const values = [1, -1, 200, 70000, 2.5, -0, 1e10, NaN, true, 65519.9];
for (const Type of types) {
  const copy = new Function("a, i, v", "a[i] = v; return a[i];"), array = new Type(4);
  let results;
  for (let round = 0; round < 4; round++) results = values.map(value => copy(array, 1, value));
  const outside = [-1, 4, 1.5].map(index => copy(array, index, 7));
  print(Type.name, results.map(it => Object.is(it, -0) ? "-0" : it), outside.every(it => it === undefined));
}

// No bits in memory may pass for a tagged value.
const bytes = new Uint8Array(16).fill(255);
const singles = new Float32Array(bytes.buffer), doubles = new Float64Array(bytes.buffer);
function kinds(i) { return typeof singles[i] + typeof -doubles[i] + singles[i] + doubles[i]; }
function aliased(i) { const before = singles[0]; bytes[3] = i; return before !== singles[0]; }
let last;
for (let i = 0; i < 30; i++) last = kinds(i & 1);
print(last, Array.from({ length: 30 }, (_, i) => aliased(i)).every(Boolean));

// Compiled loops notice a buffer that shrinks, grows or is detached under them.
function sum(array, at, change) {
  let total = 0;
  for (let i = 0; i < 8; i++) {
    if (i === at) change();
    array[i] = i;
    total += (array[i] ?? 100) + array.length * 1000 + array.byteLength * 1e6;
  }
  return total;
}
function disturb(make, change) {
  for (let i = 0; i < 25; i++) sum(make(), 4, () => {});
  const array = make();
  print(sum(array, 4, () => change(array.buffer)));
}
const resizable = () => new ArrayBuffer(16, { maxByteLength: 32 });
disturb(() => new Int16Array(8), buffer => buffer.transfer());
disturb(() => new Int16Array(8), buffer => buffer.transfer(2));
disturb(() => new Int16Array(resizable(), 2), buffer => buffer.resize(13));
disturb(() => new Int16Array(resizable(), 2), buffer => buffer.resize(32));
disturb(() => new Int16Array(resizable(), 4, 6), buffer => buffer.resize(15));
disturb(() => new Int16Array(new SharedArrayBuffer(8, { maxByteLength: 16 })), buffer => buffer.grow(16));

// The bytes outlive the last mention of their array.
function scratch(n) {
  const array = new Int32Array(64);
  array[3] = n;
  const others = [new Int32Array(64).fill(9), { n }];
  array[4] = others.length;
  return array[3] + array[4];
}
for (let i = 0; i < 30; i++) last = scratch(i);
print(last);

print(new Float32Array([NaN, 0, -0, -Infinity, 2, -3]).sort(), BigInt64Array.of(3n, -2n, 1n).toSorted());
print(Int8Array.from("123").toSorted((a, b) => b - a), new Uint8Array([1, 2, 3, 4]).copyWithin(1, 0).with(-1, 9));
