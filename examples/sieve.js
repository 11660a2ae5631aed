// Counts primes. Run it with --trace-opt to watch `countPrimes` move up through the tiers.
function countPrimes(limit) {
  const composite = new Array(limit);
  let count = 0;
  for (let n = 2; n < limit; n++) {
    if (composite[n]) continue;
    count++;
    for (let multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = true;
  }
  return count;
}

for (let limit = 100; limit <= 1000000; limit *= 10) print(countPrimes(limit), "primes below", limit);
