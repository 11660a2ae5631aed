// Prints the nanoseconds that one call adds to a loop, from the tier `driverSettings.caller` to the tier
// `driverSettings.callee`. The engine must have inlining off, and provide `limitTier` and `tierOf`.

var CALLS_PER_ITERATION = 8;
var ITERATIONS = 2000;
var SAMPLES = 5;
var SAMPLE_MILLISECONDS = 100;
var WARM_UP_LIMIT_MILLISECONDS = 10000;

function identity(x) {
  return x;
}

function loopWithCalls(count) {
  var sum = 0;
  for (var i = 0; i < count; i++) {
    var x = i;
    x = identity(x);
    x = identity(x);
    x = identity(x);
    x = identity(x);
    x = identity(x);
    x = identity(x);
    x = identity(x);
    x = identity(x);
    sum = (sum + x) | 0;
  }
  return sum;
}

function loopWithoutCalls(count) {
  var sum = 0;
  for (var i = 0; i < count; i++) {
    var x = i;
    sum = (sum + x) | 0;
  }
  return sum;
}

function run(loop, count) {
  if (loop(count) !== (count * (count - 1)) / 2) throw new Error(loop.name + " gave a wrong sum");
}

function nanosecondsPerIteration(loop) {
  var start = Date.now();
  var iterations = 0;
  do {
    for (var i = 0; i < 10; i++) run(loop, ITERATIONS);
    iterations += 10 * ITERATIONS;
    var elapsed = Date.now() - start;
  } while (elapsed < SAMPLE_MILLISECONDS);
  return (elapsed * 1e6) / iterations;
}

var plan = [
  { code: identity, tier: driverSettings.callee },
  { code: loopWithCalls, tier: driverSettings.caller },
  { code: loopWithoutCalls, tier: driverSettings.caller },
];

function strays() {
  return plan.filter(function (entry) {
    return tierOf(entry.code) !== entry.tier;
  });
}

function checkTiers() {
  strays().forEach(function (entry) {
    throw new Error(entry.code.name + " runs in " + tierOf(entry.code) + ", not in " + entry.tier);
  });
}

plan.forEach(function (entry) {
  limitTier(entry.code, entry.tier);
});

// Short loops get the functions compiled at their entries, and not from the middle of a loop.
var deadline = Date.now() + WARM_UP_LIMIT_MILLISECONDS;
do {
  for (var round = 0; round < 1000; round++) {
    run(loopWithCalls, 10);
    run(loopWithoutCalls, 10);
  }
} while (strays().length > 0 && Date.now() < deadline);

// Noise only ever adds time, so the best sample is the truest.
var withCalls = Infinity;
var withoutCalls = Infinity;
for (var sample = 0; sample < SAMPLES; sample++) {
  checkTiers();
  withCalls = Math.min(withCalls, nanosecondsPerIteration(loopWithCalls));
  withoutCalls = Math.min(withoutCalls, nanosecondsPerIteration(loopWithoutCalls));
}
checkTiers();
print("result " + (withCalls - withoutCalls) / CALLS_PER_ITERATION);
