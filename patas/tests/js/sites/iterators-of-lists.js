// The stubs of `next` for arrays, typed arrays and strings.
function drain(iterator, meddle) {
  const seen = [];
  for (let step = 0; step < 6; step++) {
    const { value, done } = iterator.next();
    seen.push(done ? `(${value})` : String(value));
    if (step === 1) meddle?.();
  }
  return seen.join(" ");
}
for (let i = 0; i < 30; i++) drain([1, 2, 3, 4, 5, 6, 7].values());

for (const list of [[1, 2.5, "x"], [1, , 3], new Int8Array([1, -2]), new BigInt64Array(1), []]) {
  print(drain(list.values()), "|", drain(list.keys()), "|", drain(list.entries()));
}
const growing = [1, 2];
print(drain(growing.values(), () => growing.push(3)));
const ended = [1];
print(drain(ended.values(), () => ended.push(2, 3, 4)));
const shrinking = [1, 2, 3, 4];
print(drain(shrinking.entries(), () => (shrinking.length = 1)));
print(drain(Array.prototype.values.call({ length: 2, 0: "a", get 1() { return "b"; } })));
print(drain(Object.freeze([1, 2]).values()), drain(Object.setPrototypeOf([1, , 3], { __proto__: [], 1: "up" }).values()));
const buffer = new ArrayBuffer(4, { maxByteLength: 8 });
print(drain(new Uint8Array(buffer).keys(), () => buffer.resize(3)));
try {
  drain(new Uint8Array(buffer, 0, 3).values(), () => buffer.resize(1));
} catch (error) {
  print(error.name);
}

function codes(text) {
  const seen = [];
  for (const character of text) seen.push(character.codePointAt(0).toString(16));
  return seen.join(" ");
}
for (let i = 0; i < 30; i++) codes("warm");
for (const text of ["", "aé", "a😀\ud83d", "\ude00ж", "a rope of two ".slice(10) + "halves, long enough"]) print(codes(text));
print(drain("ab"[Symbol.iterator]()));
