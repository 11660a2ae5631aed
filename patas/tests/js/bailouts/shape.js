// bails: Shape in x
// bails: Shape in setX
function x(point) { return point.x; }
function setX(point, value) { point.x = value; }
var point = { x: 0, y: 0 };
for (var i = 0; i < 40; i++) setX.apply(null, [point, i]), x.apply(null, [point]);
var other = { y: 1, x: 2 };
print(x(other));
setX(other, 5);
delete point.x;
print(x(other), other.y, x(point));
