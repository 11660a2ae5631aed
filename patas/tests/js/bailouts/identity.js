// bails: Identity in make
function A() { this.name = "a"; }
function B() { this.name = "b"; }
function make(Type) { return new Type(); }
for (var i = 0; i < 40; i++) make(A);
print(make(B).name, make(B) instanceof B, make(A).name);
