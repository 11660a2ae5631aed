// Runs the one Octane program that comes before it, and prints its throughput score.
// With `driverSettings.iterations`, it runs just that often, which is enough for the program's own checks.
// With `driverSettings.fixed`, it runs as often as the program itself says, however long that takes.
(function () {
  var suite = BenchmarkSuite.suites[0];

  if (driverSettings.fixed || driverSettings.iterations) {
    BenchmarkSuite.config.doWarmup = false;
    BenchmarkSuite.config.doDeterministic = true;
  }
  if (driverSettings.iterations) {
    for (var i = 0; i < suite.benchmarks.length; i++) {
      suite.benchmarks[i].deterministicIterations = driverSettings.iterations;
      suite.benchmarks[i].minIterations = driverSettings.iterations;
    }
  }

  BenchmarkSuite.RunSuites({
    NotifyResult: function (name, score) {
      // A latency score comes under another name.
      if (name === suite.name) print("result " + score);
    },
    NotifyError: function (name, error) {
      throw error;
    },
  });
})();
