// Destructuring, spreading, `for`-`of`, optional chains and tagged templates.
const log = [];
function counter(limit) {
  let n = 0;
  return {
    [Symbol.iterator]() { return this; },
    next: () => ({ done: n === limit, value: n++ }),
    return() { log.push("closed at " + n); return {}; },
  };
}
function take([a, , b = a + 10, ...rest], { x, ["y" + 1]: y = x, ...others } = { x: 5, z: 6 }, ...more) {
  var a;
  return JSON.stringify([a, b, rest, x, y, others, more, arguments.length]);
}
function first(values, wanted) {
  outer: for (const turn of [0, 1]) {
    for (const value of values) {
      if (value === wanted) return value;
      if (value > 5) continue outer;
      if (value < 0) throw value;
    }
  }
}
for (let i = 0; i < 40; i++) take([i, 2, 3, 4]), first([1, 2, 3], i);
print(take([1]), take("abcde", { x: 1, y1: 2, w: 3 }, 8, 9), take(counter(4)), take.length);
print(first(counter(9), 2), first(counter(9), -1), log.splice(0));
let a, b;
[a, b] = counter(5);
[a, b] = [b, a];
print(a, b, log.splice(0), Math.max(...counter(4), -1, ...[2]), [..."ab", , ...[1, , 2]].length);

// Arrays are walked by index only while nobody could tell.
const iterators = Object.getPrototypeOf([].values());
const growing = [1];
for (const n of growing) if (n < 4) growing.push(n + 1);
iterators.return = function () { log.push("left " + this.next().value); return {}; };
print(growing, first([1, 2, 3], 2), log.splice(0));
delete iterators.return;
const { next } = iterators;
iterators.next = () => ({ done: true });
const ended = first([1, 2, 3], 2);
iterators.next = next;
print(ended, first([1, 2, 3], 2));

const deep = (o) => [o?.a.b, o?.f?.(1), (o?.f)?.(2), delete o?.gone].join();
for (let i = 0; i < 40; i++) deep({ a: { b: i }, f(n) { return n + this.a.b; } });
print(deep(null), deep({ a: { b: 1 }, f(n) { return n + this.a.b; } }), deep({ a: 0 }));

const seen = new Set();
const tag = (strings, ...values) => (seen.add(strings), [strings, strings.raw, values].join("|"));
const tagged = (n) => tag`a${n}\u{b\n${n + 1}`;
for (let i = 0; i < 40; i++) tagged(i);
print(tagged(1), seen.size, Object.isFrozen([...seen][0]));
