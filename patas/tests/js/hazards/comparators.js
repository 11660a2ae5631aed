// A comparator changes the array that is being sorted. Sorting works on a copy, and writes it all back.
function warmed(action, makeInputs) { for (let i = 0; i < 40; i++) action.apply(null, makeInputs(i)); return (...inputs) => action.apply(null, inputs); }
const changes = [
  a => a.length = 0, a => a.length = 2, a => a.push(100, 200), a => a[0] = "text", a => a[1] = 0.5, a => delete a[2], a => a.reverse(),
  a => a.sort(), a => Object.freeze(a), a => a[50] = 1, () => { throw new RangeError(); },
];
function sortWith(method, array, change) {
  let isFirst = true;
  const result = array[method]((a, b) => {
    if (isFirst) isFirst = false, change(array);
    return a - b;
  });
  return result.slice(0, 8).join() + " of " + result.length;
}
for (const method of ["sort", "toSorted"]) for (const make of [() => [5, 3, 9, 1, 7], () => [2.5, , 0.5, undefined, 1.5]]) {
  const optimised = warmed(sortWith, () => [method, make(), () => {}]);
  print(changes.map(change => { try { return optimised(method, make(), change); } catch (error) { return error.name; } }).join("|"));
}
for (const change of [a => a.buffer.resize(8), a => a.buffer.resize(32), a => a.fill(0)]) {
  print(sortWith("sort", Object.assign(new Int32Array(new ArrayBuffer(16, { maxByteLength: 32 })), [4, 2, 3, 1]), change));
}
