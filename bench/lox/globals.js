// The same program as globals.lox.

var total = 0;
var sign = 1;
var row = 0;
var column = 0;
while (row < 10000) {
  column = 0;
  while (column < 10000) {
    total = total + sign * column;
    sign = -sign;
    column = column + 1;
  }
  row = row + 1;
}
print(total);
