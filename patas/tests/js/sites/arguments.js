// The arguments object, mapped or not.

// Runs `action` until its sites have stubs, and prints each result that differs from the one before.
function warm(label, action) {
  var results = [];
  for (var i = 0; i < 30; i++) {
    var result;
    try { result = String(action(i)); } catch (error) { result = error.name; }
    if (result !== results[results.length - 1]) results.push(result);
  }
  print(label, results.join(" "));
}

function pick() { return arguments[arguments[0]] + "#" + arguments.length; }
[0, 1, 2, -1, "length", "callee2"].forEach(function (key) { warm("pick", function () { return pick(key, "b"); }); });

function own() { return arguments; }
function strictOwn() { "use strict"; return arguments; }
warm("copy", function () { var a = own(1, 2); a[0] = 5; a[2] = 6; return [].join.call(a) + (a.callee === own); });
warm("strict callee", function () { return strictOwn(1).callee; });
warm("many", function () { return own.apply(null, new Array(300)).length; });

function mapped(action) {
  return function () {
    return (function (a, b) { action(arguments); a += 10; return [a, b, arguments[0], arguments[1], arguments[2], Object.keys(arguments)]; })(1, 2, 3);
  };
}
warm("untouched", mapped(function () {}));
warm("assigned", mapped(function (args) { args[0] = 4; args[1] = 5; args[2] = 6; args[4] = 7; }));
warm("deleted", mapped(function (args) { delete args[0]; args[0] = 4; }));
warm("hidden", mapped(function (args) { Object.defineProperty(args, 0, { enumerable: false, value: 4 }); }));
warm("read-only", mapped(function (args) { Object.defineProperty(args, 0, { writable: false }); }));
warm("getter", mapped(function (args) { Object.defineProperty(args, 0, { get: function () { return "got"; } }); }));
warm("frozen", mapped(Object.freeze));
warm("sealed", mapped(Object.seal));
warm("missing argument", function () { return (function (a, b) { b = 2; arguments[1] = 3; return b + "#" + arguments.length; })(1); });

Object.prototype[2] = "inherited";
warm("inherited", function () { return pick(2, "b"); });
