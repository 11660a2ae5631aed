// bails: Hole in at
function at(list, index) { return list[index]; }
var list = ["a", , "c"];
for (var i = 0; i < 40; i++) at(list, 2 * (i % 2));
print(at(list, 1));
Array.prototype[1] = "inherited";
print(at(list, 1), at(list, 2));
