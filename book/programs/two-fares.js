function fare(trip) {
  return trip.price;
}

const byDay = { price: 7 };
const byNight = { surcharge: 3, price: 5 };
for (let i = 0; i < 200; i++) fare(i % 2 ? byDay : byNight);
