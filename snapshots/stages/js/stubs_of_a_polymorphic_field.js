// stages: cache, mir
// function: getX
// Two shapes give two stubs, and Warp makes a branch of them.
function getX(point) {
  return point.x;
}
for (let i = 0; i < 30; i++) {
  getX({ x: i });
  getX({ y: 0, x: i });
}
