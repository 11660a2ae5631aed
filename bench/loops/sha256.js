// The SHA-256 of 64 MiB of zeros: rotations, bitwise choices and long sums.

function primes(count) {
  var found = [];
  for (var n = 2; found.length < count; n++) {
    if (found.every(function (prime) { return n % prime !== 0; })) found.push(n);
  }
  return found;
}

function fractionBits(x) {
  return ((x - Math.floor(x)) * 0x100000000) | 0;
}

var K = primes(64).map(function (prime) { return fractionBits(Math.pow(prime, 1 / 3)); });

function rotateRight(x, count) {
  return (x >>> count) | (x << (32 - count));
}

// `w` starts with the 16 words of one block.
function compress(state, w) {
  for (var t = 16; t < 64; t++) {
    var x = w[t - 15], y = w[t - 2];
    var s0 = rotateRight(x, 7) ^ rotateRight(x, 18) ^ (x >>> 3);
    var s1 = rotateRight(y, 17) ^ rotateRight(y, 19) ^ (y >>> 10);
    w[t] = (w[t - 16] + s0 + w[t - 7] + s1) | 0;
  }
  var a = state[0], b = state[1], c = state[2], d = state[3];
  var e = state[4], f = state[5], g = state[6], h = state[7];
  for (t = 0; t < 64; t++) {
    var input = (K[t] + w[t]) | 0;
    var sum1 = rotateRight(e, 6) ^ rotateRight(e, 11) ^ rotateRight(e, 25);
    var sum0 = rotateRight(a, 2) ^ rotateRight(a, 13) ^ rotateRight(a, 22);
    var t1 = (h + sum1 + ((e & f) ^ (~e & g)) + input) | 0;
    var t2 = (sum0 + ((a & b) ^ (a & c) ^ (b & c))) | 0;
    h = g; g = f; f = e; e = (d + t1) | 0;
    d = c; c = b; b = a; a = (t1 + t2) | 0;
  }
  [a, b, c, d, e, f, g, h].forEach(function (word, i) { state[i] = (state[i] + word) | 0; });
}

function hashOfZeros(blocks) {
  var state = primes(8).map(function (prime) { return fractionBits(Math.sqrt(prime)); });
  var w = [];
  while (w.length < 64) w.push(0);
  for (var i = 0; i < blocks; i++) compress(state, w);
  w[0] = 1 << 31;
  w[15] = blocks * 512;
  compress(state, w);
  return state.map(function (word) { return ((word >>> 0) + 0x100000000).toString(16).slice(1); }).join("");
}

console.log(hashOfZeros(1 << 20));
