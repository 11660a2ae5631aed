// Map and Set, with strings, numbers and objects as keys.
var idiom = {
  small: 20,
  large: 100_000,
  items: 2e6,
  prepare(size, { below, word, list }) {
    const vocabulary = list(size >> 1, word);
    const visits = list(size, () => ({ page: vocabulary[below(vocabulary.length)], user: below(size) }));
    return () => {
      const counts = new Map();
      const users = new Set();
      const order = new Map();
      for (const visit of visits) {
        counts.set(visit.page, (counts.get(visit.page) ?? 0) + 1);
        if (users.has(visit.user)) users.delete(visit.user);
        else users.add(visit.user);
        order.set(visit, order.size);
      }
      let total = users.size;
      for (const [page, count] of counts) total += page.length * count;
      users.forEach((user) => (total += order.get(visits[user])));
      return total;
    };
  },
};
