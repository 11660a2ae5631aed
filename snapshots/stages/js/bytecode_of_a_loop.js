// stages: bytecode
// function: triangle
// Variables are registers, and the loop has a header at which it can be replaced on the stack.
function triangle(n) {
  let sum = 0;
  for (let i = 1; i <= n; i = i + 1) sum = sum + i;
  return sum;
}
triangle(3);
