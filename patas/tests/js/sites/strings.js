// Each pair teaches a fresh site its stub, and then every other pair meets that stub in compiled code.
function check(expression, cases) {
  var make = function () { return new Function("a", "b", "return " + expression); };
  var run = function (f, index) { var pair = cases[index](); return escape(f(pair[0], pair[1])); };
  var expected = cases.map(function (_, index) { return run(make(), index); });
  cases.forEach(function (_, teacher) {
    var f = make();
    for (var i = -30; i < cases.length; i++) {
      var index = (teacher + Math.max(i, 0)) % cases.length;
      if (run(f, index) !== expected[index]) print("wrong:", expression, teacher, index);
    }
  });
  print(expression, expected.join(" "));
}
function pair(a, b) { return function () { return [a, b]; }; }

var long = "the quick brown fox jumps over the lazy dog", wide = "\u03a9 " + long;
// Reading a rope flattens it, so each run needs a new one.
function rope(end) { return long + end; }

var pairs = [pair("a", "b"), pair("\xff", "a"), pair("a", "a"), pair(wide[0], wide[0]), pair(wide[0], "\xa9"),
  pair("a", wide[0]), pair("a", "ab"), pair("", "a"), pair("ba", "ab"), pair("1", 1),
  function () { return [rope("x"), ""]; }, function () { return ["u", rope("x")]; },
  function () { return [rope("x"), rope("x")]; }, function () { return [rope("x"), rope("y")]; }];
["===", "==", "<", ">="].forEach(function (operator) { check("a " + operator + " b", pairs); });

check("a[b]", [pair("ab\xff", 2), pair("\0", 0), pair(long.slice(4), 1), pair(wide, 0), pair(wide, 2), pair("ab", 2),
  pair("ab", -1), pair("ab", 0.5), function () { return [rope("x"), 43]; }]);

check("a + b", [0, -0, 7, -2147483648, 2147483648, 1e21, 0.5].map(function (number) { return pair("", number); }));
