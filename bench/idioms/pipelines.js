// Chains of array methods with callbacks.
var idiom = {
  small: 20,
  large: 100_000,
  items: 6e6,
  prepare(size, { below, list }) {
    const orders = list(size, (id) => ({
      id,
      isPaid: below(4) > 0,
      price: below(10000) / 4,
      counts: list(below(3), () => 1 + below(9)),
    }));
    return () => {
      const paid = orders.filter((order) => order.isPaid);
      let total = paid.map((order) => order.price * 1.25).reduce((sum, price) => sum + price, 0);
      paid.slice(0, size >> 2).flatMap((order) => order.counts).forEach((count) => (total += count));
      const ids = orders.map(({ id }) => id);
      if (ids.every((id) => id >= 0) && !orders.some((order) => order.price < 0)) total++;
      return total + orders.findIndex((order) => order.id === size - 2) + ids.concat(-1).indexOf(-1);
    };
  },
};
