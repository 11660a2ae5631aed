// stages: baseline
// function: below
// Baseline code handles int32s in line, and records whatever else it meets.
function below(a, b) {
  return a < b;
}
below(1, 2);
