// Code that has warmed up on ordinary objects must still ask a proxy.
function attempt(action) {
  try { return action(); } catch (error) { return error.name; }
}
function probe(it) {
  const keys = [];
  for (const key in it) keys.push(key);
  return [it.x, it[0], "x" in it, 0 in it, Array.isArray(it), it instanceof Array, Object.hasOwn(it, "x"), Object.keys(it), keys].join("|");
}
for (let i = 0; i < 40; i++) probe(i % 2 ? { x: i } : [i]);
print(probe(new Proxy([7], {})));
print(probe(new Proxy({}, {
  get: (_, key) => `<${key}>`,
  ownKeys: () => ["b", "1", "a"],
  getOwnPropertyDescriptor: () => ({ enumerable: true, configurable: true }),
})));
print(probe(Object.create(new Proxy({ x: 1 }, { get: (_, key) => key, has: () => true }))));
const { proxy, revoke } = Proxy.revocable([], {});
revoke();
print(attempt(() => Array.isArray(proxy)), attempt(() => proxy.x), typeof proxy);

const stores = [];
function store(it, value) { it.x = value; it[0] = value; }
for (let i = 0; i < 40; i++) store({}, i);
store(new Proxy({}, { set: (_, key, value) => stores.push(key + value) }), "!");
print(stores.join());

class Point { constructor(x) { this.x = x; } }
const Doubled = new Proxy(Point, { construct: (target, [x], newTarget) => Reflect.construct(target, [2 * x], newTarget) });
class Heir extends Doubled {}
const sum = new Proxy((a, b) => a + b, { apply: (target, _, list) => -target(...list) });
function use(i) { return new Doubled(i).x + new Heir(i).x + sum(i, 1); }
let total = 0;
for (let i = 0; i < 40; i++) total += use(i);
print(total, new Heir(1) instanceof Doubled, attempt(() => new sum()));

const frozen = Object.freeze({ x: 1 });
const lies = {
  get: 2, set: true, has: false, deleteProperty: true, ownKeys: [], getOwnPropertyDescriptor: undefined,
  defineProperty: true, getPrototypeOf: null, isExtensible: true,
};
for (const [trap, lie] of Object.entries(lies)) {
  print(trap, attempt(() => Reflect[trap](new Proxy(frozen, { [trap]: () => lie }), "x", { value: 3 })));
}

// A cycle through a proxy is a chain with no end.
const ring = {};
Object.setPrototypeOf(ring, new Proxy(ring, {}));
print(attempt(() => ring.missing), attempt(() => "missing" in ring), attempt(() => ring.missing = 1));
