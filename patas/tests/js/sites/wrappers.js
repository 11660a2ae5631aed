// Closures of one small wrapper each get feedback of their own, even in the middle of a call.
function wrap(f) { return function () { return f.apply(this, arguments) + 1; }; }
var double = wrap(function (n) { return 2 * n; });
var square = wrap(function (n) { return n * n; });
var countdown = wrap(function (n) { return n ? countdown(n - 1) + square(n) : 0; });
var sum = 0;
for (var i = 0; i < 300; i++) sum += double(i) + square(i) + countdown(i % 7);
print(sum, double(0.5), square("3"), countdown(100));
var late = wrap(function () { return this.base + arguments.length; });
print(late.call({ base: 10 }, 1, 2), double.length, double === double, double === square);
