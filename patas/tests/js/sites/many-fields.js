// Objects whose many properties are spelt out keep one shape.
const names = Array.from({ length: 300 }, (_, i) => "field" + i);
const Machine = Function("seed", names.map((name, i) => `this.${name} = seed + ${i};`).join("\n"));
const sum = (machine) => machine.field0 + machine.field128 + machine.field299;
let total = 0;
for (let i = 0; i < 40; i++) total += sum(new Machine(i));
print(total);

const machine = new Machine(1);
Object.setPrototypeOf(machine, { inherited: 1 });
Object.preventExtensions(machine);
print(sum(machine), machine.inherited, Object.keys({ ...machine }).join() === names.join());
const other = new Machine(2);
other["computed" + total] = 1;
delete other.field128;
print(sum(other), Object.keys(other).length, sum(new Machine(3)));
