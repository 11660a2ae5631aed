// A generated function, too large for the optimiser, has the hot loop in it.
const cases = Array.from({ length: 8000 }, (_, code) => `if (code === ${code}) { start = start * 3 + ${code}; }`);
const checksum = eval(`(function checksum(code, start) {
  if (code >= 0) { ${cases.join(" ")} }
  for (let turn = 0; turn < 100000; turn++) start = (start * 31 + turn) & 0xffff;
  return start;
})`);

let result = 0;
for (let round = 0; round < 600; round++) result += checksum(-1, round);
print(result);
