// Each site is warmed on the plain case, and then meets what its stub must turn down.
function warm(run, ...inputs) {
  for (let i = 0; i < 40; i++) run(...inputs);
}
function describe(object) {
  const one = (key) => {
    const { value, get, writable, enumerable } = Object.getOwnPropertyDescriptor(object, key);
    return `${String(key)}=${get ? "getter" : value}${writable && enumerable ? "" : "!"}`;
  };
  return Reflect.ownKeys(object).map(one).join(" ");
}

const merge = (left, right) => ({ first: 0, ...left, ...right, last: 9 });
warm(merge, { a: 1, b: 2 }, { b: 3, c: 4 });
const indexed = { a: 1, b: 2 };
indexed[3] = "element";
class Secret {
  #hidden = 1;
  a = 5;
}
const shrinking = { get a() { delete this.b; this.late = 1; return 7; }, b: 2, c: 3 };
const hidden = Object.defineProperty({ a: 1 }, "b", { value: 2 });
const many = Object.fromEntries(Array.from({ length: 20 }, (_, i) => ["k" + i, i]));
const sources = [{ a: 1, b: 2 }, indexed, new Secret(), shrinking, hidden, Object.freeze({ a: 1, b: 2 }), many];
for (const source of [...sources, { [Symbol("s")]: 1, a: 2 }, { last: 1, first: 2 }, "hi", null, 5, Math]) {
  print(describe(merge(source, { b: 3, c: 4 })));
}
const overAccessor = (source) => ({ get a() { return 1; }, ...source });
warm(overAccessor, { a: 2 });
print(describe(overAccessor({ a: 2 })));

const without = (key, { a, [key]: _, ...rest }) => rest;
warm(without, "b", { a: 1, b: 2, c: 3 });
for (const key of ["b", "c", "none", 3, "b".repeat(1)]) print(describe(without(key, { a: 1, b: 2, c: 3 })));
print(describe(without("b", indexed)));

const joined = (left, middle, right) => [...left, middle, , ...right];
warm(joined, [1, 2], 3, [4]);
const copy = (list) => [...list];
warm(copy, [1, 2]);
const original = [1, 2];
copy(original).push(3);
copy([]).push(3);
print(original, copy([]).length, describe(copy([1, , 3])));
for (const [left, middle] of [[[1.5], "x"], [[], 2.5], [[, 1], {}], ["ab", 1], [new Set([1]), 2]]) {
  print(describe(joined(left, middle, [4])));
}
Array.prototype[Symbol.iterator] = function* () { yield "replaced"; };
print(copy([1, 2]));
