// The store that gives a prototype its first element comes from a site that has stubs.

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

function get(a, i) { return a[i]; }
function set(a, i, value) { a[i] = value; }
var parent = [], child = Object.create(parent);
warm("first element", function (i) {
  set([], 0, "own");
  if (i == 20) set(parent, 0, "inherited");
  return get(child, 0);
});
