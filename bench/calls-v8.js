// The two hooks that calls.js needs, for V8 under --allow-natives-syntax.

// V8's flags have already set the limit, for every function at once.
function limitTier() {}

function tierOf(f) {
  if (%ActiveTierIsTurbofan(f)) return "turbofan";
  if (%ActiveTierIsMaglev(f)) return "maglev";
  return %ActiveTierIsSparkplug(f) ? "sparkplug" : "ignition";
}
