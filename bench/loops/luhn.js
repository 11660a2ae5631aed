// Counts the numbers that pass Luhn's check: digits by `% 10` and `Math.floor(n / 10)`.

function isValid(number) {
  var sum = 0;
  for (var place = 0; number > 0; place++) {
    var digit = number % 10;
    if (place % 2 === 1) digit = digit < 5 ? digit * 2 : digit * 2 - 9;
    sum += digit;
    number = Math.floor(number / 10);
  }
  return sum % 10 === 0;
}

var valid = 0;
for (var n = 100000000; n < 120000000; n++) {
  if (isValid(n)) valid++;
}
console.log(valid);
