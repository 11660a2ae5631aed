// stages: asm
// function: sum
// target: armv7-unknown-linux-gnueabihf
// The sum and the index are unboxed, and only the low half of each element is loaded.
function sum(numbers) {
  let total = 0;
  for (let i = 0; i < numbers.length; i++) total += numbers[i];
  return total;
}
for (let i = 0; i < 30; i++) sum([1, 2, 3]);
