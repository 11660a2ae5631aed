// stages: mir, mir:unbox, lir, lir:regalloc, asm
// function: add
// passes: unbox, dce
// The feedback says int32, so the sum is one instruction between guards.
function add(a, b) {
  return a + b;
}
for (let i = 0; i < 30; i = i + 1) add(i, 1);
