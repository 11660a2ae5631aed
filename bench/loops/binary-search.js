// Binary search, with the midpoint written the usual way: each turn waits for a quotient of doubles.

function lowerBound(sorted, wanted) {
  var low = 0, high = sorted.length;
  while (low < high) {
    var middle = Math.floor((low + high) / 2);
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

var squares = [];
for (var i = 0; i < 4000; i++) squares.push(i * i);
var total = 0;
for (var n = 0; n < 10000000; n++) total = (total + lowerBound(squares, n)) | 0;
console.log(total);
