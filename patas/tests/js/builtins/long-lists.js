// Long arrays lose elements near their front by another way than short ones.
for (const [start, count, items] of [[0, 1, []], [3, 2, []], [1, 5, ["a", "b"]], [0, 40, [0.5]], [4000, 3, []]]) {
  const list = Array.from({ length: 9000 }, (_, n) => n), expected = list.toSpliced(start, count, ...items);
  const removed = list.splice(start, count, ...items);
  print(removed.length == count && removed[0] == start, list.join() == expected.join(), list.length);
}

// The bytes of these units also match in the middle of a unit.
const units = ["\u0100", "\u0001", "\u0101"];
let seed = 1, wrong = 0;
const text = length => Array.from({ length }, () => units[(seed = seed * 48271 % 2147483647) % 3]).join("");
for (let n = 0; n < 300; n++) {
  const haystack = "\u0100" + text(20), needle = text(1 + n % 4);
  const places = [...haystack].map((_, at) => at).filter(at => haystack.startsWith(needle, at));
  if (haystack.indexOf(needle) != (places[0] ?? -1) || haystack.lastIndexOf(needle) != (places.at(-1) ?? -1)) wrong++;
}
print(wrong);
