function east(stop) {
  return stop.x;
}

east({ x: 3, y: 4 });
east({ y: 2, x: 8 });
east({ x: 5, y: 3 });
