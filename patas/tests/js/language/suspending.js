// Generators and async functions keep their variables across suspensions, in loops, handlers and patterns.
function* nested(rows, scale) {
  let total = 0.5, text = "";
  const seen = [];
  for (let row = 0; row < rows; row++) {
    let fresh;
    for (const column of [1, 2, 3]) {
      seen.push(() => row * column);
      try {
        if (column === 2) continue;
        total += scale * (yield row + column) + (yield total);
      } catch (error) {
        text += error;
        [fresh = yield "default"] = [];
      } finally {
        if (row === 1) text += yield "finally";
      }
      for (let i = 0; i < 3; i++) total += i;
    }
    text += fresh;
  }
  return [total, text, seen.map((f) => f()).join(""), arguments.length, this?.name].join();
}
function drive(generator, throwAt, returnAt) {
  const all = [];
  for (let turn = 0, step = generator.next(); ; turn++) {
    all.push(step.value);
    if (step.done) return all.join(" ");
    step = turn === throwAt ? generator.throw("!") : turn === returnAt ? generator.return("left") : generator.next(turn);
  }
}
function* outer(...rest) { return "outer " + (yield* nested.apply({ name: "me" }, rest)); }
for (let i = 0; i < 30; i++) drive(nested(3, i), i % 4), drive(outer(2, i), -1, i);
print(drive(nested(2, 1)));
print(drive(nested(2, 0.25, "more"), 1));
print(drive(outer(2, 1), 0, 5));
print(drive(outer(2, "x"), 2));

const log = [];
const resource = (name) => ({ async [Symbol.asyncDispose]() { log.push(name); if (name === "b") throw name; } });
async function* ticks(count) {
  try { for (let i = 0; i < count; i++) yield Promise.resolve(i); } finally { log.push("ended"); }
}
async function sum(count, name) {
  let total = 0;
  await using held = resource(name);
  for await (const tick of ticks(count)) { if (tick === 3) break; total += tick * (await 2); }
  return total;
}
(async () => {
  for (let i = 0; i < 30; i++) await sum(i % 5, "warm");
  log.length = 0;
  print(await sum(9, "a"), await sum(2, "b").catch((error) => "threw " + error), log);
})();
