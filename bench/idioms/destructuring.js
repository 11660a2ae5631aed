// Destructuring, defaults, rest and spread, as in code that never changes an object.
function divide(left, right) {
  return [Math.floor(left / right), left % right];
}

function moved({ position: { x, y }, ...rest }, { dx = 1, dy = 1 } = {}) {
  return { ...rest, position: { x: x + dx, y: y + dy } };
}

function sum(first, ...others) {
  for (let i = 0; i < others.length; i++) first += others[i];
  return first;
}

var idiom = {
  small: 20,
  large: 50_000,
  items: 1.5e6,
  prepare(size, { below, word, list }) {
    const sprites = list(size, (id) => ({
      id,
      name: word(),
      position: { x: below(999), y: below(999) },
      trail: list(1 + below(4), () => below(99)),
    }));
    return () => {
      let total = 0;
      for (let i = 0; i < size; i++) {
        const next = { ...moved(sprites[i], i % 2 ? { dx: 3 } : undefined), id: i };
        let { x, y } = next.position;
        if (x < y) [x, y] = [y, x];
        const [quotient, remainder] = divide(x, y + 1);
        const [head, ...tail] = [...next.trail, quotient];
        total += sum(head, ...tail) + remainder + Math.max(...next.trail);
      }
      return total;
    };
  },
};
