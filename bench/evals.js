// Each eval has a source, a shape and machine code of its own, and one in 500 is optimised. Nothing keeps them.
// It prints how many ended in the tier that they should have.
var compiled = 0;
for (var n = 0; n < driverSettings.count; n++) {
  var isHot = n % 500 == 0;
  var tier = (0, eval)(`{
    let point = { x${n}: "" };
    for (let i = 0; i < ${isHot ? 2500 : 60}; i++) point.x${n} = currentTier();
    point.x${n};
  }`);
  if (tier == (isHot ? "warp" : "baseline")) compiled++;
}
print("result " + compiled);
