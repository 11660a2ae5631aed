// bails: Inexact in rounded
// Each quotient has been whole so far, so rounding it does nothing. It must not then be truncated instead.
function rounded(numbers) {
  var down = 0, up = 0, nearest = 0;
  for (var i = 0; i < numbers.length; i++) {
    var n = numbers[i];
    down = (down << 4) ^ Math.floor(n / 4);
    up = (up << 4) ^ Math.ceil(n / 2);
    nearest = (nearest << 4) ^ Math.round(n / 8);
  }
  return [down, up, nearest].join();
}

var whole;
for (var n = 0; n < 20; n++) whole = rounded([8, -16, 24]);
print(whole, rounded([7, -3, 13]));
