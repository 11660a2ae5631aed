// BigInts that fit a word, as in a hash, and ones that grow, as in a factorial.
const MASK = (1n << 64n) - 1n;

function powerModulo(base, exponent, modulus) {
  let result = 1n;
  for (; exponent > 0n; exponent >>= 1n) {
    if (exponent & 1n) result = (result * base) % modulus;
    base = (base * base) % modulus;
  }
  return result;
}

var idiom = {
  small: 20,
  large: 3000,
  items: 6e5,
  prepare(size) {
    return () => {
      let [hash, factorial] = [0xcbf29ce484222325n, 1n];
      for (let i = 1; i <= size; i++) {
        hash = ((hash ^ BigInt(i & 255)) * 0x100000001b3n) & MASK;
        factorial *= BigInt(i);
      }
      return `${powerModulo(hash, BigInt(size), 2n ** 127n - 1n)} ${(factorial / (hash + 1n)).toString().length}`;
    };
  },
};
