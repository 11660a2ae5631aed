var rate = 2;

function setRate(newRate) {
  rate = newRate;
}

function fare(blocks, news) {
  news.flatMap(setRate);
  return blocks * rate;
}

for (let trip = 0; trip < 600; trip++) fare(10, []) + fare(4, []);
print(fare(10, [3]));
