// `for…of` over arrays, their entries, strings, typed arrays and an iterable of the program's own.
class Range {
  constructor(start, end) {
    this.start = start;
    this.end = end;
  }
  [Symbol.iterator]() {
    let next = this.start;
    return { next: () => (next < this.end ? { value: next++, done: false } : { value: undefined, done: true }) };
  }
}

var idiom = {
  small: 20,
  large: 200_000,
  items: 1e7,
  prepare(size, { below, word, list }) {
    const points = list(size, () => ({ x: below(99), y: below(99) }));
    const weights = Float64Array.from(points, ({ x }) => x / 4);
    const text = list(size, word).join(" ").slice(0, size);
    return () => {
      let total = 0;
      for (const point of points) total += point.x * point.y;
      for (const [index, { x }] of points.entries()) total += index & x;
      for (const weight of weights) total += weight;
      for (const letter of text) if (letter === "e") total++;
      for (const index of new Range(0, size)) total += index & 3;
      return total;
    };
  },
};
