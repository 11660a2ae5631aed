// bails: Interrupt in descend
var depth = 0, unwound = 0;
function descend() { depth++; try { return descend() + 1; } finally { unwound++; } }
for (var round = 0; round < 2; round++) {
  depth = unwound = 0;
  try { descend(); } catch (error) { print(error instanceof RangeError, depth > 1000, depth === unwound); }
}
