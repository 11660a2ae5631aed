// One file, with its samples and findings, and the compiles of the function at the chosen place.

const HOT_LINES = 8;

/** The position that a route names. Failing that it is the hottest place, if there is any. */
function positionIn(route) {
  const source = itemAt(report.sources, route.source);
  const [line, column] = [route.line, route.column].map((text) => Math.max(1, Math.floor(numberIn(text, 1))));
  if (source) return { source: source.id, line, column };
  return (
    itemAt(report.places, route.place) ?? report.places.reduce((a, b) => (a?.time >= b.time ? a : b), null)
  );
}

const positionRoute = ({ source, line, column }) => ({ view: "source", source, line, column });

/** The innermost of the functions that the report knows. */
function functionAt(position) {
  const around = report.functions.filter((fn) => isWithin(extentOf(fn), position));
  const inward = ([a, aEnd], [b, bEnd]) => comparePlaces(a, b) || comparePlaces(bEnd, aEnd);
  return around.sort((a, b) => inward(extentOf(a), extentOf(b))).at(-1);
}

function functionPanel(position) {
  const fn = functionAt(position);
  if (!fn) return section("Function", null, el("p.muted", "No function here was sampled or compiled."));
  const entry = (compile) =>
    el(
      "li",
      el("div.part", compileChip(compile, position.id), el("b", formatTime(compile.time))),
      compile.discarded !== null && el("div.muted", "Discarded: ", compile.discarded),
    );
  const compiles = compilesOf(fn).map(entry);
  const times = el("p", `${formatTime(sum(fn.ownTime))} of its own, ${formatTime(fn.totalTime)} in total.`);
  return [
    section(el("code", fn.name), null, times, sum(fn.ownTime) > 0 && stateShares(fn.ownTime)),
    section("Compiles", null, compiles.length > 0 ? el("ul", compiles) : el("p.muted", "It has none.")),
  ];
}

function hotLinesPanel(rows) {
  const ranked = rows.filter((row) => row.time > 0).sort((a, b) => b.time - a.time);
  const entry = ({ places, time }) => el("li.part", placeLink(places[0].id), el("b", shareOfRun(time)));
  return ranked.length > 0 && section("Hottest lines", null, el("ul", ranked.slice(0, HOT_LINES).map(entry)));
}

/** Where a row of text starts, or better its first place. */
const positionOfRow = (row) => row.places[0] ?? positionAt(row.source, row.start);

function openSource(route) {
  let position = positionIn(route);
  if (!position) return { element: el("p.empty", "This report has no source.") };
  const source = report.sources[position.source];
  const rows = sourceRows(source.id, report.places);
  for (const row of rows) row.time = sum(row.places, (place) => place.time);
  const most = greatest(rows, (row) => row.time);
  const findingsAt = groupBy(report.findings, (finding) => finding.place);

  let chosen;
  function drawRow(row, index) {
    const marked = { ...row, places: index === chosen ? [position] : [] };
    const findings = row.places.flatMap((place) => findingsAt.get(place.id) ?? []);
    const note = (it) => el("a.inline-note", { href: hashOf(findingRoute(it)) }, "▲ ", prose(it.title));
    const onclick = ({ target }) => !target.closest("a") && getSelection().isCollapsed && choose(index);
    return el(
      "div.row",
      { class: index === chosen && "selected", "data-line": row.line, onclick },
      heat(row.time, report.time, most),
      el("span.line-number", rows[index - 1]?.line === row.line ? "↪" : row.line),
      el(
        "span.text",
        rowText(hasText(source.id) ? marked : row, (_, token) => el("mark", token)),
      ),
      findings.map(note),
    );
  }
  function choose(index) {
    if (!rows[index]) return;
    const there = positionOfRow(rows[index]);
    go(there.id === undefined ? positionRoute(there) : placeRoute(there.id));
  }

  const [list, panel] = [new RowList("Source", drawRow), el("div")];
  const files = el(
    "select",
    { "aria-label": "File", onchange: () => go({ view: "source", source: files.value }) },
    report.sources.map(({ id, name }) =>
      el("option", { value: id, selected: id === source.id || null }, name),
    ),
  );
  const note = hasText(source.id)
    ? "The margin has each line's share of the run's time."
    : "The text of this file was left out. These are the lines that the report refers to.";
  const text = el("div.pane", el("div.pane-head", files, el("span.muted", note)), list.element);
  return {
    element: el("div.source-view", text, el("aside", panel, hotLinesPanel(rows))),
    keys: [stepKeys("line", (by) => choose(chosen + by))],
    update(route) {
      position = positionIn(route);
      chosen = rowIndexOf(rows, position);
      list.show(rows);
      list.reveal(chosen);
      list.element.querySelector(".selected mark")?.scrollIntoView({ block: "nearest", inline: "nearest" });
      fill(panel, functionPanel(position));
    },
  };
}
