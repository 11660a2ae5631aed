// stages: mir, mir:fold, lir, lir:regalloc, asm
// function: add
// passes: fold, dce
// The feedback says int32, so the sum is one instruction between guards.
function add(a, b) {
  return a + b;
}
for (let i = 0; i < 30; i = i + 1) add(i, 1);
