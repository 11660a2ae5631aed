function t(action) { try { return action(); } catch (error) { return error.name; } }
function show() { print([].map.call(arguments, function (it) { return JSON.stringify(typeof it == "function" ? t(it) : it); }).join(" ")); }

[0, -1, 951782400000, 1e13, -62198755200001, 8.64e15, -8.64e15].forEach(function (time) {
  var date = new Date(time);
  print(date.toISOString(), date.toUTCString(), date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), date.getUTCDay(), Date.parse(date.toJSON()) === time);
});
show(Date.UTC(99), Date.UTC(2001, 14, -3, 25, 61), Date.UTC(), Date.UTC(1e6), new Date(8.64e15 + 1), String(new Date(NaN)), () => new Date(NaN).toISOString());
["2001", "2001-02", "2001-02-03T04:05+01:30", "2001-02-03T24:00:00.0000Z", "2001-02-03T04:05:06.7Z", "2001-13-01", "2001-02-03T25:00Z",
 "Sat, 03 Feb 2001 04:05:06 GMT", "February 3, 2001 4:05 PM UTC", "2/3/2001 04:05 GMT-0130 (somewhere)", "soon", ""].forEach(function (text) {
  print(Date.parse(text));
});

var date = new Date(0);
show(date.setUTCMonth(13, 31), date.setUTCHours(1, 2), date.setUTCSeconds(), date.setUTCDate(1), date.setUTCFullYear(2000), date.setTime(-0.5));

// Whatever the time zone is, local fields read back as they were given.
var local = new Date(2001, 6, 4, 12, 30, 15, 250);
show(local.getFullYear(), local.getMonth(), local.getDate(), local.getDay(), local.getHours(), local.getMinutes(), local.getYear(), local.toDateString());
show(local - local.getTimezoneOffset() * 60000, local - Date.parse(local), local - new Date("2001-07-04T12:30:15.250"), new Date(local) - local);
show(typeof Date(), typeof (local + 1), Date.now() > 1e12, performance.now() <= performance.now(), () => Date.prototype.getTime());
