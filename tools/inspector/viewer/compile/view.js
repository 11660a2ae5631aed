// One compile at every stage, in panes that follow one selection.

const NO_DETAIL = { frames: [], bytecode: [], remarks: [], stages: [], passes: [], blocks: [], nodes: [] };

function readCompile(compile, unpacked) {
  const noCode = Object.fromEntries(CODE_LISTS.map((list) => [list, []]));
  const detail = unpacked ?? { ...NO_DETAIL, ...noCode };
  const timeBy = (keyOf) => {
    const groups = groupBy(
      detail.assembly.filter((line) => line.time && keyOf(line) !== undefined),
      keyOf,
    );
    return new Map(Array.from(groups, ([key, lines]) => [key, sum(lines, (line) => line.time)]));
  };
  const timeByNode = timeBy((line) => line.node);
  const timeByOrigin = timeBy(({ origin }) => origin && originKey(origin));
  return { compile, detail, timeByNode, timeByOrigin, links: new Links(detail), ...comparePasses(detail) };
}

function panesOf(code) {
  const { frames, passes, lir, allocated, assembly } = code.detail;
  return [
    sourcePane(code),
    frames.length > 0 && bytecodePane(code),
    passes.length > 0 && new MirPane(code),
    lir.length + allocated.length > 0 && lirPane(code),
    assembly.length > 0 && assemblyPane(code),
  ].filter(Boolean);
}

const hiddenIn = (route) => route.hide?.split(",") ?? [];

function togglePane({ name }) {
  const hidden = new Set(hiddenIn(currentRoute()));
  if (!hidden.delete(name)) hidden.add(name);
  amend({ hide: [...hidden].join(",") || null });
}

const widenPane = ({ name }) => amend({ wide: currentRoute().wide === name ? null : name });

function framePane(pane, onActive) {
  pane.toggle = button(pane.title, () => togglePane(pane));
  pane.widener = signButton("↔", `Widen ${pane.title}`, () => widenPane(pane));
  const tools = el(
    "span.tools",
    pane.widener,
    signButton("×", `Hide ${pane.title}`, () => togglePane(pane)),
  );
  const note = pane.note && el("span.muted", { title: pane.note }, pane.note);
  const head = el("div.pane-head", el("h2", pane.title), pane.tools, note, tools);
  const attributes = { "data-pane": pane.name, onpointerdown: onActive, onfocusin: onActive };
  pane.element = el("section.pane", attributes, head, pane.body);
}

/** The graph needs room, so the panes on each side of it share a column. Without it, each has its own. */
function arrangePanes(grid, panes, route) {
  const visible = panes.filter((pane) => !hiddenIn(route).includes(pane.name));
  const graph = visible.findIndex((pane) => pane.name === "mir");
  const groups =
    graph < 0
      ? visible.map((pane) => [pane])
      : [visible.slice(0, graph), [visible[graph]], visible.slice(graph + 1)];
  const columns = groups.filter((column) => column.length > 0);
  const weight = (column) =>
    (column[0].name === "mir" ? 1.7 : 1) * (column.some((pane) => pane.name === route.wide) ? 2.2 : 1);
  grid.style.gridTemplateColumns = columns.map((column) => `minmax(0, ${weight(column)}fr)`).join(" ");
  columns.forEach((column, across) =>
    column.forEach(({ element }, down) => {
      element.style.gridArea = `${down + 1} / ${across + 1} / span ${3 - column.length}`;
    }),
  );
  for (const pane of panes) {
    pane.element.hidden = !visible.includes(pane);
    setPressed(pane.toggle, visible.includes(pane));
    setPressed(pane.widener, pane.name === route.wide);
  }
  return visible;
}

/** The foot of the view tells the story of the selected node. */
function describeSelection({ passes, links }, { selection, node, places }) {
  if (!selection)
    return el("span.muted", "Select anything to light up what it came from and what it became.");
  const clear = signButton("×", "Clear the selection", () => select(null));
  if (!node) {
    const [place] = [...places.keys()].filter((id) => id !== undefined);
    if (place === undefined) return [clear, el("span.muted", "Nothing is linked to this.")];
    return [clear, placeLink(place), el("code", quotedText(report.places[place]))];
  }
  const step = ({ pass, words }) =>
    button([el("b", pass.name), words], () => amend({ pass: pass.index }), { class: "chip" });
  const exit =
    node.exit && `${GUARD_SIGN} bails out${node.exit.length > 0 ? " with " : ""}${valueList(node.exit)}`;
  const facts = [node.type, node.note, exit].filter(Boolean).join(" · ");
  return [
    clear,
    el("code", codeText(nodeLine(node))),
    el("span.muted.words", { title: facts }, facts),
    placeLink(links.placeOf(node.origin)?.id),
    el("span.tools.history", historyOf(passes, node.id).map(step)),
  ];
}

function searchCompile({ detail, links, passes }, current, pattern) {
  const [route, results] = [currentRoute(), []];
  const offer = (kind, text, aside, changes) =>
    pattern.test(text) &&
    results.push(searchResult(kind, { ...route, ...changes }, () => el("code", text.trim()), aside));
  // A node that this pass lacks is shown in the last pass that has it.
  for (const id of links.nodes.keys()) {
    const pass = current.entries.has(id) ? current : passes.findLast((it) => it.entries.has(id));
    const { node } = pass.entries.get(id);
    const changes = { select: `node:${id}`, pass: pass.index };
    offer("MIR", `${nodeLine(node)}  ${node.note ?? ""}`, () => `after ${pass.name}`, changes);
  }
  results.sort((a, b) => (b.route.pass === current.index) - (a.route.pass === current.index));
  for (const { key, instruction, place } of links.origins.values()) {
    offer("bytecode", instruction.text, () => fileAndLine(place), { select: `bytecode:${key}` });
  }
  for (const list of CODE_LISTS) {
    detail[list].forEach(({ text }, index) => {
      const aside = () => ({ lir: "virtual", allocated: "allocated" })[list];
      offer(list === "assembly" ? list : "LIR", text, aside, { select: `${list}:${index}`, lir: aside() });
    });
  }
  return results;
}

function openCompile(route, detail) {
  const compile = compileIn(route);
  if (!compile) {
    const words = el("p", "No function ran often enough to leave the interpreter.");
    return { element: el("div.page", el("div.card.empty", el("h3", "Nothing was compiled"), words)) };
  }
  const code = readCompile(compile, detail);
  const panes = panesOf(code);
  const mir = panes.find((pane) => pane.name === "mir");
  let [active, visible, state] = [];
  function activate(pane) {
    active = pane;
    for (const other of panes) other.element.classList.toggle("active", other === pane);
  }
  const stepPane = (by) => activate(visible.at((visible.indexOf(active) + by) % visible.length));
  for (const pane of panes) framePane(pane, () => activate(pane));

  const grid = el(
    "div.panes",
    panes.map((pane) => pane.element),
  );
  const [notices, foot] = [el("div"), el("div.selection-bar", { "aria-live": "polite" })];
  return {
    element: el(
      "div.compile-view",
      compileBar(
        compile,
        panes.map((pane) => pane.toggle),
      ),
      notices,
      grid,
      foot,
    ),
    search: (pattern) => searchCompile(code, state.pass, pattern),
    keys: [
      stepKeys("line of the active pane", (by) => active?.step(by)),
      {
        does: "Activate the previous or next pane",
        actions: { h: () => stepPane(-1), l: () => stepPane(1) },
      },
      { does: "Widen the active pane", actions: { w: () => active && widenPane(active) } },
      { does: "Clear the selection", actions: { Escape: () => select(null) } },
      ...(mir?.keys ?? []),
      {
        does: "Hotter or colder compile; choose one",
        actions: {
          ",": () => stepCompile(compile, -1),
          ".": () => stepCompile(compile, 1),
          c: showCompileChooser,
        },
      },
    ],
    update(route) {
      const pass = passIn(code.passes, route.pass);
      const shouldReveal = ["select", "hide", "wide"].some((name) => route[name] !== state?.route[name]);
      state = { route, pass, lights: code.links.follow(route.select ?? "", pass) };
      fill(notices, compileNotices(compile, route));
      fill(foot, describeSelection(code, state.lights));
      visible = arrangePanes(grid, panes, route);
      if (!visible.includes(active)) activate(visible.includes(mir) ? mir : visible[0]);
      for (const pane of visible) pane.update(state, shouldReveal);
    },
  };
}
