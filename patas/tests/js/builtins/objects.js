function t(action) { try { return action(); } catch (error) { return error.name; } }
function show() { print([].map.call(arguments, function (it) { return JSON.stringify(typeof it == "function" ? t(it) : it); }).join(" ")); }

var o = Object.create({ inherited: 1 }, { b: { value: 2, enumerable: true }, hidden: { get: function () { return 3; } }, 1: { value: 0, enumerable: true } });
show(Object.keys(o), Object.getOwnPropertyNames(o), Object.getOwnPropertyDescriptor(o, "b"), o.hidden, o.propertyIsEnumerable("hidden"));
show(() => Object.defineProperty(o, "b", { value: 3 }), () => Object.defineProperty({}, "x", { get: 1 }), () => Object.defineProperty({}, "x", { set: undefined, value: 1 }));
var untouched = {};
show(() => Object.defineProperties(untouched, { a: { value: 1 }, b: 5 }), "a" in untouched);
show(Object.isFrozen(Object.freeze([1])), Object.isFrozen(Object.seal({ a: 1 })), Object.isSealed(Object.preventExtensions({})), Object.isExtensible(1));
show(Object.is(NaN, 0 / 0), Object.is(0, -0), Object.keys("ab"), Object.getPrototypeOf(1) === Number.prototype);
var child = Object.create(o);
show(() => Object.setPrototypeOf(o, child), () => Object.setPrototypeOf({}, 1), o.isPrototypeOf(child), child.__proto__ === o);
[undefined, null, 1, "", true, [], t, new Error(), new Date(0), /x/, Math, JSON, (function () { return arguments; })()].forEach(function (value) {
  show(Object.prototype.toString.call(value));
});

function Point(x, y) { this.x = x; this.y = y; }
var OnAxis = Point.bind(null, 0), point = new OnAxis(5);
show(point, point instanceof Point, point instanceof OnAxis, OnAxis.length, OnAxis.name, "prototype" in OnAxis, () => new (Math.abs.bind())());
function list() { "use strict"; return [this].concat([].slice.call(arguments)); }
show(list.call(1, 2), list.apply(1, { length: 2, 1: "b" }), list.apply(1, [, 2]), list.bind(1, 2).bind(3, 4)(5), () => list.apply(1, 1), () => list.apply(1, { length: 1e9 }));
show(String(Point), String(Math.abs), Function("a", "b,c", "return a + b + c")(1, 2, 3), () => Function("){", "}"), () => list.caller);

show(String(new TypeError("bad")), String(RangeError()), Error.prototype.toString.call({ name: "", message: "m" }), new Error("m", { cause: 4 }).cause);
show(Object.getPrototypeOf(URIError) === Error, new EvalError() instanceof Error, Object.keys(new Error("m")), new Boolean(0).toString(), () => Boolean.prototype.valueOf.call(1));
