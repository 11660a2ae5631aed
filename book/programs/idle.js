function charge(tariff, minutes) {
  let total = 0;
  for (let i = 0; i < minutes; i++) total += tariff.rate;
  return total;
}

const tariff = { rate: 2 };
for (let trip = 0; trip < 500; trip++) charge(tariff, 5);
charge({}, 0);
for (let trip = 0; trip < 2000; trip++) charge(tariff, 5);
