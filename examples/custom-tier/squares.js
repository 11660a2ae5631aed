// The last square makes the sum too large for an int32.
function sum(n) {
  var total = 0;
  for (var i = 0; i < n; i++) total = total + i * i;
  return total;
}

print(sum(1862));
