// stages: baseline
// function: below
// target: aarch64-unknown-linux-gnu
// Neighbouring slots of the frame are written in pairs.
function below(a, b) {
  return a < b;
}
below(1, 2);
