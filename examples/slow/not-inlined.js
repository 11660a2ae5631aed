// The hot loop calls a different function on each turn.
const steps = [x => x + 1, x => x ^ 5, x => x - 3, x => x & 1023, x => x << 1];

function run(count) {
  let value = 0;
  for (let turn = 0; turn < count; turn++) {
    const step = steps[turn & 3];
    value = step(value);
  }
  return value;
}

let result = 0;
for (let round = 0; round < 600; round++) result += run(100000);
print(result);
