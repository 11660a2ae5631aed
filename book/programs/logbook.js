const logbook = { last: null };

function record(logbook, x, y) {
  logbook.last = { x, y };
}

for (let trip = 0; trip < 100000; trip++) record(logbook, trip, 1);
print(logbook.last.x);
