check("loops", function () {
  var out = [], i = 0;
  while (i < 3) out.push(i++);
  do out.push(i--); while (i > 1);
  for (;;) { if (++i > 4) break; if (i == 3) continue; out.push(i); }
  return out;
});
check("labels", function () {
  var out = [];
  outer: for (var i = 0; i < 4; i++) {
    for (var j = 0; ; j++) {
      if (j > i) continue outer;
      if (i == 3) break outer;
      skip: { if (j == 1) break skip; out.push(i + "" + j); }
    }
  }
  return out;
});
check("continue in do-while", function () { var n = 0; a: b: do { n++; continue a; } while (n < 5); return n; });
check("switch on a table", function () {
  function pick(v) { switch (v) { case 0: return "z"; case 1: case 2: return "s"; default: return "-"; case 5: return "f"; case 1: return "!"; } }
  return [0, -0, 1, 0.5 + 0.5, 1.5, 2, 3, 5, 6, -1, "1", null, NaN, 4294967297].map(pick).join("");
});
check("switch on an offset table", function () {
  function pick(v) { switch (v) { case -2: return "a"; case -1: return "b"; case 0: return "c"; case 1: return "d"; } return "-"; }
  return [-3, -2, -1, -0, 1e-20, 1, 2, 2147483647, -2147483648, "0", undefined].map(pick).join("");
});
check("switch falls through", function () {
  return ["a", "b", "c", "d"].map(function (v) {
    var out = "";
    switch (v) { case "a": out += 1; default: out += 2; case "b": out += 3; break; case "c": out += 4; }
    return out;
  });
});
check("for-in", function () {
  var out = [], o = Object.create({ inherited: 1 }), target = {};
  o.b = o.a = o[1] = o.gone = 0;
  for (var key in o) { delete o.gone; out.push(key); }
  for (target.key in [7, , 9]) out.push(typeof target.key + target.key);
  for (key in null) out.push("never");
  for (var first = "kept" in {}) ;
  return out + " " + key + " " + first;
});
check("a var is undefined until set", function () {
  var out = [];
  for (var i = 0; i < 3; i++) { var v; out.push(String(v)); if (i == 1) v = "set"; }
  return out;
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
