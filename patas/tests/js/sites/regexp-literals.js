// Each evaluation of a literal gives a new object, and results are ordinary arrays.
const literal = () => /(?<digit>\d)(x)?/g;
for (let i = 0; i < 40; i++) literal().test("a1");
const [first, second] = [literal(), literal()];
first.test("a1");
first.compile("other");
print(first === second, first.source, second.source, literal().source, literal().lastIndex, literal().flags);

const match = second.exec("a1b2x");
print(Array.isArray(match), Object.keys(match), match, match.index, match.groups.digit, second.lastIndex);
match.extra = match.push("more");
delete match.index;
print(Object.keys(match), Object.keys(second.exec("a1b2x")));

for (const start of [-5, 3, 99, 2 ** 32 + 1, "3", { valueOf: () => (/z/.test("z"), 1) }]) {
  second.lastIndex = start;
  print(second.test("a1b2x"), second.lastIndex, RegExp.$1);
}
try {
  Object.freeze(literal()).test("a1");
} catch (error) {
  print(error.name);
}
print("a1b2x".replace(literal(), (...all) => `[${all.slice(0, 4)} ${/(q)/.exec("q")[1]}]`));
