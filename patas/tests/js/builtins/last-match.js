function show() {
  var names = ["input", "$_", "lastMatch", "$&", "lastParen", "$+", "leftContext", "$`", "rightContext", "$'", "$1", "$2", "$3", "$9"];
  print(JSON.stringify(names.map(function (name) { return RegExp[name]; })));
}

show();
/(a)(x)?(c)/.test("1ac2");
show();
/(z)/.test("a failure changes nothing");
RegExp.$1 = "nor does this";
RegExp.input = 7;
show();
"a1b22c".replace(/(\d+)/g, function () { print(RegExp.$1); });
show();
"ab\u03a9b".match(/(?<=\u03a9)b/);
show();

// Only the last match holds these, which the collector moves when it is stressed.
new RegExp("(\\d" + "+)").test("n" + 6 * 7);
for (var i = 0, garbage; i < 200; i++) garbage = [i];
show();
