// Runs the one Octane program that comes before it, and prints its throughput score.
// With `settings.iterations`, it runs just that often, which is enough for the program's own checks.
// With `settings.fixed`, it runs as often as the program itself says, however long that takes.
(function () {
  var suite = BenchmarkSuite.suites[0];

  if (settings.fixed || settings.iterations) {
    BenchmarkSuite.config.doWarmup = false;
    BenchmarkSuite.config.doDeterministic = true;
  }
  if (settings.iterations) {
    for (var i = 0; i < suite.benchmarks.length; i++) {
      suite.benchmarks[i].deterministicIterations = settings.iterations;
      suite.benchmarks[i].minIterations = settings.iterations;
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
