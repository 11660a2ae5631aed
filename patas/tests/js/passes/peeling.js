// remarks: peel: peeled, to save
// bails: Shape by Hoisting in weigh
// `previous` is a number after the first turn.
function rises(list) {
  var previous = null, total = 0;
  for (var i = 0; i < list.length; i++) {
    var value = list[i];
    if (previous !== null) total += value - previous;
    previous = value;
  }
  return [previous, total * 2, i].join();
}

// `first` is a constant after the first turn. The loop has three ways out, and a loop after it uses its values.
function search(list, wanted) {
  var first = true, text = "", found = -1;
  scan: {
    for (var i = 0; i < list.length; i++) {
      if (!first) text += ",";
      first = false;
      var value = list[i];
      if (value === wanted) break;
      if (value < 0) break scan;
      text += value;
    }
    found = i;
  }
  for (var j = 0; j < 2; j++) text += "/" + value + found;
  return text + first;
}

// Hoisting the check of `weights` fails, so peeling takes over. The inner loop leaves for the outer one's header.
function weigh(weights, count) {
  var total = 0;
  outer: for (var round = 0; round < 2; round++) {
    for (var i = 0; i < count; i++) {
      total += weights.each;
      if (i == 3) continue outer;
    }
    total += i;
  }
  return total;
}

// Each turn makes an object for the next.
function walk(point, steps) {
  for (var i = 0; i < steps; i++) point = { x: point.x + point.y, y: point.x };
  return point.x + point.y;
}

var lists = [[], [4], [4, 9], [1, 5, 2, 8], [-1, 3], [3, 4, -2, 9]], lines;
for (var n = 0; n < 12; n++) weigh({ each: 2 }, 1 + (n % 6));
for (var n = 0; n < 20; n++) {
  lines = [];
  for (var k = 0; k < lists.length; k++) {
    lines.push([rises(lists[k]), search(lists[k], 4), weigh(k ? { each: 3 } : {}, k), walk({ x: 1, y: 0 }, k)].join(" "));
  }
}
print(lines.join("\n"));
print(rises([-0x7fffffff, 0x7fffffff, 5]), walk({ x: 0x7fffffff, y: 1 }, 1), walk({ x: "a", y: "b" }, 3));
