// The same program as allocation.lox.

function Node(left, right) {
  this.left = left;
  this.right = right;
}
Node.prototype.count = function () {
  if (this.left === null) return 1;
  return 1 + this.left.count() + this.right.count();
};

function grow(depth) {
  if (depth === 0) return new Node(null, null);
  return new Node(grow(depth - 1), grow(depth - 1));
}

function run() {
  var kept = grow(17);
  var total = 0;
  for (var round = 0; round < 5000; round = round + 1) total = total + grow(12).count();
  return total + kept.count();
}

print(run());
