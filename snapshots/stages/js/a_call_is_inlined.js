// stages: mir:dce
// function: hypotenuse
// passes: inline, fold, params, straighten, dce
// The callee is a constant global. An exit inside it rebuilds both frames.
function square(x) {
  return x * x;
}
function hypotenuse(a, b) {
  return square(a) + square(b);
}
for (let i = 0; i < 30; i = i + 1) hypotenuse(i + 0.5, 1.5);
