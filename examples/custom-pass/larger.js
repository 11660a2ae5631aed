// Which of two random numbers is the larger is a branch that no processor can predict.
function totalOfLarger(count) {
  let total = 0, state = 1, previous = 0;
  for (let i = 0; i < count; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    total ^= state > previous ? state : previous;
    previous = state;
  }
  return total;
}

print(totalOfLarger(30000000));
