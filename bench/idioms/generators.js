// Lazy pipelines and a walk of a tree, by generators.
function* naturals() {
  for (let n = 0; ; n++) yield n;
}

function* mapped(source, change) {
  for (const item of source) yield change(item);
}

function* taken(source, count) {
  for (const item of source) {
    if (count-- === 0) return;
    yield item;
  }
}

function* inOrder(tree) {
  if (tree.left) yield* inOrder(tree.left);
  yield tree.value;
  if (tree.right) yield* inOrder(tree.right);
}

function balanced(start, end) {
  if (start >= end) return null;
  const value = (start + end) >> 1;
  return { value, left: balanced(start, value), right: balanced(value + 1, end) };
}

var idiom = {
  small: 20,
  large: 50_000,
  items: 1.5e6,
  prepare(size) {
    const tree = balanced(0, size);
    return () => {
      let total = 0;
      for (const square of taken(mapped(naturals(), (n) => (n * n) % 1000), size)) total += square;
      for (const value of inOrder(tree)) total += value;
      return total;
    };
  },
};
