// A hole, or an index past the end, reads through to a prototype that has since gained elements.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
const readers = [
  a => a[1], a => a[5], a => 1 in a, a => a.at(1), a => a.slice().hasOwnProperty(1), a => a.indexOf("inherited"), a => a.includes("inherited"),
  a => a.join(), a => [...a][1], a => { const [, second] = a; return second; }, a => { let last; for (last of a) if (last !== a[0]) break; return last; },
  a => a.map(x => x)[1], a => a.concat()[1], a => (a.pop(), a.pop()), a => (a.shift(), a[0]), a => a.reverse().hasOwnProperty(1),
  a => ((_, second) => second).apply(null, a), a => a[1] + 1,
];
const makers = [() => [1, , 3], () => [0.5, , 2.5], () => ["a", , "c"]];
const optimised = readers.map(read => warmed(read, i => [makers[i % 3]()]));
const report = () => makers.forEach(make => print(optimised.map(read => read(make())).join("|")));
report();
for (const prototype of [Array.prototype, Object.prototype]) {
  prototype[1] = prototype[5] = "inherited";
  report();
  delete prototype[1], delete prototype[5];
}
report();
