print(distance([new Point(0, 0), new Point(-2147483648, 7)]));
