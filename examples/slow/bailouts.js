// Most fields are numbers, but one in four is not, and finding that out by an exception is dear.
function parse(field) {
  const number = +field;
  if (number !== number) throw field;
  return number;
}

function total(fields) {
  let sum = 0;
  for (const field of fields) {
    try {
      sum += parse(field);
    } catch {
      sum += 1;
    }
  }
  return sum;
}

const fields = Array.from({ length: 1000 }, (_, index) => (index % 4 ? index : NaN));
let result = 0;
for (let round = 0; round < 4000; round++) result += total(fields);
print(result);
