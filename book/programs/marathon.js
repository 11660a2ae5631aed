function drive(laps) {
  let total = 0;
  for (let lap = 0; lap < laps; lap++) total += lap & 7;
  return total;
}

print(drive(100000));
