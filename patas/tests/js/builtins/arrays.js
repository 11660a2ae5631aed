function t(action) { try { return action(); } catch (error) { return error.name; } }
function show() { print([].map.call(arguments, function (it) { return JSON.stringify(typeof it == "function" ? t(it) : it); }).join(" ")); }

// Each method must do the same to a plain array, to a sparse one and to a mere object with a length.
function kinds() {
  var plain = [3, , 1.5, undefined, "b", 10];
  return [plain, Object.defineProperty(plain.slice(), 0, { enumerable: false }), { 0: 3, 2: 1.5, 3: undefined, 4: "b", 5: 10, length: 6 }];
}
function spell(list) {
  if (typeof list != "object") return String(list);
  for (var text = "", i = 0; i < list.length; i++) text += (i in list ? list[i] : "_") + ";";
  return text;
}
function isNumber(it) { return typeof it == "number"; }
function add(sum, it, index) { return sum + "," + index + it; }
[["push", 1, 2], ["pop"], ["shift"], ["unshift", 1, 2], ["reverse"], ["sort"], ["slice", 1, -1], ["slice", 4, 2], ["splice", 1, 2],
 ["splice", -2, 1, "x", "y"], ["splice", 2], ["splice"], ["join", "-"], ["indexOf", undefined], ["indexOf", 3, -2], ["lastIndexOf", 10, -2],
 ["lastIndexOf", 3], ["map", isNumber], ["filter", isNumber], ["every", isNumber], ["some", isNumber], ["reduce", add], ["reduceRight", add, ""],
].forEach(function (call) {
  print(call[0], kinds().map(function (list) { return spell([][call[0]].apply(list, call.slice(1))) + " " + spell(list); }).join(" | "));
});

show(spell([1, , 2].concat([, 3.5], 4, [[5]])), spell(Array(2)), Array(2, 3), Array("2"), () => Array(-1), () => [].reduce(add), () => [].map(1));
var cycle = [1];
cycle.push(cycle, [null, 2]);
show(String(cycle), Array.prototype.toString.call({ join: 1 }), [1, "a"].toLocaleString());

var shrinking = [1, 2, 3, 4], seen = [];
shrinking.forEach(function (it) { seen.push(it); shrinking.pop(); });
show(seen, spell(shrinking.slice({ valueOf: function () { shrinking.length = 1; return 0; } })));

var records = [];
for (var i = 0; i < 40; i++) records.push({ key: i * 7 % 5, order: i });
show(records.sort(function (a, b) { return a.key - b.key; }).map(function (it) { return it.order; }).join(""));
show(() => [2, 1].sort(function () { throw new RangeError(); }), () => [].sort(null), records.sort(function () { return -1; }).length);

var odd = [1];
odd.constructor = 1;
show(() => odd.slice(), () => [].push.call({ length: Math.pow(2, 53) - 1 }, 1));
show(() => Array(4e9).join(), Array(4).join("ab"));
