// remarks: egg: rotate
// remarks: egg: floor_is_shift
// remarks: egg: floor_is_division
// remarks: egg: truncation_is_division
// remarks: egg: divisible
// remarks: egg: indivisible
// remarks: egg: add_multiples
// remarks: egg: low_bits_are
// bails: Overflow in midpoints
var edges = [0, 1, -1, 2, -2, 7, -7, 9, -10, 12, -12, 60, 2147483640, -2147483640, 2147483647, -2147483648];

function murmur(words) {
  var hash = 0;
  for (var i = 0; i < words.length; i++) {
    hash ^= Math.imul(words[i], 0xcc9e2d51);
    hash = (hash << 13) | (hash >>> 19);
    hash = (Math.imul(hash, 5) + 0xe6546b64) | 0;
  }
  return hash;
}

function hashes(words) {
  var java = 0, fnv = 1;
  for (var i = 0; i < words.length; i++) {
    var word = words[i];
    java = (Math.imul(java, 31) + word) | 0;
    fnv ^= word;
    fnv = (fnv + (fnv << 1) + (fnv << 4) + (fnv << 7) + (fnv << 8) + (fnv << 24)) | 0;
  }
  return [java, fnv].join();
}

function quotients(numbers) {
  var out = [];
  for (var i = 0; i < numbers.length; i++) {
    var n = numbers[i];
    out.push(Math.floor(n / 4), Math.floor(n / 10), (n / 8) | 0);
  }
  return out.join();
}

function divisors(numbers) {
  var text = "";
  for (var i = 0; i < numbers.length; i++) {
    var n = numbers[i];
    text += (n % 12 === 0 ? "d" : "-") + (n % 7 ? "-" : "s") + (n % 2 === 1 ? "o" : "-") + " ";
  }
  return text.trim();
}

// The halving becomes a shift, and the sum must still not wrap.
function midpoints(numbers, other) {
  var out = [];
  for (var i = 0; i < numbers.length; i++) out.push(Math.floor((numbers[i] + other) / 2));
  return out.join();
}

var lines;
for (var n = 0; n < 20; n++) {
  lines = [murmur(edges), hashes(edges), quotients(edges), divisors(edges), midpoints(edges, 0)];
}
print(lines.join("\n"));
print(midpoints(edges, 100));
