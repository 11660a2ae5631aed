// Each call is compiled while it knows one kind of callee, and then meets the others.
function adder(n) { return function (x) { return x + n; }; }
var one = adder(1), two = adder(2);
function negate(x) { return -x; }

function attempt(call, callee) {
  try { return call(callee); } catch (error) { return error.name; }
}
function survey(call, first) {
  for (var i = 0; i < 60; i++) attempt(call, first[i % first.length]);
  var later = [one, two, negate, String, {}, 7, undefined, one];
  print(later.map(function (callee) { return attempt(call, callee); }).join());
}
survey(function (callee) { return callee && callee(10); }, [0]);
survey(function (callee) { return callee(10); }, [one]);
survey(function (callee) { return callee(10); }, [one, two]);
survey(function (callee) { return callee(10); }, [one, negate]);
survey(function (callee) { return callee(10); }, [null]);

// Missing arguments are padded, and extra ones never show through as locals.
function three(a, b, c) { var local; return [a, b, c, local].map(String).join(); }
function counted(a, b) { return arguments.length + ":" + b + ":" + arguments[3]; }
function vary(callee) {
  return [callee(), callee(1), callee(1, 2.5), callee(1, 2, "c"), callee(1, 2, 3, 4, 5, 6, 7, 8, 9)].join(" ");
}
for (var i = 0; i < 60; i++) var padded = vary(three), collected = vary(counted);
print(padded);
print(collected);

// Passing `arguments` on is a spread call.
function forward() { return this.apply(null, arguments); }
for (var i = 0; i < 60; i++) var spreads = [forward.call(three), forward.call(counted, 0, 1, 2, i), forward.call(two, 0)];
print(spreads.join(" "));

// A throw from any depth leaves the register stack where its handler expects it.
function dive(depth) { var mine = depth * 2; if (depth === 0) throw "floor"; return dive(depth - 1) + mine; }
function surface(depth) {
  var before = depth + 0.5, log = "";
  try {
    try { dive(depth); } finally { log += "finally "; }
  } catch (thrown) { log += thrown + " " + one(before); }
  return log;
}
for (var i = 0; i < 60; i++) var surfaced = surface(i * 5);
print(surfaced);

function pick(n) {
  switch (n) {
    case 0: return "a"; case 1: return "b"; case 2: return "c"; case 3: return "d";
    case 4: return "e"; case 5: return "f"; case 7: return "h"; default: return "-";
  }
}
for (var i = 0; i < 10; i++) var picked = [0, 1, 5, 6, 7, 8, -1, 2.5, 1.5 * 2, "1", null].map(pick).join("");
print(picked);
