// Who allocates over time, and what becomes of it.

const COLOURED_ALLOCATORS = 6;
const FATES = [
  { field: "diedYoung", name: "died young", colour: "var(--host)" },
  { field: "diedOld", name: "died old", colour: "var(--muted)" },
  { field: "survived", name: "survived", colour: "var(--hot)" },
];

const bytesOf = (allocator) => sum(FATES, ({ field }) => allocator[field]);
const allocatorName = ({ sort, place }) =>
  place === null ? sort : `${sort} at ${fileAndLine(report.places[place])}`;

/** Those that have a colour: the ones that made most, and the ones that kept most, as a leak makes little. */
function notableAllocators() {
  const keepers = report.allocators.filter((it) => it.survived > 0).sort((a, b) => b.survived - a.survived);
  const notable = [...new Set([...keepers.slice(0, 2), ...report.allocators])].slice(0, COLOURED_ALLOCATORS);
  return new Map(notable.sort((a, b) => a.id - b.id).map((it, index) => [it, `var(--series-${index})`]));
}

/** Each is `{ name, colour, members }`. A chosen allocator is shown against all the others. */
function memorySeries(colours, chosen) {
  const apart = chosen ? new Map([[chosen, colours.get(chosen) ?? "var(--accent)"]]) : colours;
  const series = Array.from(apart, ([it, colour]) => ({ name: allocatorName(it), colour, members: [it] }));
  // With those that keep most at the bottom, a leak shows as a steady slope.
  series.sort((a, b) => b.members[0].survived - a.members[0].survived);
  const members = report.allocators.filter((it) => !apart.has(it));
  return members.length > 0 ? [...series, { name: "all others", colour: "var(--rest)", members }] : series;
}

/** `measure(allocator, bin)` gives bytes. */
function memoryTrack(name, series, measure) {
  const span = wholeRun();
  const bins = binsOf(span, 1);
  const values = bins.map((bin) => series.map(({ members }) => sum(members, (it) => measure(it, bin))));
  const most = greatest(values, (parts) => sum(parts));
  const describe = (at) => {
    const bin = bins.findIndex(({ to }) => at <= to);
    const parts = series.map((one, index) => ({ ...one, value: values[bin]?.[index] }));
    return bin >= 0 && describeBin(bins[bin], parts, formatBytes);
  };
  const shapes = stackedShapes(
    span,
    bins,
    values,
    series.map((one) => one.colour),
    1.05 * most,
  );
  return track({ name, note: `peak ${formatBytes(most)}`, height: 120, span, shapes, describe });
}

function memoryCharts(series) {
  const perMillisecond = (it, { first, end, from, to }) => sum(it.allocated.slice(first, end)) / (to - from);
  return [
    el(
      "ul.legend",
      series.map(({ name, colour }) => el("li", swatch(colour), name)),
    ),
    memoryTrack("Allocated per ms", series, perMillisecond),
    memoryTrack("Alive", series, (it, { end }) => it.alive[end - 1] ?? 0),
    timeAxis(wholeRun()),
  ];
}

function allocatorRow(allocator, colour, toggle) {
  const parts = FATES.map((fate) => ({ ...fate, value: allocator[fate.field] }));
  const opener = button([swatch(colour), allocator.sort], toggle, { class: "plain" });
  return el(
    "tr.allocator",
    el("td.name", opener),
    el("td.name", placeLink(allocator.place)),
    el("td.excerpt", allocator.place !== null && el("code", quotedText(report.places[allocator.place], 22))),
    el("td.number", el("b", formatBytes(bytesOf(allocator)))),
    el("td.bar", stackedBar(parts, bytesOf(allocator), formatBytes)),
    parts.map(({ value }) => el("td.number", { class: !value && "muted" }, value ? formatBytes(value) : "–")),
  );
}

function stackRow({ stack }) {
  const call = ([fn, place]) =>
    el(
      "li",
      el("span", functionLink(report.functions[fn]), " ", placeLink(place)),
      place !== null && quote(place),
    );
  const words = stack.length > 0 ? "The stack that allocated most, innermost first:" : "No call was running.";
  return el("tr.stack", el("td", { colspan: 8 }, el("span.muted", words), el("ol", stack.map(call))));
}

function openMemory() {
  if (report.allocators.length === 0) {
    const words = el("p", "Allocations are sampled, and this program made too few for a sample.");
    return { element: el("div.page", el("div.card.empty", el("h3", "Nothing to show"), words)) };
  }
  let chosen, stack;
  const choose = (id) => go({ view: "memory", allocator: id });
  const [colours, charts] = [notableAllocators(), el("div.card.padded.chart.memory")];
  const rows = report.allocators.map((it) =>
    allocatorRow(it, colours.get(it) ?? "var(--rest)", () => choose(it === chosen ? null : it.id)),
  );
  const list = table(
    ["Sort", "Where", "Source", "#Bytes", "Fate", "#Died young", "#Died old", "#Survived"],
    rows,
  );
  FATES.forEach(({ colour }, index) => list.rows[0].cells[5 + index].prepend(swatch(colour)));
  const total = formatBytes(sum(report.allocators, bytesOf));
  const survived = formatBytes(sum(report.allocators, (it) => it.survived));
  return {
    element: el(
      "div.page",
      section("Memory", `By samples, these allocators made ${total}, of which ${survived} survived.`, charts),
      omissionsNotice(),
      section("Allocators", "Choose one to see its stack and its part of the charts.", el("div.card", list)),
    ),
    keys: [stepKeys("allocator", (by) => choose(clamp((chosen?.id ?? -1) + by, 0, rows.length - 1)))],
    update(route) {
      chosen = itemAt(report.allocators, route.allocator);
      fill(charts, memoryCharts(memorySeries(colours, chosen)));
      rows.forEach((row, id) => row.querySelector("button").setAttribute("aria-expanded", id === chosen?.id));
      stack?.remove();
      if (!chosen) return;
      rows[chosen.id].after((stack = stackRow(chosen)));
      rows[chosen.id].scrollIntoView({ block: "nearest" });
    },
  };
}
