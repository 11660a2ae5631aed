const home = { x: 0, y: 0 };
print("same order: ", shapeOf(home) === shapeOf({ x: 3, y: 4 }));
print("other kinds:", shapeOf(home) === shapeOf({ x: 5.5, y: "far" }));
print("other order:", shapeOf(home) === shapeOf({ y: 4, x: 3 }));
print("one more:   ", shapeOf(home) === shapeOf({ x: 3, y: 4, name: "park" }));
