// The MIR pane: the list of passes, one of the two graphs, and the pass's remarks.

const ZOOM_STEP = 1.4;

const stageTime = (duration) =>
  el("span.duration", duration === 0 ? "<1 µs" : duration && formatTime(duration));

function passButton(pass) {
  const counts = Object.entries(pass.counts).filter(([, count]) => count > 0);
  const words = counts.map(([change, count]) => `${count} ${change}`).join(", ");
  const outcome = pass.isIdle ? "changed nothing" : words || plural(pass.entries.size, "node");
  const title = `${pass.name}: ${outcome}`;
  // Most changes rewrite their users too, so that count is given only where it is the whole story.
  const brief = counts.filter(([change]) => change !== "rewritten" || counts.length === 1);
  const figures = brief.map(([change, count]) => el(`span.count.${change}`, CHANGES[change], count));
  const label = [el("span.name", pass.name), figures, stageTime(pass.duration)];
  return button(label, () => amend({ pass: pass.index }), { class: ["pass", pass.isIdle && "idle"], title });
}

function remarksOf(pass, detail) {
  const entry = ({ place, text }) => {
    const label = [el("span.place", `line ${report.places[place].line}`), el("span", text)];
    return button(label, () => select(`place:${place}`), { class: ["plain", "remark"] });
  };
  const remarks = detail.remarks.filter((remark) => remark.pass === pass.name).map(entry);
  return remarks.length > 0 && [el("div.muted", `What ${pass.name} said, in all its runs`), remarks];
}

function graphLegend(isFlow) {
  const changes = Object.entries(CHANGES).map(([change, sign]) =>
    el("li", el(`b.count.${change}`, sign), change),
  );
  const arrows = ["data", "effect"].map((kind) => el("li", el(`span.sample.${kind}`), `by ${kind}`));
  const guard = el("li", el("b.guard-sign", GUARD_SIGN), "guard");
  return isFlow ? [changes, guard] : [arrows, el("li", el("span.sample.cut"), "has more"), guard];
}

class MirPane {
  name = "mir";
  title = "MIR";
  viewport = new Viewport("Graph of MIR");
  #scene = { spots: [] };

  constructor({ detail, links, passes, otherStages, timeByNode }) {
    Object.assign(this, { detail, links, passes, timeByNode });
    this.positions = memoize((only) => layOut(only ? [only] : passes));
    this.buttons = passes.map(passButton);
    this.flow = button("Control flow", () => amend({ graph: null, root: null, depth: null }));
    this.dependence = button("Dependence", () => this.showDependence());
    this.tools = el("span.segments", this.flow, this.dependence);

    this.compact = button("Compact", () => amend({ layout: this.isCompact ? null : "compact" }), {
      title: "Lay out this pass alone, with no room for what other passes have",
    });
    this.nextChange = button("Next change", () => this.selectNextChange());
    this.depthLabel = el("span.muted");
    this.deeper = button("Deeper", () => amend({ depth: this.depth + 1 }));
    this.shallower = button("Shallower", () => amend({ depth: this.depth - 1 }));
    [this.hint, this.legend, this.remarks] = [el("p.empty"), el("ul.legend"), el("div.drawer.remarks")];
    const controls = el(
      "div.graph-tools",
      [this.nextChange, this.compact, this.shallower, this.deeper, this.depthLabel],
      el(
        "span.tools",
        signButton("−", "Zoom out", this.zoomOut),
        signButton("+", "Zoom in", this.zoomIn),
        button("Fit", this.showAll),
      ),
    );
    const stage = ([name, duration]) => el("div.pass.stage", el("span.name", name), stageTime(duration));
    const list = el("nav.passes", { "aria-label": "Passes" }, this.buttons, otherStages.map(stage));
    const graph = el("div.graph", controls, this.hint, this.viewport.element, this.legend, this.remarks);
    this.body = el("div.mir", list, graph);
  }

  zoomIn = () => this.viewport.zoom(ZOOM_STEP);
  zoomOut = () => this.viewport.zoom(1 / ZOOM_STEP);
  showAll = () => this.viewport.fit();
  showDependence = () => amend({ graph: "dependence", root: this.lights.node?.id });

  update({ route, pass, lights }, shouldReveal) {
    Object.assign(this, { pass, lights, isFlow: route.graph !== "dependence" });
    this.isCompact = route.layout === "compact";
    this.depth = Math.max(1, Math.floor(numberIn(route.depth, DEFAULT_DEPTH)));
    const root = this.isFlow ? undefined : this.#rootIn(route);
    if (this.isFlow)
      this.#scene = flowScene(pass, this.positions(this.isCompact && pass), this.links, lights);
    else if (root === undefined) this.#scene = { items: [], spots: [] };
    else this.#scene = dependenceScene(pass, root, this.depth, lights);
    this.#updateControls(root);
    this.viewport.show(this.#scene.items);

    // The same picture is left where the user put it, from pass to pass.
    const picture = this.isFlow ? `flow ${this.isCompact}` : `${root} ${this.depth}`;
    const isNew = picture !== this.picture;
    this.picture = picture;
    if (isNew) this.viewport.fit(this.isFlow ? BLOCK_WIDTH + 2 * COLUMN_GAP : Infinity);
    if (isNew || shouldReveal) this.#reveal(isNew);
  }

  /** With nothing lit, a graph opens on what its pass changed, or else on its hottest node. */
  #reveal(isNew) {
    const { spots } = this.#scene;
    const opening = () =>
      brightest(spots, (spot) => spot.change && "lit") ??
      hottest(spots, ({ node }) => this.timeByNode.get(node?.id));
    // Constants gather in the entry block, far from the work that they are for.
    const isWork = (spot) => !spot.node?.op.startsWith("const") || this.#emphasisOf(spot) === "selected";
    const work = brightest(spots, (spot) => isWork(spot) && this.#emphasisOf(spot));
    const run = work ?? brightest(spots, this.#emphasisOf) ?? (isNew && opening());
    if (!run) return;
    const [first, last] = run.map((index) => spots[index]);
    this.viewport.reveal({ ...first, height: Math.max(0, last.y - first.y) + last.height });
  }

  /** The value that the route names or else the selected one, or what stands for it in this pass. */
  #rootIn(route) {
    const { node, nodes } = route.root ? this.links.follow(`node:${route.root}`, this.pass) : this.lights;
    return [node?.id, ...nodes.keys()].find((id) => this.pass.entries.has(id));
  }

  #updateControls(root) {
    const { isFlow, pass } = this;
    this.buttons.forEach((it, index) => setPressed(it, index === pass.index));
    this.buttons[pass.index].scrollIntoView({ block: "nearest" });
    setPressed(this.flow, isFlow);
    setPressed(this.dependence, !isFlow);
    setPressed(this.compact, this.isCompact);
    this.compact.hidden = this.nextChange.hidden = !isFlow;
    this.deeper.hidden = this.shallower.hidden = isFlow;
    this.nextChange.disabled = sum(Object.values(pass.counts)) === 0;
    this.deeper.disabled = !this.#scene.isCut;
    this.shallower.disabled = this.depth === 1;
    fill(this.depthLabel, root !== undefined && `v${root} to depth ${this.depth}`);
    fill(
      this.hint,
      !isFlow && root === undefined && "Select a value of this pass to see what it depends on.",
    );
    fill(this.legend, graphLegend(isFlow));
    fill(this.remarks, remarksOf(pass, this.detail));
  }

  #selectionOf = ({ node, block }) => (node ? `node:${node.id}` : `block:${block.id}`);
  #emphasisOf = (spot) => {
    const strength = spot.node ? this.lights.nodes.get(spot.node.id) : this.lights.blocks.get(spot.block.id);
    return emphasis(this.lights, this.#selectionOf(spot), strength);
  };

  step(by) {
    stepSelection(this.#scene.spots, by, this.#selectionOf, this.#emphasisOf);
  }

  selectNextChange() {
    const changed = this.#scene.spots.filter((spot) => spot.change).map(this.#selectionOf);
    if (changed.length > 0) select(changed[(changed.indexOf(this.lights.selection) + 1) % changed.length]);
  }

  stepPass(by, skipsIdle) {
    const { passes, pass } = this;
    const ahead = by > 0 ? passes.slice(pass.index + 1) : passes.slice(0, pass.index).reverse();
    const next = ahead.find((it) => !(skipsIdle && it.isIdle));
    if (next) amend({ pass: next.index });
  }

  keys = [
    {
      does: "Previous or next pass that changed something",
      actions: { "[": () => this.stepPass(-1, true), "]": () => this.stepPass(1, true) },
    },
    { does: "Previous or next pass", actions: { "{": () => this.stepPass(-1), "}": () => this.stepPass(1) } },
    { does: "Select the pass's next change", actions: { n: () => this.selectNextChange() } },
    {
      does: "What the selected value depends on; control flow",
      actions: { d: () => this.showDependence(), f: () => this.flow.click() },
    },
    zoomKeys(this.zoomIn, this.zoomOut, this.showAll),
  ];
}
