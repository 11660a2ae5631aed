// One missing reading is marked with null, and so all the others are no longer known to be numbers.
function read(count) {
  const readings = [];
  for (let index = 0; index < count; index++) readings.push(index / 8);
  readings[count >> 1] = null;
  return readings;
}

function energy(readings) {
  let sum = 0;
  for (let index = 0; index < readings.length; index++) sum += readings[index] * readings[index];
  return sum;
}

const readings = read(1000);
let result = 0;
for (let round = 0; round < 50000; round++) result += energy(readings);
print(result);
