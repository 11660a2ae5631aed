// Global variables of every sort, as they change, appear and go.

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

var plain = 1;
function setPlain(value) { plain = value; }
warm("var", function (i) { if (i % 8 == 7) setPlain(i); return plain; });

function readLate() { return late; }
function writeLate() { late = 5; }
warm("let, too early", readLate);
warm("let, assigned too early", writeLate);
let late = 1;
warm("let", function (i) { if (i > 10) writeLate(); return readLate(); });

const constant = 2;
warm("const", function () { return constant; });
warm("const, assigned", function () { constant = 3; });

var global = this;
function readLoose() { return loose; }
function typeOfLoose() { return typeof loose; }
function writeLoose() { "use strict"; loose = "written"; return loose; }
function check(label) { warm(label, typeOfLoose); warm(label, readLoose); warm(label, writeLoose); }
check("missing");
Object.prototype.loose = 1; warm("inherited", readLoose);
global.loose = true; delete Object.prototype.loose; check("own");
Object.defineProperty(global, "loose", { value: 2, writable: false, configurable: true }); check("read-only");
Object.defineProperty(global, "loose", { get: function () { return "got"; }, set: function () {} }); check("accessor");
print(delete loose, delete plain, delete late); check("deleted");

warm("through the object", function (i) { global.plain = i >> 3; return plain; });
warm("through the variable", function (i) { plain = i >> 3; return global.plain; });
warm("this", function () { return (function () { return this; })() === global; });
warm("wrapped this", function (i) { return (function () { return typeof this + (this === global); }).call(i < 15 ? null : i); });
warm("redeclared", function () { return (0, eval)("var late"); });
