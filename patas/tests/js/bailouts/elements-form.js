// bails: CellKind in first
// bails: Bounds in at
function first(list) { return list[0]; }
function at(list, index) { return list[index]; }
var numbers = [1, 2, 3];
for (var i = 0; i < 40; i++) first(numbers), at(numbers, i % 3);
print(first([0.5]), first(["text"]), first(numbers));
print(at(numbers, 3), at(numbers, -1), at(numbers, 2));
