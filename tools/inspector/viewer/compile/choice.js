// Which compile is shown, and the bar that tells of it and leads to the others.

function compileNamedBy(route) {
  if (route.compile !== undefined) return itemAt(report.compiles, route.compile);
  const allows = (wanted, name) => wanted === undefined || wanted === name;
  return rankedCompiles().find(
    (it) =>
      allows(route.function, report.functions[it.function].name) &&
      allows(route.tier, report.states[it.tier].name),
  );
}

const compileIn = (route) => compileNamedBy(route) ?? rankedCompiles()[0];

/** The arrangement of the panes carries over to another compile. */
function routeToOther({ id }) {
  const { hide, wide, layout, lir } = currentRoute();
  return { ...compileRoute(id), hide, wide, layout, lir };
}

function stepCompile(compile, by) {
  const other = rankedCompiles()[rankedCompiles().indexOf(compile) + by];
  if (other) go(routeToOther(other));
}

function showCompileChooser() {
  function entry(compile) {
    const fn = report.functions[compile.function];
    const where = fn.extent ? fileAndLine(extentOf(fn)[0]) : "";
    const notes = [compile.discarded !== null && "discarded", !hasDetail(compile) && "source only"].filter(
      Boolean,
    );
    const draw = () => [
      el("b.share", shareOfRun(compile.time)),
      el("span.words", el("code", fn.name), " ", el("span.muted", where)),
      notes.map((note) => el("span.tag", note)),
      el("span.tier", tierLabel(compile)),
    ];
    const text = [fn.name, where, report.states[compile.tier].name, ...notes].join(" ");
    return { route: routeToOther(compile), draw, text };
  }
  const entries = rankedCompiles().map(entry);
  showChooser("Filter compiles by function, file or tier", (query) => {
    const patterns = query.split(/\s+/).map((word) => patternFor(word));
    return entries.filter(({ text }) => patterns.every((pattern) => pattern.test(text)));
  });
}

function compileBar(compile, paneToggles) {
  const rank = [rankedCompiles().indexOf(compile) + 1, report.compiles.length].map(formatCount).join(" of ");
  const label = [el("code", report.functions[compile.function].name), el("span", tierLabel(compile))];
  const facts = [
    `ran for ${formatTime(compile.time)} (${shareOfRun(compile.time)})`,
    formatBytes(compile.bytes),
    `compiled in ${formatTime(compile.duration)}`,
    `installed at ${formatTime(compile.at)}`,
  ].join(" · ");
  const discarded = compile.discarded !== null && `discarded: ${compile.discarded}`;
  return el(
    "div.compile-bar",
    signButton("‹", "Hotter compile", () => stepCompile(compile, -1)),
    signButton("›", "Colder compile", () => stepCompile(compile, 1)),
    button([label, el("span.muted", rank, " ▾")], showCompileChooser, {
      class: "picker",
      title: "Choose a compile",
    }),
    el("span.muted.words", { title: facts }, facts),
    discarded && el("span.discarded.words", { title: discarded }, discarded),
    el("span.tools.segments", { role: "group", "aria-label": "Panes" }, paneToggles),
  );
}

function compileNotices(compile, route) {
  const notices = [
    !compileNamedBy(route) && "This report has no such compile, so here is its hottest.",
    !hasDetail(compile) &&
      "The bytecode, IR and assembly of this compile were left out to keep the report small.",
  ];
  return notices.map((text) => text && el("div.notice", prose(text)));
}
