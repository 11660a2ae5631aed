// stages: asm
// function: sum
// target: aarch64-unknown-linux-gnu
// Tags are tested with immediates, and an element is read at a scaled index.
function sum(numbers) {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i];
  return total;
}
for (let i = 0; i < 30; i++) sum([1, 2, i]);
