route.push(new Point(5.5, 5));
for (let trip = 0; trip < 2000; trip++) distance(route);
print(distance(route));
