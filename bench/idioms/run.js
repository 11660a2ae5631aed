// Runs the `idiom` that comes before it at `driverSettings.size`, and prints its answer.
// With `driverSettings.repeats`, both sizes go through the same number of items in all, every round must give the same
// answer, and the seconds are printed too. They count warming up, and not the making of the input.
(async function () {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const word = () => Array.from({ length: 3 + below(6) }, () => "etaoinshrdlucmfwyp"[below(18)]).join("");
  const list = (length, make) => Array.from({ length }, (_, index) => make(index));

  const size = idiom[driverSettings.size];
  const rounds = driverSettings.repeats ? Math.ceil(idiom.items / size) : 2;
  const work = idiom.prepare(size, { below, word, list });
  const started = Date.now();
  let first;
  for (let round = 0; round < rounds; round++) {
    const answer = idiom.isAsync ? await work() : work();
    if (answer !== (first ??= answer)) throw new Error(`round ${round} gave ${answer}, and the first ${first}`);
  }
  print(first);
  if (driverSettings.repeats) print(`result ${(Date.now() - started) / 1000}`);
})();
