function attempt(action) {
  try { return action(); } catch (error) { return error.name; }
}

const view = new DataView(new ArrayBuffer(12), 1);
function roundTrip(at, value, isLittle) {
  view.setFloat32(at, value, isLittle);
  const bits = view.getUint32(at);
  view.setInt16(at, value);
  return [bits, view.getInt16(at, true), view.getUint8(at + 1)].join();
}
let last;
for (let i = 0; i < 30; i++) last = roundTrip(i % 8, -i - 0.5, i & 1);
print(last, roundTrip(7, 300, false), attempt(() => roundTrip(8, 1, true)), attempt(() => roundTrip(-1, 1, true)));
view.buffer.transfer();
print(view.buffer.detached, attempt(() => roundTrip(0, 1, true)));

const buffer = new ArrayBuffer(4, { maxByteLength: 8 }), bytes = new Uint8Array(buffer).fill(7);
buffer.resize(2);
buffer.resize(6);
print(bytes, attempt(() => buffer.resize(9)), attempt(() => new ArrayBuffer(2 ** 53 - 1)));

print(bytes.toBase64(), bytes.toHex(), Uint8Array.fromBase64("-_8", { alphabet: "base64url" }));
print(JSON.stringify(bytes.setFromBase64("AQID BAUG Bw==")), attempt(() => Uint8Array.fromHex("0g")));

const words = new Int32Array(new SharedArrayBuffer(8));
print(Atomics.add(words, 0, 5), Atomics.compareExchange(words, 0, 5, -1), Atomics.load(words, 0));
print(Atomics.wait(words, 0, 0), Atomics.wait(words, 1, 0, 1), Atomics.waitAsync(words, 1, 0, 0).value);
print(Atomics.waitAsync(words, 1, 0, 1000).async, Atomics.notify(words, 1), Atomics.notify(words, 1));

// A wait that nothing can end does not keep the program running.
Atomics.waitAsync(words, 1, 0).value.then(print);
const bigs = BigUint64Array.of(-1n, 2n), at = (array, i) => array[i];
for (let i = 0; i < 30; i++) last = at(bigs, i % 3);
print(last, at(bigs, 0));
