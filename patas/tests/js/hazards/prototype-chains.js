// Something changes in the middle of a chain that optimised code has looked through.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
const changes = [
  middle => middle.value = "shadow", middle => middle.method = () => "shadow", middle => middle.missing = "found",
  middle => Object.defineProperty(middle, "value", { get() { return "getter"; } }),
  middle => Object.defineProperty(middle, "added", { set(value) { this.trapped = value; } }),
  middle => Object.defineProperty(middle, "added", { value: "fixed" }),
  middle => Object.setPrototypeOf(middle, { value: "other", method: () => "other" }),
  middle => Object.setPrototypeOf(middle, new Proxy({}, { get: (_, key) => key == "method" ? () => "proxy" : key, has: () => true })),
  middle => delete Object.getPrototypeOf(middle).value, middle => middle[0] = "element",
];
for (const change of changes) for (const isDuringCall of [false, true]) {
  function Top() {}
  Object.assign(Top.prototype, { value: "top", method: () => "top" });
  const middle = Object.create(Top.prototype), bottom = Object.create(middle);
  const look = Function("Top", "o", "between", `
    const before = o.value;
    between();
    o.added = 1;
    return [before, o.value, o.method(), o.missing, "missing" in o, o[0], o instanceof Top, o.added, o.trapped].join();`);
  let isArmed = false;
  const between = () => isArmed && change(middle), optimised = warmed(look, () => [Top, Object.create(bottom), between]);
  if (!(isArmed = isDuringCall)) change(middle);
  print(optimised(Top, Object.create(bottom), between));
}
