// The same program as fields.lox.

function Particle(seed, next) {
  this.x = seed;
  this.y = 1000 - seed;
  this.dx = seed - 50;
  this.dy = 7;
  this.bounces = 0;
  this.next = next;
}

function step(particle) {
  while (particle !== null) {
    particle.x = particle.x + particle.dx;
    particle.y = particle.y + particle.dy;
    if (particle.x < 0 || particle.x > 1000) {
      particle.dx = -particle.dx;
      particle.bounces = particle.bounces + 1;
    }
    if (particle.y < 0 || particle.y > 1000) {
      particle.dy = -particle.dy;
      particle.bounces = particle.bounces + 1;
    }
    particle = particle.next;
  }
}

function run() {
  var first = null;
  for (var seed = 0; seed < 100; seed = seed + 1) first = new Particle(seed, first);
  for (var frame = 0; frame < 1000000; frame = frame + 1) step(first);
  var bounces = 0;
  for (var particle = first; particle !== null; particle = particle.next) bounces = bounces + particle.bounces;
  return bounces;
}

print(run());
