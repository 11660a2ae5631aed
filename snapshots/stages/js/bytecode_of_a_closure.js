// stages: bytecode
// function: counter
// A variable that a closure shares lives in an environment.
function counter() {
  let count = 0;
  function next() {
    count = count + 1;
    return count;
  }
  return next;
}
counter()();
