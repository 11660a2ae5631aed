// Allocates `driverSettings.bytes` of short-lived objects, and prints the seconds that it took.
// Each object waits in a global ring and is read back later, so no optimiser can remove it.

var RING_LENGTH = 1024;
// Three objects, each a header and four fields of 8 bytes. An engine may well use more.
var BYTES_PER_ITERATION = 3 * 5 * 8;

function Link(serial, next) {
  this.serial = serial;
  this.next = next;
  this.previous = null;
  this.payload = null;
}

// Two objects that point at each other, and one that hangs off them.
function makeCycle(serial) {
  var first = new Link(serial, null);
  var second = new Link(serial + 1, first);
  first.next = first.previous = second;
  second.previous = first;
  second.payload = { serial: serial, low: serial & 0xff, high: serial >> 8, isOdd: (serial & 1) === 1 };
  return first;
}

var ring = [];
for (var slot = 0; slot < RING_LENGTH; slot++) ring.push(makeCycle(slot));

function churn(count) {
  for (var serial = RING_LENGTH; serial < RING_LENGTH + count; serial++) {
    var old = ring[serial % RING_LENGTH];
    if (old.next.next !== old || old.next.payload.serial !== serial - RING_LENGTH) {
      throw new Error("cycle " + (serial - RING_LENGTH) + " is damaged");
    }
    ring[serial % RING_LENGTH] = makeCycle(serial);
  }
}

var start = Date.now();
churn(Math.ceil(driverSettings.bytes / BYTES_PER_ITERATION));
print("result " + (Date.now() - start) / 1000);
