// Arithmetic on lists, and numbers as people read them.

const sum = (items, value = (it) => it) => items.reduce((total, it) => total + value(it), 0);
const greatest = (items, value = (it) => it) => items.reduce((most, it) => Math.max(most, value(it)), 0);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const range = (length) => Array.from({ length }, (_, index) => index);

/** Adds a value to the list that a map has for a key. */
function addTo(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** How many items pass, where all that pass come first. */
function partitionPoint(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle], middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Computes each result when it is first asked for. */
function memoize(compute) {
  const known = new Map();
  return (key) => (known.has(key) ? known : known.set(key, compute(key))).get(key);
}

const formatCount = (count) => count.toLocaleString("en-US");
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const roughly = (value) => String(Number(value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0)));

function formatTime(milliseconds) {
  if (milliseconds >= 1000) return `${roughly(milliseconds / 1000)} s`;
  if (milliseconds > 0 && milliseconds < 1) return `${Math.round(milliseconds * 1000)} µs`;
  return `${roughly(milliseconds)} ms`;
}

function formatBytes(bytes) {
  const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, 3);
  return `${roughly(bytes / 1024 ** power)} ${["B", "KB", "MB", "GB"][power]}`;
}

function formatShare(part, whole) {
  if (!part || !whole) return "0%";
  const percent = (100 * part) / whole;
  return percent < 0.1 ? "<0.1%" : `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}
