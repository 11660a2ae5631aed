function Point(x, y) {
  this.x = x;
  this.y = y;
}

Point.prototype.minus = function minus(other) {
  return new Point(this.x - other.x, this.y - other.y);
};

function distance(route) {
  let total = 0;
  for (let i = 1; i < route.length; i++) {
    const leg = route[i].minus(route[i - 1]);
    total += Math.abs(leg.x) + Math.abs(leg.y);
  }
  return total;
}

const route = [new Point(0, 0), new Point(3, 4), new Point(8, 2), new Point(5, 3)];
for (let trip = 0; trip < 500; trip++) distance(route);
print(distance(route));
