// bails: Invalidated in step inlined in twice
// `step` is inlined twice. It is replaced during the first, while both callers are on the stack.
function Counter() {}
Counter.prototype.step = function step(actions) {
  var before = actions.length * 100;
  actions.flatMap(perform);
  return before + 1;
};
function perform(action) { action(); }
function twice(counter, actions) { return counter.step(actions) + counter.step(actions); }
function nothing() {}
function replace() { Counter.prototype.step = function () { return 5000; }; }
var counter = new Counter(), idle = [nothing], replacing = [replace];
for (var i = 0; i < 60; i++) twice.apply(null, [counter, idle]);
print(twice.apply(null, [counter, idle]), twice.apply(null, [counter, replacing]), twice.apply(null, [counter, idle]));
