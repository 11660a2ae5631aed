// Short cuts through built-ins, each beside the cases that it must leave alone.
const rope = (text) => text.slice(0, 13) + text.slice(13);
const long = "the quick brown fox jumps over the lazy dog";
const strings = {
  slice: (text, _, from, to) => [text.slice(from), text.slice(from, to)],
  substring: (text, _, from, to) => [text.substring(from), text.substring(from, to)],
  indexOf: (text, part, at) => [text.indexOf(part), text.indexOf(part, at)],
  includes: (text, part, at) => [text.includes(part), text.includes(part, at)],
  startsWith: (text, part, at) => [text.startsWith(part), text.startsWith(part, at)],
  endsWith: (text, part, at) => [text.endsWith(part), text.endsWith(part, at)],
};
for (const [name, run] of Object.entries(strings)) {
  for (let i = 0; i < 40; i++) run("banana", "an", 1, 3);
  const places = [[1, 3], [-2, -1], [4, 2], [99, -99], [-(2 ** 31), 2 ** 31 - 1], [5, 6]];
  for (const [text, part] of [["banana", "ana"], ["banana", ""], ["banana", "ax"], ["aπa", "πa"], [long, rope(long)], [rope(long), "dog"]]) {
    print(name, places.map(([from, to]) => run(text, part, from, to)).join(" "));
  }
  print(name, [run("a1", 1, 0.5, "2"), run(Object("banana"), "b", undefined, undefined)].join(" "));
}

const found = (list, wanted, from) => `${list.indexOf(wanted, from)}${list.includes(wanted, from) ? "+" : "-"}`;
const mixed = [0, 1.5, NaN, "a", rope(long), 1n << 70n, undefined, null, strings, "1", 1];
print([-0, 1.5, NaN, "a", long, 1n << 70n, undefined, null, strings, 1, "b", {}].map((it) => found(mixed, it, 0)).join(" "));
print(found([, 1], undefined, 0), found([, 1], 1, 0), found([1, 2, 1], 1, 1), found([1, 2], 1, -1), found([1], 1, 5));

function entries(iterator, change) {
  const seen = [];
  for (const entry of iterator) seen.push(String(entry)), change?.(seen.length);
  return seen.join(" ");
}
for (let i = 0; i < 40; i++) entries(new Map([[1, 2]])), entries([5].entries());
const map = new Map([["a", 1], ["b", 2], ["c", 3]]);
print(entries(map.keys()), entries(map.values()), entries(new Set("xy").entries()), entries([7, , 0.5].entries()));
print(entries(map, (count) => count === 1 && (map.delete("b"), map.set("d", 4))), entries([7, 8].keys()));
print(entries(Float32Array.of(1.5, 2).entries()), entries(BigInt64Array.of(3n)));

class Sealed {
  #count = 0;
  plain = 1;
  bump = () => ++this.#count;
}
const attributes = (object) =>
  Reflect.ownKeys(object).map((key) => {
    const { writable, configurable, enumerable } = Object.getOwnPropertyDescriptor(object, key);
    return `${String(key)}:${+writable}${+configurable}${+enumerable}`;
  });
const gapped = () => {
  const object = { gone: 1, kept: 2, 4: 3 };
  delete object.gone;
  return object;
};
for (const close of [Object.freeze, Object.seal]) {
  for (const make of [() => ({ a: 1, get b() {}, [Symbol("c")]: 3 }), gapped, () => new Sealed(), () => Math]) {
    const object = close(make());
    print(attributes(object).filter((it) => object !== Math || /^(PI|abs):/.test(it)).sort().join(" "), object.bump?.(), Object.isFrozen(object));
  }
}

const texts = ['{"ab":1,"c":2}', '{"ab":1,"cd":2}', '{"a":1,"a":2}', '{"a\\u0062":1}', '{"a\\"b":1}', '{"a"b":1}', '{"ab', '{"1":0,"ab":1}'];
for (const text of [...texts, ...texts.toReversed()]) {
  try {
    print(JSON.stringify(JSON.parse(text)));
  } catch (error) {
    print(error.name);
  }
}
print(["0.1", "123456789012345", "1234567890123456", "9.999999999999", "1.", "007", "1.2.3", "1e3", "0x10"].map(Number).join(" "));
