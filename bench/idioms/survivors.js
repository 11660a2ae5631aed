// Allocation that lives on: each round replaces every entry of a cache, out of order.
function entry(key, version) {
  return { key, version, label: "entry " + key, history: [version, key], owner: { id: key & 255, since: version / 2 } };
}

var idiom = {
  small: 1000,
  large: 500_000,
  items: 3e6,
  prepare(size, { list }) {
    const cache = list(size, (key) => entry(key, 0));
    let version = 0;
    return () => {
      let total = 0;
      version++;
      for (let i = 0; i < size; i++) {
        const key = (i * 7919) % size;
        total += version - cache[key].history[0] + cache[key].owner.id;
        cache[key] = entry(key, version);
      }
      return total;
    };
  },
};
