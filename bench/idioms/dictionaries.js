// Plain objects as tables: computed keys, `in`, `delete`, `for…in` and `Object.entries`.
var idiom = {
  small: 20,
  large: 50_000,
  items: 1.5e6,
  prepare(size, { below, word, list }) {
    const vocabulary = list(size >> 1, word);
    const words = list(size, () => vocabulary[below(vocabulary.length)]);
    return () => {
      const counts = {};
      const byLength = Object.create(null);
      for (const word of words) {
        counts[word] = (counts[word] || 0) + 1;
        (byLength["length " + word.length] ??= []).push(word);
      }
      let total = 0;
      for (const word in counts) if (Object.hasOwn(counts, word)) total += counts[word] * word.length;
      for (let i = 0; i < size; i += 4) if (words[i] in counts) delete counts[words[i]];
      for (const [key, group] of Object.entries(byLength)) total += key.length * group.length;
      return total + Object.keys(counts).length;
    };
  },
};
