// Writes records as JSON, and reads them back.
var idiom = {
  small: 5,
  large: 30_000,
  items: 5e5,
  prepare(size, { below, word, list }) {
    const users = list(size, (id) => ({
      id,
      name: `${word()} ${word()}`,
      isActive: below(2) === 0,
      balance: below(1e6) / 100,
      address: { street: `${below(99)} "${word()}" road`, floor: below(3) ? below(9) : null },
      tags: list(below(4), word),
    }));
    return () => {
      const text = JSON.stringify({ page: 1, users });
      return text.length + JSON.parse(text).users[size - 1].balance;
    };
  },
};
