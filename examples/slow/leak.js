// Each request leaves a listener behind, and the listener holds its session.
class Session {
  constructor(id) {
    this.id = id;
    this.history = new Array(100).fill(id);
  }
}

const bus = { listeners: [] };

function handle(id) {
  const session = new Session(id);
  bus.listeners.push(() => session.id);
  const scratch = Array.from({ length: 200 }, (_, index) => ({ index }));
  return scratch.length;
}

let result = 0;
for (let id = 0; id < 20000; id++) result += handle(id);
print(result);
