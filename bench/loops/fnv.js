// The FNV-1a hash, with its multiplication spelt as shifts, as it was before `Math.imul`.

function fnv1a(text, seed) {
  var hash = seed;
  for (var i = 0; i < text.length; i++) {
    hash ^= text.charCodeAt(i);
    hash = (hash + (hash << 1) + (hash << 4) + (hash << 7) + (hash << 8) + (hash << 24)) | 0;
  }
  return hash;
}

var text = new Array(101).join("Pack my box with five dozen liquor jugs. ");
var hash = 0x811c9dc5 | 0;
for (var round = 0; round < 60000; round++) hash = fnv1a(text, hash);
console.log(hash >>> 0);
