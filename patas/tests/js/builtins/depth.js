// Nesting that never ends is a RangeError that a program can catch, in whichever built-in recurses.
function attempt(action) { try { action(); } catch (error) { return error.name; } }
function endless() { return { toJSON: function () { return [endless()]; } }; }
print(attempt(function () { JSON.stringify(endless()); }));
print(attempt(function () { JSON.parse("[0, 0]", function () { this[1] = [0, 0]; }); }));
var list = [{ toString: function () { return [list[0]].join(); } }];
print(attempt(function () { list.join(); }), [1, 2].join());

// The deepest pattern compiles even where the stack is all but full.
var deepest = Array(257).join("(?:a|") + Array(257).join(")+");
function descend() { try { return descend(); } catch (error) { return new RegExp(deepest).source.length; } }
print(descend());
