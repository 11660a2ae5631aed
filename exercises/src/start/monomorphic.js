// The test calls both functions. `express` is a boolean, and the others are small whole numbers.
// The first parcels that it sends are not insured: their `insurance` is 0.

function makeParcel(weight, express, insurance) {
  const parcel = {};
  if (express) parcel.express = true;
  parcel.weight = weight;
  if (insurance > 0) parcel.insurance = insurance;
  return parcel;
}

function postage(parcels) {
  let total = 0;
  for (let i = 0; parcels[i] !== undefined; i++) {
    const parcel = parcels[i];
    total += parcel.weight * (parcel.express ? 5 : 2);
    if (parcel.insurance) total += parcel.insurance;
  }
  return total;
}
