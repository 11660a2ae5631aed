function measure(candidate) {
  let total = 0;
  for (let i = 0; i < 5000; i++) total += candidate(i);
  return total;
}

print(measure(function first(blocks) { return blocks & 7; }));
print(measure(function second(blocks) { return blocks & 7; }));
print(measure(function third(blocks) { return blocks & 7; }));
