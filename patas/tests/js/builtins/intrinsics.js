// Each case teaches a fresh call site its stub, and then every other case meets that stub in compiled code.
function show(value) { return Object.is(value, -0) ? "-0" : typeof value + ":" + escape(value); }
function check(call, cases) {
  var make = function () { return new Function("a", "b", "return " + call); };
  var run = function (f, index) { return show(f(cases[index][0], cases[index][1])); };
  var expected = cases.map(function (_, index) { return run(make(), index); });
  cases.forEach(function (_, teacher) {
    var f = make();
    for (var i = -30; i < cases.length; i++) {
      var index = (teacher + Math.max(i, 0)) % cases.length, result = run(f, index);
      if (result !== expected[index]) print("wrong:", call, teacher, index, result);
    }
  });
  print(call, expected.join(" ").replace(/number:/g, ""));
}
function each(values) { return values.map(function (value) { return [value]; }); }

var numbers = each([7, -7, 0, -2147483648, 2.5, -2.5, 0.49999999999999994, -0.2, -0, 4503599627370497, NaN, -Infinity, "3.5"]);
["abs", "floor", "ceil", "round", "trunc", "sqrt"].forEach(function (name) { check("Math." + name + "(a)", numbers); });
check("Math.sin(a) + Math.exp(a)", each([0, -0, NaN, null]));
check("Math.atan2(a, b)", [[0, 1], [-0, 1], [NaN, 1]]);

var pairs = [[1, 2], [2, -1], [1.5, 1.5], [0, -0], [-0, 0], [-0, -0], [NaN, 1], [1, NaN], [Infinity, Infinity], [0.5, -3], ["4", 2]];
check("Math.min(a, b)", pairs);
check("Math.max(a, b)", pairs);
check("Math.imul(a, b)", [[3, 4], [-1, 0], [0x7fffffff, 0x7fffffff], [0xffffffff, 5], [2.9, NaN]]);
check("Math.pow(a, b)", [[2, 10], [2, 31], [2, -1], [-1, Infinity], [1, NaN], [-0, 3], [0.25, 0.5]]);
check("Math.random() < 1 && Math.random() >= 0 && Math.random() !== Math.random()", [[]]);

var long = "the quick brown fox jumps over the lazy dog", wide = "\u03a9 " + long;
var characters = [["ab\xff", 2], [long.slice(4), 1], [wide, 0], [wide.slice(1), 1], [long + wide, 43], ["ab", 2], ["ab", -1],
  ["ab", 0.5], ["ab", NaN], ["", 0], [new String("xy"), 1]];
check("a.charCodeAt(b)", characters);
check("a.charAt(b)", characters);
check("String.fromCharCode(a)", each([65, 0x3a9, 0x10041, -1, 66.9, NaN, "67"]));

check("Array.isArray(a)", each([[], {}, 1, Array.prototype]));
check("new Array().length + Array().length", [[]]);
check("(function () { try { var r = new Array(a); return r.length + ' ' + (0 in r); } catch (e) { return e.name; } })()",
  each([3, 0, 4000000000, -1, 1.5, "3"]));
check("Object.prototype.hasOwnProperty === a.hasOwnProperty && a.hasOwnProperty(b)",
  [[{ x: 1 }, "x"], [{ x: 1 }, "y"], [[1, , 3], 1], [[1], "0"], [[], "length"], [function () {}, "name"], [new String("s"), 0], ["s", "length"]]);
