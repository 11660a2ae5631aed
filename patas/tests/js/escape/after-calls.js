// remarks: escape: allocation removed
// bails: Thrown in fill inlined in caught
// bails: Invalidated in fill inlined in replaced
// The exit is taken when a call comes back, with the object half changed by an inlined frame.
function perform(action) { action(); }
function fill(box, actions) { box.before = box.before + 0.5; actions.flatMap(perform); box.after = 2; }
function caught(actions) {
  var box = { before: 1, after: 1 }, list = [box, box];
  try { fill(box, actions); } catch (error) { return error + JSON.stringify(list) + (list[1] === box); }
  return box.before + box.after;
}

function Box() { this.before = 1; this.after = 1; }
Box.prototype.weigh = function () { return this.before + this.after; };
function replaced(actions) { var box = new Box(); fill(box, actions); return box.weigh(); }

var idle = [function () {}];
for (var i = 0; i < 60; i++) caught.apply(null, [idle]), replaced.apply(null, [idle]);
print(caught.apply(null, [idle]), caught.apply(null, [[function () { throw "thrown"; }]]));
print(replaced.apply(null, [idle]), replaced.apply(null, [[function () {
  Box.prototype.weigh = function () { return JSON.stringify(this); };
}]]));
