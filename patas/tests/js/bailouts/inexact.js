// bails: Inexact in half
// bails: Inexact in modulo
function half(n) { return n / 2; }
function modulo(a, b) { return a % b; }
for (var i = 1; i < 40; i++) half.apply(null, [2 * i]), modulo.apply(null, [i, 3]);
print(half(7), half(8), modulo(1, 0), modulo(5, 3));
