Point.prototype.minus = function (other) {
  return new Point(other.x - this.x, other.y - this.y);
};
print(distance(route));
