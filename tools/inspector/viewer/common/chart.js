// Charts over the time of the run. They are drawn in a fixed space that the browser stretches to fit.

const CHART_WIDTH = 1000;
const CHART_HEIGHT = 100;
const MOST_BINS = 120;

const chartX = ([from, to], at) => (CHART_WIDTH * (at - from)) / (to - from);
const chartY = (value, most) => CHART_HEIGHT * (1 - value / (most || 1));
const wholeRun = () => [0, Math.max(report.duration, 0.001)];

/** The slices that a span of time touches, in bins `{ first, end, from, to }` of `least` or more. */
function binsOf([from, to], least) {
  const { slice, times } = report.timeline;
  const [start, limit] = [Math.floor(from / slice), Math.min(times.length, Math.ceil(to / slice))];
  const size = Math.max(Math.ceil((limit - start) / MOST_BINS), limit - start > 10 * least ? least : 1);
  return range(Math.ceil((limit - start) / size)).map((index) => {
    const first = start + index * size;
    const end = Math.min(limit, first + size);
    return { first, end, from: first * slice, to: end * slice };
  });
}

/** `values` is by bin and then by series. */
function stackedShapes(span, bins, values, colours, most) {
  return colours.map((colour, series) => {
    const boxes = bins.map(({ from, to }, bin) => {
      const below = sum(values[bin].slice(0, series));
      const [bottom, top] = [chartY(below, most), chartY(below + values[bin][series], most)];
      return `M${chartX(span, from)} ${bottom}V${top}H${chartX(span, to)}V${bottom}z`;
    });
    return svg("path.area", { d: boxes.join(""), style: { fill: colour } });
  });
}

/** The words for one bin of a stacked chart, whose parts are `{ name, colour, value }`. */
function describeBin({ from, to }, parts, format) {
  const line = ({ name, colour, value }) =>
    value > 0 && el("div.part", el("span", swatch(colour), name), el("b", format(value)));
  return [el("div.muted", `${formatTime(from)} to ${formatTime(to)}`), parts.map(line).reverse()];
}

/** Follows the pointer over a plot with what `describe(at, tolerance)` says, where it says anything. */
function addTooltip(plot, span, describe) {
  const tooltip = el("div.tooltip", { role: "tooltip" });
  plot.addEventListener("pointerleave", () => tooltip.remove());
  plot.addEventListener("pointermove", ({ clientX, clientY }) => {
    const at = timeUnder(plot, span, clientX);
    const words = describe(at, (5 * (span[1] - span[0])) / plot.clientWidth);
    if (!words) return tooltip.remove();
    plot.append(fill(tooltip, words));
    tooltip.style.left = `${Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 8)}px`;
    tooltip.style.top = `${Math.min(clientY + 14, innerHeight - tooltip.offsetHeight - 8)}px`;
  });
}

function timeUnder(plot, [from, to], clientX) {
  const { left, width } = plot.getBoundingClientRect();
  return from + clamp((clientX - left) / width, 0, 1) * (to - from);
}

/** One labelled strip of a chart. */
function track({ name, note, height, span, shapes, describe }) {
  const space = { viewBox: `0 0 ${CHART_WIDTH} ${CHART_HEIGHT}`, preserveAspectRatio: "none" };
  const drawing = svg("svg", { ...space, role: "img", "aria-label": `${name} over time` }, shapes);
  const plot = el("div.plot", { style: { height: `${height}px` } }, drawing);
  addTooltip(plot, span, describe);
  return el("div.track", { "data-track": name }, el("div.label", name, el("span.muted", note)), plot);
}

/** Round times, from four to ten of them. */
function timeAxis([from, to]) {
  const unit = 10 ** Math.floor(Math.log10((to - from) / 10));
  const step = unit * [1, 2, 5, 10].find((factor) => (to - from) / (unit * factor) <= 10.001);
  const first = Math.ceil(from / step);
  const ticks = range(Math.floor(to / step) - first + 1).map((index) => {
    const at = (first + index) * step;
    const percent = (100 * (at - from)) / (to - from);
    const hasRoom = percent < 94;
    return hasRoom && el("span", { style: { left: `${percent}%` } }, `${formatCount(at)} ms`);
  });
  return el("div.track", el("div"), el("div.axis", ticks));
}
