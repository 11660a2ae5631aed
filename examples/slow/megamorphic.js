// Records with the same fields in different orders have different shapes.
function record(index) {
  const fields = ["id", "price", "weight", "stock", "rank", "shelf", "batch", "year", "size", "grade"];
  const made = {};
  for (let step = 0; step < fields.length; step++) made[fields[(index + step) % fields.length]] = step;
  return made;
}

function worth(records) {
  let sum = 0;
  for (let index = 0; index < records.length; index++) {
    sum += records[index].price;
  }
  return sum;
}

const records = Array.from({ length: 1000 }, (_, index) => record(index));
let result = 0;
for (let round = 0; round < 50000; round++) result += worth(records);
print(result);
