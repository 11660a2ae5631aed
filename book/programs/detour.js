route.push(new Point(5.5, 5));
print(distance(route));
