// ANCHOR: shapes
function eastOfAlike(stop) { return stop.x; }
function eastOfMixed(stop) { return stop.x; }

const alike = [{ x: 1, y: 2, name: null }, { x: 3, y: 4, name: null }, { x: 5, y: 6, name: "depot" }];
const mixed = [{ x: 1, y: 2 }, { y: 4, x: 3 }, { x: 5, y: 6, name: "depot" }];
// ANCHOR_END: shapes

// ANCHOR: numbers
function meterInCents(blocks) { return 250 + blocks * 40; }
function meterInEuros(blocks) { return 2.5 + blocks * 0.4; }
function meterFromForm(blocks) { return 250 + blocks * 40; }
// ANCHOR_END: numbers

// ANCHOR: arrays
function firstOfClean(fares) { return fares[0] + 1; }
function firstOfSoiled(fares) { return fares[0] + 1; }

const clean = [3, 4];
const soiled = [null, null];
soiled[0] = 3;
soiled[1] = 4;
// ANCHOR_END: arrays

// ANCHOR: temporaries
let lastLeg;

function blocksLocal(x, y) {
  const leg = { x, y };
  return leg.x + leg.y;
}

function blocksLogged(x, y) {
  const leg = { x, y };
  lastLeg = leg;
  return leg.x + leg.y;
}
// ANCHOR_END: temporaries

// ANCHOR: constants
const fixedRate = 40;
let surgeRate = 40;

function priceFixed(blocks) { return blocks * fixedRate; }
function priceSurge(blocks) { return blocks * surgeRate; }
// ANCHOR_END: constants

for (let trip = 0; trip < 60; trip++) {
  eastOfAlike(alike[trip % 3]);
  eastOfMixed(mixed[trip % 3]);
  meterInCents(trip);
  meterInEuros(trip);
  meterFromForm(String(trip));
  firstOfClean(clean);
  firstOfSoiled(soiled);
  blocksLocal(trip, 1);
  blocksLogged(trip, 1);
  surgeRate = 40 + trip;
  priceFixed(trip);
  priceSurge(trip);
}
