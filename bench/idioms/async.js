// Async functions, chains of `then`, `Promise.all` and an async generator.
async function lookUp(table, index) {
  return table[index];
}

async function priced(table, index) {
  const base = await lookUp(table, index);
  const tax = await new Promise((resolve) => resolve(base >> 3));
  return base + tax;
}

async function* pages(table) {
  for (let start = 0; start < table.length; start += 4) yield await lookUp(table, start);
}

var idiom = {
  small: 20,
  large: 20_000,
  items: 6e5,
  isAsync: true,
  prepare(size, { below, list }) {
    const table = list(size, () => below(999));
    return async () => {
      let total = 0;
      for (let i = 0; i < size; i++) total += await priced(table, i);
      const doubled = await Promise.all(table.map((_, i) => lookUp(table, i).then((price) => price * 2)));
      for await (const price of pages(doubled)) total += price;
      return total;
    };
  },
};
