function t(action) { try { return action(); } catch (error) { return error.name; } }
function show() { print([].map.call(arguments, function (it) { return JSON.stringify(typeof it == "function" ? t(it) : it); }).join(" ")); }

var found = /(\d+)-(x)?/.exec("at 12-");
show(found, found.index, found.input, Object.keys(found), /x/.exec("y"), /\u03a9/i.test("\u03c9"));
var global = /a/g, sticky = /a/y;
for (var i = 0; i < 3; i++) show(global.test("aba"), global.lastIndex, sticky.test("aba"), sticky.lastIndex);
show(String(new RegExp("a/[/]\n\\\n", "ymig")), RegExp().source, RegExp(global) === global, new RegExp(global).flags, new RegExp(global, "i").flags);
show(() => RegExp("("), () => RegExp("a", "gg"), () => Object.freeze(/a/g).exec("a"), RegExp.prototype.source, RegExp.prototype.global);

function useStringMethods() {
  show("a1b22".match(/\d+/g), "ab".match(/x*/g), "ab".match(/x/g), "a.b".match(".b"), "ab".search(/b/g), "ab".search("x"));
  show("a1b22".replace(/(\d)(\d)?/g, "<$2$1$01$10$3$0>"), "ab".replace(/x*/g, "-"), "aab".replace(/a/gy, "x"), "ab".replace(/(x)?b/, function () { return [].join.call(arguments); }));
  show("a1b22".split(/(\d)(x)?/), "ab".split(/x*/), "ab".split(/$/), "".split(/x*/), "".split(/x/), "a,b,c".split(/(,)/y, 3));
}
useStringMethods();

// A program may replace `exec`, and the string methods must then call it.
var original = RegExp.prototype.exec, calls = 0;
RegExp.prototype.exec = function (input) { calls++; return original.call(this, input); };
useStringMethods();
var liar = /x/;
liar.exec = function () { return { length: 2, 0: "cdef", 1: 7, index: 2 }; };
show(calls, "abcd".replace(liar, "[$&$1$']"), (liar.exec = Number, t(() => liar.test("1"))));
