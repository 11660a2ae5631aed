check("catch", function () { try { null.x; } catch (e) { return e.name; } });
check("catch without a binding", function () { try { throw 1; } catch { return "caught"; } });
check("the parameter shadows", function () { var e = 1; try { throw 2; } catch (e) { var e = 3; } return e; });
check("each catch has its own parameter", function () {
  var reads = [];
  for (var i = 0; i < 3; i++) try { throw i; } catch (e) { reads.push(function () { return e; }); }
  return reads.map(function (read) { return read(); });
});
check("every way through two finally blocks", function () {
  function run(how) {
    var log = "";
    try {
      for (var i = 0; i < 2; i++) {
        try {
          try {
            if (how == "break") break;
            if (how == "continue") continue;
            if (how == "return") return log + "r";
            if (how == "throw") throw "t";
            log += "n";
          } finally { log += 1; }
          log += "-";
        } finally { log += 2; }
      }
    } catch (e) { log += e; }
    return log;
  }
  return ["normal", "break", "continue", "return", "throw"].map(run);
});
check("finally overrides", function () {
  function a() { try { return 1; } finally { return 2; } }
  function b() { try { throw 1; } finally { return 3; } }
  function c() { do try { return 1; } finally { break; } while (true); return 4; }
  function d() { var v = 5; try { return v; } finally { v = 0; } }
  function e() { try { return 6; } finally { out: try { return 0; } finally { break out; } } }
  return [a(), b(), c(), d(), e()];
});
check("a throw from catch runs finally", function () {
  var log = [];
  try { try { throw 1; } catch (e) { throw e + 1; } finally { log.push("f"); } } catch (e) { log.push(e); }
  return log;
});
check("a throw from finally", function () { try { return 1; } finally { throw "late"; } });
check("variables keep their last values", function () {
  var n = 0;
  function fail(at) { if (at == 5) throw at; }
  try { for (;;) fail(++n); } catch (e) { return n + e; }
});

// Runs a case often enough to reach every tier. It prints the first result, and any that differs.
function check(name, run) {
  var last;
  for (var round = 0; round < 40; round++) {
    var result;
    try {
      result = String(run());
    } catch (error) {
      result = "throws " + (error instanceof Error ? error.name : error);
    }
    if (result !== last) print(name + ": " + result);
    last = result;
  }
}
