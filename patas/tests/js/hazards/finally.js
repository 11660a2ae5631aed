// A finally block meets return, break, continue and yield, and bails out on the way.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
const actions = [
  x => { try { return x + 1; } finally { x = 0; } },
  x => { try { return x; } finally { if (x * x > 1e6) return "overridden"; } },
  x => { for (let i = 0; ; i++) try { if (i == 2) break; continue; } finally { x += x; } return x; },
  x => { for (let i = 0; i < 3; i++) try { return i; } finally { if (x + 1 > 1e6) continue; } return "fell through"; },
  x => { out: try { try { throw x; } finally { if (x + x > 1e6) break out; } } catch (error) { return error; } return "swallowed"; },
  x => { const log = []; try { try { return log; } finally { log.push(x + 1); } } finally { log.push(x * 2); } },
  x => { const log = []; for (const item of { [Symbol.iterator]: () => ({ next: () => ({}), return: () => ({ n: log.push(x + 1) }) }) }) try { return log; } finally { log.push(x); } },
];
for (const last of [2147483647, 0.5, "s"]) print(actions.map(action => warmed(action, i => [i])(last)).join("|"));

function* guarded(x) {
  try {
    try { x += yield x; } finally { x += yield x + 1; }
  } finally {
    if (x > 1e6) return "late " + x;
    yield x * 2;
  }
}
const drive = (method, x) => {
  const generator = guarded(x), seen = [generator.next()];
  try { seen.push(generator[method](x), generator.next(x), generator.next(), generator.next()); } catch (error) { seen.push({ value: "threw " + error }); }
  return seen.map(({ value, done }) => value + (done ? "." : "")).join();
};
for (const method of ["next", "return", "throw"]) print(warmed(drive, i => [method, i])(method, 2147483647), drive(method, 3));
