// The same program as methods.lox.

function Literal(value) {
  this.value = value;
}
Literal.prototype.evaluate = function (x) {
  return this.value;
};

function Unknown() {}
Unknown.prototype.evaluate = function (x) {
  return x;
};

function Sum(left, right) {
  this.left = left;
  this.right = right;
}
Sum.prototype.evaluate = function (x) {
  return this.left.evaluate(x) + this.right.evaluate(x);
};

function Difference(left, right) {
  this.left = left;
  this.right = right;
}
Difference.prototype.evaluate = function (x) {
  return this.left.evaluate(x) - this.right.evaluate(x);
};

function Clamp(inner, limit) {
  this.inner = inner;
  this.limit = limit;
}
Clamp.prototype.evaluate = function (x) {
  return this.within(this.inner.evaluate(x));
};
Clamp.prototype.within = function (value) {
  if (value > this.limit) return this.limit;
  return value;
};

function build(depth) {
  if (depth === 0) return new Unknown();
  if (depth === 1) return new Literal(3);
  return new Clamp(new Sum(build(depth - 1), new Difference(build(depth - 2), new Literal(depth))), 5000);
}

function run() {
  var tree = build(10);
  var total = 0;
  for (var x = 0; x < 300000; x = x + 1) total = total + tree.evaluate(x - 150000);
  return total;
}

print(run());
