// bails: Overflow in Box inlined in area
// bails: Kind in count inlined in counted
// bails: Overflow in get total inlined in read
function Box(side) { this.side = side; this.area = side * side; this.done = true; }
function area(side) { var label = "area "; var box = new Box(side); return label + box.area + " " + box.done; }
function count(first) { var next = first + 1; return next + ":" + arguments.length + arguments[2]; }
function counted(first) { return count(first, "b", "c"); }
var account = Object.create({ get total() { return this.saved + this.saved; } });
account.saved = 1;
function read(holder, extra) { return extra + holder.total; }
for (var i = 0; i < 60; i++) area.apply(null, [i]), counted.apply(null, [i]), read.apply(null, [account, "="]);
account.saved = 2000000000;
print(area.apply(null, [100000]), counted.apply(null, ["a"]), read.apply(null, [account, "="]));
