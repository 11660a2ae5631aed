function makeParcel(weight, express, insurance) {
  return { weight: weight, express: express, insurance: insurance };
}

function postage(parcels) {
  let total = 0;
  for (let i = 0; i < parcels.length; i++) {
    const parcel = parcels[i];
    total += parcel.weight * (parcel.express ? 5 : 2);
    // With no branch here, there is none that is first taken after the function is optimised.
    total += parcel.insurance;
  }
  return total;
}
