// bails: Thrown in parse inlined in attempt
function parse(text) { return JSON.parse(text); }
function attempt(text, fallback) { var kept = fallback + 0.5; try { return parse(text); } catch (error) { return kept; } }
for (var i = 0; i < 60; i++) attempt.apply(null, ["1", i]);
print(attempt.apply(null, ["{", 7]), attempt.apply(null, ["2", 7]));
