// bails: Identity in field
// bails: Callee in make
function field(object, name) { return object[name]; }
function A() { this.name = "a"; }
function B() { this.name = "b"; }
function make(Type) { return new Type(); }
var pair = { left: 1, right: 2 };
for (var i = 0; i < 40; i++) field.apply(null, [pair, "left"]), make.apply(null, [A]);
print(field(pair, "right"), field(pair, "left"));
print(make(B).name, make(B) instanceof B, make(A).name);
