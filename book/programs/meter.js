function meter(blocks) {
  let fare = 3;
  for (let i = 0; i < blocks; i++) fare += 2;
  return fare;
}

for (let trip = 0; trip < 20; trip++) meter(5);
