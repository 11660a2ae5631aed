// remarks: dse: store<shape> is overwritten
// remarks: dse: store_at<inline_slot> changes nothing
// remarks: dse: folded into its allocation
// Between two stores to one place, something looks at the first.
function aroundCheck(o, n) {
  o.x = 1;
  var sum = n + n;
  if (sum > 0x7fffffff) return o.x;
  o.x = 2;
  return sum;
}
function aroundCall(o, look) {
  o.x = 1;
  var seen = look(o);
  o.x = 2;
  return seen;
}
function aroundAlias(o, other) {
  var before = other.x;
  o.x = 1;
  var seen = other.x;
  o.x = before;
  return seen;
}
function inOneArm(o, again) {
  o.x = 1;
  if (again) o.x = 2;
}

// The place holds the value, unless an alias was written meanwhile.
function restore(o) {
  var saved = o.x;
  o.x = saved;
}
function restoreAfterAlias(o, other) {
  var saved = o.x;
  other.y;
  other.x = 9;
  o.x = saved;
}
function twice(o) {
  o.x = 5;
  o.x = 5;
}

// Only the last shape is stored, and the slots move out of line on the way.
function grow(o, a, b) {
  o.a = a;
  o.b = b;
  o.c = a;
  o.d = b;
  o.e = a;
  o.f = b;
  o.g = a;
  o.h = b;
  o.i = a;
  o.j = b;
  return o;
}

// New cells that refer to themselves and to each other.
function Link(name) {
  this.name = name;
  this.self = this;
  this.child = { parent: this, list: [name, 0.5] };
}
function link(name) {
  return new Link(name);
}

var looks = [function (o) { return o.x; }, function (o) { return o.x | 0; }, function (o) { return +o.x; }];
var o = { x: 0, y: 0 }, other = { x: 7, y: 0 }, total = 0, text;
for (var n = 0; n < 60; n++) {
  total += aroundCheck(o, n) + aroundCall(o, looks[n % 3]) + aroundAlias(o, n & 1 ? o : other);
  inOneArm(o, n & 1);
  total += o.x;
  restore(o);
  restoreAfterAlias(o, n & 1 ? o : other);
  total += o.x;
  twice(o);
  total += o.x;
  var made = link("n" + n);
  text = JSON.stringify(grow({}, n, made.self.child.parent.child.list));
}
print(total, aroundCheck(o, 0x7fffffff));
print(text);
