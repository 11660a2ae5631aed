// A buffer is detached, shrunk or grown during a call.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
let mischief = null;
const between = () => void mischief?.(), sly = result => ({ valueOf: () => (between(), result) });
const actions = [
  a => [a[3], between(), a[3], a.length], a => (a[3] = sly(9), a[3]), a => { let sum = 0; for (let i = 0; i < a.length; i++) sum += a[i], between(); return sum; },
  a => { let sum = 0; for (let i = 0, n = a.length; i < n; i++) between(), sum += a[i]; return sum; },
  a => { const seen = []; for (const x of a) between(), seen.push(x); return seen; }, a => a.fill(sly(7)), a => a.copyWithin(0, sly(2)),
  a => a.slice(sly(1)), a => a.indexOf(4, sly(0)), a => a.includes(undefined, sly(0)), a => a.join({ toString: () => (between(), "-") }),
  a => a.map(x => (between(), x)), a => (a.set([sly(8), 9], 2), a[3]), a => a.at(sly(3)), a => Atomics.add(a, sly(1), 1),
  a => { const view = new DataView(a.buffer); view.setInt32(12, sly(5)); return view.getInt32(12); },
];
const cases = [
  [{}, undefined, buffer => buffer.detached || buffer.transfer()],
  [{ maxByteLength: 64 }, undefined, buffer => buffer.resize(8)],
  [{ maxByteLength: 64 }, 4, buffer => buffer.resize(8)],
  [{ maxByteLength: 64 }, undefined, buffer => buffer.resize(24)],
];
for (const [options, length, meddle] of cases) {
  const make = () => Object.assign(new Int32Array(new ArrayBuffer(16, options), 0, length), [1, 2, 3, 4]);
  print(actions.map(action => {
    mischief = null;
    const optimised = warmed(action, () => [make()]), array = make();
    mischief = () => meddle(array.buffer);
    try { return [].concat(...[optimised(array)].map(it => it?.length ? Array.from(it) : [it])).join(); } catch (error) { return error.name; }
  }).join("|"));
}
