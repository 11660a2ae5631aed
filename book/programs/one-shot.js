let total = 0;
for (let lap = 0; lap < 100000; lap++) total += lap & 7;
print(total);
