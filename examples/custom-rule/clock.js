// Sums what the second hand of a clock shows, from midnight on.
function secondsShown(duration) {
  var total = 0;
  for (var time = 0; time < duration; time++) {
    total = (total + ((time % 3600) % 60)) | 0;
  }
  return total;
}

var total;
for (var day = 0; day < 50; day++) total = secondsShown(86400);
console.log(total);
