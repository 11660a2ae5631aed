// A bailout inside an inlined constructor, or in a function that uses arguments.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
function Plain(x) { this.first = x; this.sum = x + 1; this.target = new.target.name; }
function Replaces(x) { this.first = x; return x + 1 > 1e6 ? { replaced: true } : x; }
class Base { field = "set"; constructor(x) { this.sum = x + 1; this.target = new.target.name; } }
class Derived extends Base { #own = 1; constructor(x) { const early = x * 2; super(x); this.late = early + this.#own; } }
class Implicit extends Derived {}
class Forgetful extends Base { constructor(x) { if (x + 1 < 1e6) super(x); } }
function counts(a) { const sum = a + 1; return [sum, arguments.length, arguments[2]]; }
function aliases(a, b) { arguments[0] = 5; b = b + 1; return [a, arguments[1]]; }
function strict(a) { "use strict"; a = a + 1; return [a, arguments[0]]; }
function forwards() { return counts.apply(this, arguments); }
function leaks(a) { const all = arguments; return [a + 1, all === arguments, [...all]]; }
const rests = (a, ...rest) => [a + 1, rest];

const callers = [
  x => new Plain(x), x => new Replaces(x), x => new Derived(x), x => new Implicit(x), x => new Forgetful(x), x => Reflect.construct(Base, [x], Plain),
  x => { const kept = new Plain(1), made = new Plain(x); return kept.sum + made.sum; },
  x => counts(x, "b", "c"), x => counts(x), x => aliases(1, x), x => strict(x), x => forwards(x, 2, 3, 4), x => leaks(x, 2), x => rests(x, x, 3),
];
for (const caller of callers) {
  const optimised = warmed(caller, i => [i]);
  print([2147483647, "s"].map(x => { try { return JSON.stringify(optimised(x)); } catch (error) { return error.name; } }).join(" "));
}
