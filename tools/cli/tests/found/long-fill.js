// An old array is filled with one young object, which only its cards keep alive.
const list = [];
for (let i = 0; i < 50000; i++) list.push(null);
gc();
function fill(round) { list.fill({ round }); }
function churn() { const junk = []; for (let i = 0; i < 50000; i++) junk.push({ round: -1 }); minorGc(); }
for (let round = 0; round < 4; round++) {
  fill(round);
  churn();
  churn();
  print(list[0] === list[49999], list[49999].round);
}

// flags: --main-thread --without-pass inline
