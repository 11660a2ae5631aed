// Every operator on every pair of kinds. Each pair gets a site of its own, and then meets all the others.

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

var rope = "a rope that is long enough ";
var values = [undefined, null, true, false, 0, -0, 1, -1, 2147483647, 1.5, NaN, "", "1", "b", "\u20ac", rope + rope,
  { valueOf: function () { return 1; } }, [], warm.bind()];
values[18].toString = function () { return "f"; };

function text(value) { return typeof value + (value === 0 ? 1 / value : value); }
function hash(sum, string) {
  for (var i = 0; i < string.length; i++) sum = (sum * 31 + string.charCodeAt(i)) | 0;
  return sum;
}

var binary = ["+", "-", "*", "/", "%", "**", "&", "|", "^", "<<", ">>", ">>>", "==", "===", "<", "<=", ">", ">="]
  .map(function (op) { return "a " + op + " b"; });
var unary = ["-a", "+a", "~a", "++a", "a--", "typeof a", "typeof a == 'function'", "typeof a == 'object'"];
binary.concat(unary).forEach(function (expression) {
  var sum = 0;
  for (var i = 0; i < values.length; i++) {
    var operate = Function("a", "b", "return " + expression);
    for (var j = 0; j < values.length; j++) {
      var other = values[(i + j) % values.length];
      if (expression == "a ** b" && (typeof other == "number" && other > 1 || values[i] === 1.5 || other === 1.5)) continue;
      sum = hash(sum, text(operate(values[i], other)) + text(operate(values[i], other)) + text(operate(other, values[i])));
    }
  }
  print(expression, sum);
});

var log = "";
function spy(name) { return { valueOf: function () { log += name; return 1; } }; }
warm("order", function () { log = ""; spy("l") > spy("r"); spy("l") - spy("r"); spy("l") + spy("r"); return log; });
warm("ropes", function (i) { return rope + i + rope === rope + (i < 15 ? i : "x") + rope; });
warm("no primitive", function () { return Object.create(null) + 1; });
