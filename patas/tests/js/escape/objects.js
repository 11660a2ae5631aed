// remarks: escape: allocation removed
// bails: Overflow in fields
// bails: Overflow in Half inlined in halfMade
// bails: Overflow in grown
// bails: Unreached in shapes
// Each function makes objects that only a bailout ever needs.
function Point(x, y) { this.x = x; this.y = y; }
function fields(n) {
  var point = new Point(n, 0.5);
  point.y = point.y + n;
  point.x = "x" + n;
  var twice = n + n;
  return point.x.length + point.y + twice;
}

// The object has only its first property when the sum overflows.
function Half(n) { this.first = n; this.second = n + n; this.third = true; }
function halfMade(n) { var half = new Half(n); return n > 100 ? JSON.stringify(half) : half.second; }

// These properties go in a slots cell.
function grown(n) {
  var object = { a: 1 };
  object.b = n;
  object.c = null;
  var twice = n + n;
  object.d = twice;
  return n > 100 ? JSON.stringify(object) : object.d;
}

function shapes(n, show) {
  var object = {};
  if (n & 1) object.odd = n; else object.even = n;
  if (show) return JSON.stringify(object);
  return n;
}

for (var i = 0; i < 60; i++) fields.apply(null, [i]), halfMade.apply(null, [i]), grown.apply(null, [i]), shapes.apply(null, [i, false]);
print(fields.apply(null, [2e9 | 0]), halfMade.apply(null, [2e9 | 0]), grown.apply(null, [2e9 | 0]), shapes.apply(null, [7, true]));
