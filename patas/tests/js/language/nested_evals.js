// An eval shares the scopes of the evals and functions around it, whether or not each declares anything.
function outer(a) {
  let b = 2;
  return eval("let c = 3; eval(`eval('{ let d = 4; (function (e) { return eval(\\\\'b++, [a, b, c, d, e, this.f]\\\\') }) }')`)");
}
for (var i = 0, inner = outer(1), seen; i < 100; i++) seen = inner.call({ f: 6 }, i);
print(seen);

function declares() {
  eval("eval('eval(`var late = arguments[0] + this.x`)')");
  return late;
}
print(declares.call({ x: 1 }, 2), typeof late);

function strict() {
  eval("'use strict'; eval('var kept = 1'); print(typeof kept)");
  try { eval("let taken; eval('eval(`var taken`)')"); } catch (error) { print(error.name); }
  try { eval("eval('early'); let early"); } catch (error) { print(error.name); }
}
strict();

var depth = 0, again = "++depth < 40 ? eval(again) : depth";
print(eval(again));
