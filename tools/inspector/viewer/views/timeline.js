// What happened when: the share of each state, a lane for each kind of event, and the heap's size.

const LANES = [
  { name: "Compiles", kind: "compile" },
  { name: "On-stack replacements", kind: "replacement" },
  { name: "Bailouts", kind: "bailout", colour: "var(--hot)" },
  { name: "Invalidations", kind: "invalidation", colour: "var(--compiler)" },
  { name: "Refusals", kind: "refusal", colour: "var(--muted)" },
  { name: "Minor collections", kind: "minor-collection", colour: "var(--collector)" },
  { name: "Major collections", kind: "major-collection", colour: "var(--collector)" },
];
const SHORTEST_SPAN = 0.01;
/** A slice has about one sample, which is too few to give a share. */
const LEAST_SLICES_IN_A_BIN = 5;

const eventColour = (event) =>
  LANES.find((lane) => lane.kind === event.kind)?.colour ??
  stateColour(report.compiles[event.compile]?.tier ?? 0);

/** By state. A slice that is partly within the span counts in part. */
function timesWithin([from, to]) {
  const { slice, times } = report.timeline;
  const totals = report.states.map(() => 0);
  for (let index = Math.floor(from / slice); index < times.length && index * slice < to; index++) {
    const [start, end] = [index * slice, Math.min((index + 1) * slice, report.duration)];
    const part = end > start ? (Math.min(to, end) - Math.max(from, start)) / (end - start) : 1;
    times[index].forEach((time, state) => (totals[state] += time * part));
  }
  return totals;
}

function sharesTrack(span) {
  const bins = binsOf(span, LEAST_SLICES_IN_A_BIN);
  const shares = bins.map(({ from, to }) => {
    const times = timesWithin([from, to]);
    return times.map((time) => time && time / sum(times));
  });
  const describe = (at) => {
    const bin = bins.findIndex(({ to }) => at <= to);
    return bin >= 0 && describeBin(bins[bin], stateParts(shares[bin]), (share) => formatShare(share, 1));
  };
  const shapes = stackedShapes(
    span,
    bins,
    shares,
    report.states.map((_, id) => stateColour(id)),
    1,
  );
  return track({ name: "Share of time", note: "by state", height: 140, span, shapes, describe });
}

function describeNearest(events, at, tolerance) {
  const near = events.filter(
    (event) => at >= event.at - event.duration - tolerance && at <= event.at + tolerance,
  );
  if (near.length === 0) return null;
  const nearest = near.reduce((a, b) => (Math.abs(a.at - at) <= Math.abs(b.at - at) ? a : b));
  const others = near.length > 1 && `, with ${formatCount(near.length - 1)} more nearby`;
  return [el("div.muted", `At ${formatTime(nearest.at)}`, others), nearest.text];
}

function laneTrack({ name }, events, span) {
  // Each tier has a band of the lane, so that one does not hide another.
  const bands = [...groupBy(events, eventColour)];
  const box =
    (band) =>
    ({ at, duration }) => {
      const [top, bottom] = [band, band + 1].map((edge) => 14 + (72 * edge) / bands.length);
      const left = Math.min(Math.round(chartX(span, at - duration)), CHART_WIDTH - 2);
      return `M${left} ${top}H${Math.max(left + 1.5, Math.round(chartX(span, at)))}V${bottom}H${left}z`;
    };
  // Thousands of events fall on the same few pixels, which are drawn once.
  const shapes = bands.map(([colour, alike], band) =>
    svg("path", { d: [...new Set(alike.map(box(band)))].join(""), style: { fill: colour } }),
  );
  const describe = (at, tolerance) => describeNearest(events, at, tolerance);
  return track({ name, note: formatCount(events.length), height: 22, span, shapes, describe });
}

function heapTrack(span) {
  const collections = report.timeline.events.filter((event) => event.bytes);
  if (collections.length === 0) return null;
  const most = greatest(collections, (event) => Math.max(...event.bytes));
  const point = (at, bytes) => `${chartX(span, at)} ${chartY(bytes, 1.08 * most)}`;
  const points = collections.flatMap(({ at, duration, bytes }) => [
    point(at - duration, bytes[0]),
    point(at, bytes[1]),
  ]);
  const shapes = svg("path.heap", { d: `M${point(0, 0)}L${points.join("L")}V${CHART_HEIGHT}z` });
  const describe = (at, tolerance) => describeNearest(collections, at, 4 * tolerance);
  return track({
    name: "Heap in use",
    note: `peak ${formatBytes(most)}`,
    height: 64,
    span,
    shapes,
    describe,
  });
}

function eventRow(event) {
  const compile = report.compiles[event.compile];
  return el(
    "div.row.event",
    el("span.at", `${event.at.toFixed(2)} ms`),
    el("span.kind", swatch(eventColour(event)), event.kind.replace("-", " ")),
    el("span.words", { title: event.text }, event.text),
    placeLink(event.place),
    el("span.to-compile", compile && link(compileRoute(compile.id, event.place), `compile ${compile.id}`)),
  );
}

function spanIn(route) {
  const [, end] = wholeRun();
  const [from, to] = [numberIn(route.from, 0), Math.min(end, numberIn(route.to, end))];
  return to - from >= SHORTEST_SPAN ? [from, to] : wholeRun();
}

function zoomTo(from, to) {
  const [, end] = wholeRun();
  const length = Math.min(end, Math.max(to - from, 2 * SHORTEST_SPAN));
  const start = clamp(from, 0, end - length);
  const [first, last] = [start, start + length].map((at) => (length < end ? Number(at.toFixed(3)) : null));
  amend({ from: first, to: last });
}

/** Lets the user drag across the chart to choose a span. */
function addBrush(chart, currentSpan) {
  chart.addEventListener("pointerdown", (down) => {
    const plot = down.target.closest(".plot");
    if (!plot || down.button !== 0) return;
    const brush = chart.appendChild(el("div.brush"));
    plot.setPointerCapture(down.pointerId);
    plot.onpointermove = ({ clientX }) => {
      brush.style.left = `${Math.min(clientX, down.clientX) - chart.getBoundingClientRect().left}px`;
      brush.style.width = `${Math.abs(clientX - down.clientX)}px`;
    };
    plot.onpointercancel = plot.onpointerup = ({ type, clientX }) => {
      brush.remove();
      const ends = [down.clientX, clientX].map((x) => timeUnder(plot, currentSpan(), x));
      if (type === "pointerup" && Math.abs(clientX - down.clientX) > 4) {
        zoomTo(Math.min(...ends), Math.max(...ends));
      }
    };
  });
}

function openTimeline() {
  let span;
  /** Moves the ends of the span by shares of its length. */
  const stretch = (left, right) => () =>
    zoomTo(span[0] + left * (span[1] - span[0]), span[1] + right * (span[1] - span[0]));
  const [zoomIn, zoomOut, showAll] = [stretch(0.25, -0.25), stretch(-0.5, 0.5), () => zoomTo(...wholeRun())];

  const [heading, shares, chart, count] = [el("h2"), el("div"), el("div.chart.zoomable"), el("span.muted")];
  addBrush(chart, () => span);
  const list = new RowList("Events", eventRow, 24);
  const filter = el(
    "select",
    { "aria-label": "Kind of event", onchange: () => amend({ kind: filter.value || null }) },
    el("option", { value: "" }, "All kinds"),
    LANES.map(({ name, kind }) => el("option", { value: kind }, name)),
  );
  const zoom = [signButton("−", "Zoom out", zoomOut), signButton("+", "Zoom in", zoomIn)];
  const hint = el("span.muted", "Drag across the chart to zoom.");
  return {
    element: el(
      "div.page.full",
      el("div.section-head", heading, hint, el("span.tools", zoom, button("Whole run", showAll))),
      el("div.card.padded", shares, chart),
      omissionsNotice(),
      el("div.section-head", el("h2", "Events"), count, el("span.tools", filter)),
      el("div.card.events", list.element),
    ),
    keys: [
      zoomKeys(zoomIn, zoomOut, showAll),
      { does: "Move earlier or later", actions: { "[": stretch(-0.5, -0.5), "]": stretch(0.5, 0.5) } },
    ],
    update(route) {
      span = spanIn(route);
      const events = report.timeline.events.filter(
        (it) => it.at >= span[0] && it.at - it.duration <= span[1],
      );
      const byKind = groupBy(events, (event) => event.kind);
      const lanes = LANES.map((lane) => laneTrack(lane, byKind.get(lane.kind) ?? [], span));
      const [from, to] = span.map((at) => formatCount(span[1] - span[0] < 20 ? at : Math.round(at)));
      fill(heading, `From ${from} ms to ${to} ms`);
      fill(shares, stateShares(timesWithin(span)));
      fill(chart, sharesTrack(span), lanes, heapTrack(span), timeAxis(span));
      filter.value = LANES.some((lane) => lane.kind === route.kind) ? route.kind : "";
      list.show(filter.value ? (byKind.get(filter.value) ?? []) : events);
      fill(count, `${formatCount(list.rows.length)} in this range`);
    },
  };
}
