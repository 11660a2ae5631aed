// Classes: fields, private members, static parts, `super` and `new.target`.
const attempt = (f) => { try { return f(); } catch (e) { return e.name; } };
let made = 0;
class Shape {
  static #count = 0;
  static kinds = [];
  static { this.kinds.push("shape"); }
  #id = ++Shape.#count;
  ["tag" + 1] = () => this.#id;
  constructor(size) { this.size = size; this.by = new.target.name; made++; }
  #twice() { return 2 * this.size; }
  get #area() { return this.#twice() * this.size; }
  set #area(area) { this.size = Math.sqrt(area / 2); }
  grow() { this.#area *= 4; return this.#area; }
  describe() { return `${this.by} ${this.size}`; }
  static has(object) { return #id in object; }
  static get count() { return Shape.#count; }
}
class Square extends Shape {
  corners = 4;
  constructor(...sizes) { const up = () => super(...sizes); up(); }
  describe() { return super.describe() + " with " + this.corners; }
}
class Tile extends Square {}
class List extends Array { get last() { return this[this.length - 1]; } }

function use(i) {
  const shape = new [Shape, Square, Tile][i % 3](i);
  return [shape.grow(), shape.describe(), shape.tag1(), Shape.has(shape), Shape.has({}), new List(i, 7).last].join();
}
for (let i = 0; i < 60; i++) { const text = use(i); if (i > 56) print(text); }
print(made, Tile.count, Shape.kinds, Object.keys(new Tile(1)));

const misuses = [
  () => Shape(1),
  () => Shape.prototype.grow.call({}),
  () => Shape.has(1),
  () => new (class extends Shape { constructor() { this.x = 1; } })(),
  () => new (class extends Shape { constructor() { super(); super(); } })(),
  () => new (class extends Shape { constructor() { try { return 1; } catch { return {}; } } })(),
  () => new (class extends null {})(),
  () => class extends (() => {}) {},
  () => class Self extends Self {},
  () => new (class { #m() {} constructor() { this.#m = 1; } })(),
];
for (let i = 0; i < 5; i++) print(misuses.map(attempt).join());

// The same call of `super()` sees the native constructor itself as `new.target`, and then a subclass.
function construct(target) { return Reflect.construct(List, [], target) instanceof List; }
for (let i = 0; i < 40; i++) construct(Array);
print(construct(Array), construct(List));

const base = { greet() { return "hello " + this.name; } };
const heir = { __proto__: base, name: "heir", greet() { super.seen = true; return eval("super.greet()") + "!"; } };
print(heir.greet(), Object.keys(heir), Object.keys(base));
print(class { static /* gone */ async *m() {} }.m, ({ [Symbol("s")]: class {} })[Symbol.iterator]);
