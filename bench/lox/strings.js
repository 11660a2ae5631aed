// The same program as strings.lox.

function successor(state) {
  if (state === "red") return "green";
  if (state === "green") return "amber";
  return "red";
}

function run() {
  var state = "red";
  var matches = 0;
  for (var round = 0; round < 100000; round = round + 1) {
    var log = "";
    for (var i = 0; i < 40; i = i + 1) {
      state = successor(state);
      var entry = "<" + state + ">";
      if (entry === "<green>") matches = matches + 1;
      log = log + entry;
    }
    if (log !== state) matches = matches + 1;
  }
  return matches;
}

print(run());
