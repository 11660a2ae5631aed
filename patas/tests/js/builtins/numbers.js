function t(action) { try { return action(); } catch (error) { return error.name; } }
function show() { print([].map.call(arguments, function (it) { return JSON.stringify(typeof it == "function" ? t(it) : it); }).join(" ")); }

[0, -0, 0.5, 1.5, 2.5, -1.005, 1.25, 999.99, 1e21, 123456.789, 0.000001234, 1.234e-7, 5e-324, 1.7976931348623157e308, NaN, -Infinity].forEach(function (n) {
  print(n.toFixed(0), n.toFixed(2), n.toExponential(), n.toExponential(1), n.toPrecision(1), n.toPrecision(4), n.toPrecision(25));
});
show((255).toString(16), (-255.5).toString(2), (0.1).toString(2), (1 / 3).toString(3), Math.pow(2, 70).toString(32), (35).toString(36), NaN.toString(2));
show(() => (1).toString(1), () => (1).toFixed(101), () => (1).toPrecision(0), () => NaN.toExponential(-1), () => Number.prototype.valueOf.call("1"));
["12px", " -0x1F", "0x", "1e3", "-0", ".5", "9007199254740993", "Infinityx", ""].forEach(function (text) {
  print(parseInt(text), 1 / parseInt(text), parseInt(text, 16), parseInt(text, 37), parseFloat(text), Number(text), isNaN(text), isFinite(text));
});
print(Math.max(), Math.min(), Math.max(1, "3", 2), Math.min(1, NaN, 0), Number(), Number.MIN_VALUE, typeof new Number(1), parseInt("z", 36));
