// remarks: dse: store<shape> is overwritten
// remarks: dse: store_at<inline_slot> changes nothing
// bails: Kind in aroundCheck
// Between two stores to one place, something looks at the first.
function aroundCheck(o, n) {
  o.x = 1;
  var sum = n + 1;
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

// So many functions go through this one call that none is inlined.
function call(f, a, b, c, d) {
  return f(a, b, c, d);
}

var looks = [function (o) { return o.x; }, function (o) { return o.x | 0; }, function (o) { return +o.x; }];
var o = { x: 0, y: 0 }, other = { x: 7, y: 0 }, total = 0, text;
for (var n = 0; n < 60; n++) {
  var either = n & 1 ? o : other;
  total += call(aroundCheck, o, n) + call(aroundCall, o, looks[n % 3]) + call(aroundAlias, o, either);
  call(inOneArm, o, n & 1);
  total += o.x;
  call(restore, o);
  call(restoreAfterAlias, o, either);
  total += o.x;
  call(twice, o);
  total += o.x;
  var made = call(link, "n" + n);
  text = JSON.stringify(call(grow, {}, n, made.self.child.parent.child.list));
}
print(total, call(aroundCheck, o, { valueOf: function () { return o.x; } }));
print(text);
