function t(action) { try { return action(); } catch (error) { return error.name; } }
function show() { print([].map.call(arguments, function (it) { return JSON.stringify(typeof it == "function" ? t(it) : it); }).join(" ")); }

show(JSON.parse(' { "a" : [1, -0.5e1, true, null, "\\u0041\\n\\/"], "2": {}, "a\\t": [], "__proto__": 1, "2": "\u03a9" } '));
["", "01", "1.", "-", "[1,]", "{\"a\":1,}", "{a:1}", "\"\n\"", "\"\\x\"", "\"\\u12\"", "\"a", "nul", "1 1", "\xa01"].forEach(function (bad) {
  show(() => JSON.parse(bad));
});
show(JSON.parse('{"a":[1,2],"b":3}', function (key, value) { return value === 2 ? undefined : typeof value == "number" ? key + value : value; }));

show([undefined, t, NaN, -0, new Number(1), new String("s"), new Boolean(false), new Date(0)], { a: undefined, b: t }, undefined, "\"\\\b\x1f\ud800\ud83d\ude00");
print(JSON.stringify({ a: [1, {}, []], b: { c: undefined } }, null, 2), JSON.stringify([[1]], null, "0123456789ab"));
print(JSON.stringify({ b: 1, a: 2, 1: 3 }, ["a", 1, "a", "z"]), JSON.stringify({ a: { toJSON: function (key) { return key; } } }, function (key, value) { return key ? value + value : value; }));

var shared = {}, cycle = [shared, shared];
show(cycle, () => JSON.stringify(shared.back = cycle));
