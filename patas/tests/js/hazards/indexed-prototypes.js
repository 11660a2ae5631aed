// One prototype with elements costs other chains nothing, until they too get some.
const table = Object.create({ 3: "inherited" });
const read = (list, index) => list[index];
const write = (list, index) => ((list[index] = 1), list.length);
const push = (list) => list.push(1);
const keys = (object) => {
  const all = [];
  for (const key in object) all.push(key);
  return all.join();
};
class List extends Array {}
function round(make) {
  const holey = make();
  holey.length = 3;
  return [read(holey, 0), read(make(), 0), write(make(), 0), push(make()), keys(make()), holey.pop(), holey.indexOf("top")].join(" ");
}
function report(label) {
  for (let i = 0; i < 40; i++) round(() => []), round(() => new List());
  print(label, "|", round(() => []), "|", round(() => new List()), "|", read(table, 3), read(table, 4));
}
report("at first");
const middle = Object.create(Array.prototype);
Object.setPrototypeOf(List.prototype, middle);
report("longer chain");
middle[2] = "middle";
report("in the middle");
Object.setPrototypeOf(List.prototype, Array.prototype);
report("taken out");
Object.setPrototypeOf(List.prototype, Object.assign(Object.create(Array.prototype), { 0: "swapped" }));
report("swapped");
Object.prototype[1] = "top";
report("at the top");
