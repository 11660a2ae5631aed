// The report, and the ways in which every view names its parts. Its fields are those of `report/mod.rs`.

const report = JSON.parse(document.getElementById("report").textContent);
for (const items of [report.places, report.functions, report.compiles, report.sources, report.allocators]) {
  items.forEach((item, id) => (item.id = id));
}

const hasDetail = (compile) => document.getElementById(`detail-${compile.id}`) !== null;

/** `null` if it was left out. */
function unpackDetail(compile) {
  if (!compile || !hasDetail(compile)) return null;
  const packed = atob(document.getElementById(`detail-${compile.id}`).textContent);
  const bytes = new Blob([Uint8Array.from(packed, (byte) => byte.charCodeAt(0))]).stream();
  return new Response(bytes.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** The hottest first. Among equals, the later and so the better code is first. */
const rankedCompiles = memoize(() => [...report.compiles].sort((a, b) => b.time - a.time || b.id - a.id));
const compilesByFunction = memoize(() => groupBy(rankedCompiles(), (compile) => compile.function));
const compilesOf = (fn) => compilesByFunction().get(fn.id) ?? [];
const rankedFunctions = memoize(() => {
  const own = report.functions.map((fn) => sum(fn.ownTime));
  return [...report.functions].sort((a, b) => own[b.id] - own[a.id] || b.totalTime - a.totalTime);
});

const comparePlaces = (a, b) => a.line - b.line || a.column - b.column;
const extentOf = (fn) => fn.extent?.map((id) => report.places[id]);
const isWithin = ([start, end] = [], position) =>
  start?.source === position.source &&
  comparePlaces(start, position) <= 0 &&
  comparePlaces(position, end) <= 0;
const shareOfRun = (time) => formatShare(time, report.time);

/** Tiers run from warm to cool as they get faster, however many there are. */
function stateColour(id) {
  const { name, isTier } = report.states[id];
  if (!isTier) return `var(--${name}, var(--host))`;
  if (id === 0) return "var(--slowest-tier)";
  return report.states[id + 1]?.isTier ? `var(--middle-tier-${id % 2})` : "var(--fastest-tier)";
}

/** Times by state, as the parts of a `stackedBar`. */
const stateParts = (times) =>
  times.map((value, id) => ({ name: report.states[id].name, colour: stateColour(id), value }));

/** A bar and its legend, for times by state. */
function stateShares(times) {
  const [parts, whole] = [stateParts(times), sum(times)];
  const entry = ({ name, colour, value }) =>
    el("li", { class: !value && "muted" }, swatch(colour), name, " ", el("b", formatShare(value, whole)));
  // That a tier had no time is worth saying.
  const listed = parts.filter(({ value }, id) => value > 0 || report.states[id].isTier);
  return el("div.shares", stackedBar(parts, whole, formatTime), el("ul.legend", listed.map(entry)));
}

const fileName = (source) => report.sources[source].name.split(/[\\/](?=[^\\/]+$)/).at(-1);
const fileAndLine = ({ source, line }) => `${fileName(source)}:${line}`;
const placeRoute = (id) => ({ view: "source", place: id });

function placeLink(id) {
  if (id == null) return null;
  const place = report.places[id];
  const title = `${report.sources[place.source].name}:${place.line}:${place.column}`;
  return el("a.place", { href: hashOf(placeRoute(id)), title }, fileAndLine(place));
}

const functionLink = (fn) => el("code", fn.extent ? link(placeRoute(fn.extent[0]), fn.name) : fn.name);

const compileRoute = (id, place) => ({
  view: "compile",
  compile: id,
  select: place == null ? null : `place:${place}`,
});

function tierLabel({ tier, loopHeader }) {
  const entry = loopHeader !== null && ` from line ${report.places[loopHeader].line}`;
  return [swatch(stateColour(tier)), report.states[tier].name, entry];
}

function compileChip(compile, place) {
  const title = `Compile ${compile.id}, which ran for ${formatTime(compile.time)}`;
  return el("a.chip", { href: hashOf(compileRoute(compile.id, place)), title }, tierLabel(compile));
}

const causeTag = ({ cause }) => el("span.tag", cause.replaceAll("-", " "));
const findingRoute = (finding) => ({ view: "findings", finding: report.findings.indexOf(finding) });
