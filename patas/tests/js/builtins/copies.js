// The newer methods of Array, Object and JSON, and the symbols that turn the fast paths off.
const show = (...values) => print(JSON.stringify(values));
function copies(list) {
  return [list.toReversed(), list.toSorted(), list.toSpliced(1, 1, "a", "b"), list.with(-1, 0.5), list.at(-1),
    list.includes(undefined), list.findLastIndex(it => !it), list.slice().copyWithin(1, 0).fill("z", -1), Array.from(list)];
}
for (let i = 0; i < 25; i++) copies([i, 2, 1]);
show(copies([3, 1, 2]), copies([3, , 2]));
show([1, [2, [3, [4]]]].flat(2), [1, 2].flatMap(it => [it, [it]]), Array.from({ length: 2 }, (_, i) => i), Array.of(7));

function join(a, b) { return a.concat(b).slice(0).map(it => it); }
for (let i = 0; i < 25; i++) join([i], [i]);
show(join([1], Object.assign([2], { [Symbol.isConcatSpreadable]: false })));
show(join([1], { length: 1, 0: 2, [Symbol.isConcatSpreadable]: true }));
class List extends Array { static get [Symbol.species]() { return List; } }
Object.defineProperty(Array, Symbol.species, { value: List });
print(join([1], [2]) instanceof List, List.from([1]) instanceof List, [1].toSorted() instanceof List);

const changing = { get a() { delete this.b; return 1; }, b: 2, c: 3, 0: 4, [Symbol.iterator]: 5 };
show(Object.entries(changing), Object.getOwnPropertySymbols(Object.assign({}, changing)).length);
show(Object.groupBy([1, 2, 3], it => (it % 2 ? "odd" : 0)), Object.fromEntries([["a", 1], [0, 2]]));

const exact = (_, value, { source }) => (typeof value === "number" ? JSON.rawJSON(source) : value);
show(JSON.parse('{"a": 1, "a": 12345678901234567890, "b": [ 1.50, "c" ]}', exact));
show(JSON.parse("[1, 2]", function (key, value, { source }) { this[1] = 3; return key ? source : value; }));
show(new Proxy([Symbol(), "\ud800"], {}), { a: Symbol() });
