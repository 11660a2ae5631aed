// bails: Overflow in grid
// Compiled code takes over in the innermost loop, and hands the frame back with all its variables.
function grid(size) {
  var total = 2147480000, half = 0.5, trail = "";
  outer: for (var x = 0; x < size; x++) {
    for (var y = 0; y < size; y++) {
      for (var z = 0; z < size; z++) {
        if (z > x + y) continue outer;
        total += z;
        half += 0.25;
      }
    }
    trail += x % 10;
  }
  return total + " " + half + " " + trail;
}
print(grid(24));
