// A getter or a valueOf changes a shape or a length in the middle of an operation.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
let mischief = null;
const sly = result => ({ valueOf() { mischief?.(); return result; }, toString() { mischief?.(); return String(result); } });
function attempt(action, make, meddle) {
  mischief = null;
  const optimised = warmed(action, () => [make()]), victim = make();
  mischief = () => meddle(victim);
  print(String(optimised(victim)), JSON.stringify(victim));
}
const list = () => [1, 2, 3, 4], point = () => ({ x: 1, y: 2 }), watcher = { get now() { mischief?.(); return 1; } };
for (const meddle of [a => a.length = 0, a => a[1] = 0.5, a => a[2] = "text", a => a.push(...Array(20).fill(0)), a => delete a[3]]) {
  attempt(a => a[1] + sly(1) + a[1] + a[3], list, meddle);
  attempt(a => a[3] = a[0] * sly(2), list, meddle);
  attempt(a => { let sum = 0; for (let i = 0, n = a.length; i < n; i++) sum += watcher.now * a[i]; return sum; }, list, meddle);
  attempt(a => a[sly(2)], list, meddle);
  attempt(a => a.slice(sly(1)), list, meddle);
  attempt(a => a.indexOf(4, sly(0)), list, meddle);
  attempt(a => a.includes(undefined, sly(0)), list, meddle);
  attempt(a => a.fill(7, sly(2)).length, list, meddle);
  attempt(a => a.copyWithin(0, sly(2)).length, list, meddle);
  attempt(a => a.splice(sly(1), 2), list, meddle);
  attempt(a => a.join(sly("-")), list, meddle);
  attempt(a => a.at(sly(-1)), list, meddle);
}
for (const meddle of [o => delete o.x, o => o.y = 0.5, o => Object.freeze(o), o => Object.defineProperty(o, "y", { get: () => 9 }), o => { o.a = o.b = o.c = o.d = o.e = 0; }]) {
  attempt(o => o.y + sly(1) + o.y + o.x, point, meddle);
  attempt(o => o.y += watcher.now, point, meddle);
  attempt(o => o.z = o.x - sly(1), point, meddle);
  attempt(o => { const keys = []; for (const key in o) keys.push(watcher.now + key + o[key]); return keys; }, point, meddle);
}
