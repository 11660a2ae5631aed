const names = ["bank", "dock", "hall", "inn", "mill", "park", "pier", "zoo"];
for (let i = 0; i < names.length; i++) east({ x: i, [names[i]]: true });
