// stages: cache, lir
// function: at
// passes: fold, gvn, dce
// The stub guards the form and the bounds. In LIR each guard is one instruction.
function at(array, index) {
  return array[index];
}
for (let i = 0; i < 30; i++) at([1, 2, 3], i % 3);
