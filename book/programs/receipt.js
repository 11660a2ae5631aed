function checksum(fares) {
  let hash = 0;
  for (let i = 0; i < fares.length; i++) hash = (hash * 31 + fares[i]) | 0;
  return hash;
}

const fares = [7, 7, 4, 12, 9, 30, 5, 18];
for (let day = 0; day < 500; day++) checksum(fares);
print(checksum(fares));
