// ANCHOR: subject
function crowFlies(x, y) {
  return Math.sqrt(x * x + y * y);
}
// ANCHOR_END: subject

// ANCHOR: unused
function unused(count) {
  for (let i = 0; i < count; i++) crowFlies(i + 0.5, 4.5);
}
// ANCHOR_END: unused

// ANCHOR: constant
function constant(count) {
  let total = 0;
  for (let i = 0; i < count; i++) total += crowFlies(1.5, 2);
  return total;
}
// ANCHOR_END: constant

// ANCHOR: invariant
function invariant(count, x, y) {
  let total = 0;
  for (let i = 0; i < count; i++) total += crowFlies(x, y);
  return total;
}
// ANCHOR_END: invariant

// ANCHOR: varied
function varied(inputs) {
  let total = 0;
  for (let i = 1; i < inputs.length; i++) total += crowFlies(inputs[i - 1], inputs[i]);
  return total;
}
// ANCHOR_END: varied

for (let round = 0; round < 20; round++) {
  unused(10);
  constant(10);
  invariant(10, 1.5, 2.5);
  varied([0.5, 1.5, 2.5, 3.5]);
}
