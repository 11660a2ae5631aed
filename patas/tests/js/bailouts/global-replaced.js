// bails: Invalidated in descend
// Every frame of a recursion relies on a global that the innermost one changes.
var scale = 1;
function change(now) { if (now) scale = 10; }
function descend(depth, now) {
  if (depth === 0) { [now].flatMap(change); return 0; }
  return descend(depth - 1, now) + scale;
}
for (var i = 0; i < 40; i++) descend(5, false);
print(descend(30, false), descend(30, true), descend(30, false));
