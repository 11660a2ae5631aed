// bails: Callee in run
// bails: Callee in runClosure
function run(f) { return f(3); }
function runClosure(f) { return f(3); }
function double(n) { return 2 * n; }
function adder(k) { return function (n) { return n + k; }; }
for (var i = 0; i < 40; i++) run.apply(null, [double]), runClosure.apply(null, [adder(i)]);
print(run(adder(1)), run(double), runClosure(double), runClosure(adder(10)));
try { run({}); } catch (error) { print(error instanceof TypeError); }
