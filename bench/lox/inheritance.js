// The same program as inheritance.lox.

function Figure(next) {
  this.next = next;
  this.scale = 2;
}
Figure.prototype.weight = function () {
  return this.scale;
};
Figure.prototype.score = function () {
  return this.weight() + 1;
};

function Polygon(sides, next) {
  Figure.call(this, next);
  this.sides = sides;
}
Polygon.prototype = Object.create(Figure.prototype);
Polygon.prototype.weight = function () {
  return Figure.prototype.weight.call(this) * this.sides;
};

function Shape3(next) {
  Polygon.call(this, 3, next);
}
Shape3.prototype = Object.create(Polygon.prototype);
Shape3.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 3;
};

function Shape4(next) {
  Polygon.call(this, 4, next);
}
Shape4.prototype = Object.create(Polygon.prototype);
Shape4.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 4;
};

function Shape5(next) {
  Polygon.call(this, 5, next);
}
Shape5.prototype = Object.create(Polygon.prototype);
Shape5.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 5;
};

function Shape6(next) {
  Polygon.call(this, 6, next);
}
Shape6.prototype = Object.create(Polygon.prototype);
Shape6.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 6;
};

function Shape7(next) {
  Polygon.call(this, 7, next);
}
Shape7.prototype = Object.create(Polygon.prototype);
Shape7.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 7;
};

function Shape8(next) {
  Polygon.call(this, 8, next);
}
Shape8.prototype = Object.create(Polygon.prototype);
Shape8.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 8;
};

function Shape9(next) {
  Polygon.call(this, 9, next);
}
Shape9.prototype = Object.create(Polygon.prototype);
Shape9.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 9;
};

function Shape10(next) {
  Polygon.call(this, 10, next);
}
Shape10.prototype = Object.create(Polygon.prototype);
Shape10.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 10;
};

function Shape11(next) {
  Polygon.call(this, 11, next);
}
Shape11.prototype = Object.create(Polygon.prototype);
Shape11.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 11;
};

function Shape12(next) {
  Polygon.call(this, 12, next);
}
Shape12.prototype = Object.create(Polygon.prototype);
Shape12.prototype.weight = function () {
  return Polygon.prototype.weight.call(this) + 12;
};

function run() {
  var total = 0;
  for (var round = 0; round < 400000; round = round + 1) {
    var figure = new Shape3(new Shape4(new Shape5(new Shape6(new Shape7(new Shape8(new Shape9(new Shape10(new Shape11(new Shape12(null))))))))));
    while (figure !== null) {
      total = total + figure.score();
      figure = figure.next;
    }
  }
  return total;
}

print(run());
