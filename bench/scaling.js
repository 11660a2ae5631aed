// Work whose time and memory should grow in step with its size. Each entry has a usual size.
function lines(count, line) {
  return Array.from({ length: count }, (_, n) => line(n)).join("\n");
}

function expect(actual, expected) {
  if (actual !== expected) throw new Error(`${actual} is not ${expected}`);
}

function callOften(source, expected) {
  var made = Function("x", source);
  for (var call = 0; call < 1500; call++) expect(made(1), expected);
}

var workloads = {
  "source length": [20000, size => {
    var source = lines(size, n => `sum += (function (a, b) { var c = [a, b, "${n}"]; return c.length - a; })(2, ${n});`);
    expect(Function(`var sum = 0; ${source} return sum;`)(), size);
  }],
  "globals": [10000, size => {
    expect((0, eval)(lines(size, n => `function f${n}() { return ${n}; } var v${n} = f${n}();`) + `v${size - 1}`), size - 1);
  }],
  "function size": [2000, size => {
    callOften(`var sum = 0; ${lines(size, n => `if (x < ${n + 2}) sum += x; else sum ^= ${n};`)} return sum;`, size);
  }],
  "optimised function size": [300, size => {
    callOften(`var o = { sum: 0 }; ${lines(size, n => `if (x < ${n + 2}) o.sum += x;`)} return o.sum;`, size);
  }],
  "handlers": [1000, size => {
    var body = lines(size, n => `try { if (${n} % 8 == 0) throw x; sum += x; } catch (e) { sum += e; }`);
    var made = Function("x", `var sum = 0; ${body} return sum;`);
    for (var call = 0; call < 200; call++) expect(made(1), size);
  }],
  "properties": [100000, size => {
    var object = {}, sum = 0;
    for (var n = 0; n < size; n++) object["key" + n] = 1;
    for (var key in object) sum += object[key], delete object[key];
    expect(sum + Object.keys(object).length, size);
  }],
  "properties in a literal": [10000, size => {
    expect(Object.keys(Function(`return {${lines(size, n => `key${n}: ${n},`)}}`)()).length, size);
  }],
  "string appends": [1000000, size => {
    var text = "";
    for (var n = 0; n < size; n++) text += n & 7;
    expect(text.indexOf("8") + text.length, size - 1);
  }],
  "string appends, each read": [100000, size => {
    var text = "", sum = 0;
    for (var n = 0; n < size; n++) text += "ab", sum += text.charCodeAt(n) & 1;
    expect(sum, size / 2);
  }],
  "array shift": [1000000, size => {
    var queue = Array.from({ length: size }, (_, n) => n), count = 0;
    for (var n = 0; n < size; n++) queue.push(queue.shift());
    while (queue.length > 0) count += queue.shift() == count;
    expect(count, size);
  }],
  "Map churn": [200000, size => {
    var map = new Map();
    for (var n = 0; n < size; n++) map.set(n, n);
    for (var n = 0; n < size; n++) map.delete(map.keys().next().value), map.set(size + n, n);
    expect(map.size, size);
  }],
  "WeakMap chains": [100000, size => {
    // The last link is entered first, so a collector that goes over the table until nothing changes takes for ever.
    var map = new WeakMap(), key = {}, count = 0;
    for (var n = 0; n < size; n++) {
      var earlier = {};
      map.set(earlier, key);
      key = earlier;
    }
    gc(), gc();
    while (key = map.get(key)) count++;
    expect(count, size);
  }],
};

var [usual, work] = workloads[driverSettings.workload], started = performance.now();
if (driverSettings.times > 0) work(usual * driverSettings.times);
print("result " + (performance.now() - started));
