// Java's string hash, over and over: each turn waits for the last one's product.

function hashCode(text, seed) {
  var hash = seed;
  for (var i = 0; i < text.length; i++) {
    hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  }
  return hash;
}

var text = new Array(101).join("Pack my box with five dozen liquor jugs. ");
var hash = 0;
for (var round = 0; round < 100000; round++) hash = hashCode(text, hash);
console.log(hash);
