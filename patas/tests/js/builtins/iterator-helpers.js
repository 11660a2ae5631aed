// Iterator helpers are lazy, and close their sources exactly once.
const show = (...values) => print(JSON.stringify(values));
let closed = 0;
function upTo(end) {
  let value = 0;
  return Iterator.from({ next: () => ({ done: value >= end, value: value++ }), return: () => (closed++, {}) });
}
function pipeline(count) {
  return upTo(Infinity).drop(1).filter(it => it % 2).map((it, index) => it * index).flatMap(it => [it, -1]).take(count).toArray();
}
for (let i = 0; i < 25; i++) pipeline(i % 4);
show(pipeline(5), closed);
show(upTo(4).reduce((a, b) => a + b), upTo(4).find(it => it > 1), upTo(4).every(it => it < 9), upTo(4).some(Boolean), closed);
show([...Iterator.concat([1], upTo(2), [])], closed);
show([...upTo(5).chunks(2)], [...upTo(4).windows(3)], [...upTo(2).windows(3, "allow-partial")], upTo(3).includes(0, 1), closed);
show([...Iterator.zip([upTo(9), ["a"]])], [...Iterator.zipKeyed({ a: upTo(2), b: ["x"] }, { mode: "longest", padding: { b: 0 } })], closed);

const selfish = upTo(1).map(() => selfish.next());
for (const action of [() => selfish.next(), () => upTo(1).take(-1), () => [...Iterator.zip([upTo(2), []], { mode: "strict" })]]) {
  try { action(); } catch (error) { print(error.name, closed); }
}
