// `map` and its kin run as loops in their callers. Each is warmed on a plain array, and then meets what the loop must
// leave to the built-in, or must notice on its way.
const show = (value) =>
  Array.isArray(value) ? `${value.constructor.name}[${Array.from(value.keys(), (i) => (i in value ? value[i] : "_"))}]` : String(value);
const walks = {
  forEach: (list, visit) => list.forEach(visit),
  map: (list, visit) => list.map(visit),
  filter: (list, visit) => list.filter(visit),
  some: (list, visit) => list.some(visit),
  every: (list, visit) => list.every(visit),
  find: (list, visit) => list.find(visit),
  findIndex: (list, visit) => list.findIndex(visit),
  reduce: (list, visit) => list.reduce((sum, ...rest) => `${sum}/${visit(...rest)}`, "start"),
};
class List extends Array {}
const cases = {
  plain: () => [[1, 2, 3, 4, 5, 6]],
  empty: () => [[]],
  mixed: () => [[0.5, "a", null, 4]],
  holes: () => [[, 2, , 3, ,]],
  subclass: () => [List.of(1, 2, 3)],
  "own constructor": () => [Object.assign([1, 2, 3], { constructor: List })],
  frozen: () => [Object.freeze([1, 2, 3])],
  typed: () => [Int8Array.of(1, 2, 3)],
  proxy: () => [new Proxy([1, , 3], {})],
  "inherited element": () => [Object.setPrototypeOf([1, , 5], Object.assign([], { 1: 7 }))],
  shrinks: () => [[1, 2, 4, 5], (list) => (list.length = 2)],
  grows: () => [[1, 2], (list) => list.push(9)],
  "turns sparse": () => [[1, 2, 4], (list) => Object.defineProperty(list, 2, { get: () => 8, configurable: true })],
  throws: () => [[1, 2], () => null.x],
};
for (const [name, walk] of Object.entries(walks)) {
  for (let i = 0; i < 40; i++) walk([1, 2, 3], (value) => value > 2);
  for (const [label, make] of Object.entries(cases)) {
    const [list, meddle] = make();
    const seen = [];
    function visit(value, index, whole) {
      "use strict";
      seen.push(`${index}:${value}${whole === list && this === undefined && arguments.length === 3 ? "" : "?"}`);
      meddle?.(list);
      return (value === 3) !== (name === "every") && value;
    }
    let result;
    try {
      result = show(walk(list, visit));
    } catch (error) {
      result = error.name;
    }
    print(name, label, result, seen.join(" "));
  }
  for (const callback of [undefined, {}, class {}, new Proxy(Boolean, {})]) {
    try {
      print(name, show(walk([0, 1], callback)));
    } catch (error) {
      print(name, error.name);
    }
  }
}

// The result may go to a variable that the call reads.
function again(list) {
  list = list.map((value) => value + list.length);
  list = list.reduce((sum, value) => sum + value, list.length);
  return list;
}
function* lazily(list) {
  yield list?.filter((value) => value > 1).concat(yield list.some((value) => value > 2));
}
for (let i = 0; i < 40; i++) again([1, 2]);
print(again([1, 2, 3]), [...lazily([1, 2, 3])].map(show).join(" "));

Object.defineProperty(Array, Symbol.species, { value: List });
print(show(walks.map([1, 2], String)), show(walks.filter([1, 0], Number)));
Array.prototype.forEach = () => "replaced";
print(walks.forEach([1], print));
