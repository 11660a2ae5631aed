// Sorts numbers, strings and records.
var idiom = {
  small: 20,
  large: 100_000,
  items: 5e5,
  prepare(size, { below, word, list }) {
    const people = list(size, () => ({ name: word(), age: below(90), score: below(1e6) / 8 }));
    const [names, scores] = [people.map((it) => it.name), people.map((it) => it.score)];
    const byAgeThenName = (a, b) => a.age - b.age || (a.name < b.name ? -1 : a.name > b.name ? 1 : 0);
    return () => {
      const middle = size >> 1;
      const median = [...scores].sort((a, b) => a - b)[middle];
      return `${median} ${names.slice().sort()[middle]} ${people.slice().sort(byAgeThenName)[middle].name}`;
    };
  },
};
