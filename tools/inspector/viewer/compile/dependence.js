// What one value depends on. The nodes are in the order of the program, with the arrows of data on their
// left and those of effects on their right, so an arrow that points up has come round a loop.

const DEFAULT_DEPTH = 3;
const CARD_PITCH = ROW_HEIGHT + 10;

const overlaps = (a, b) => a !== undefined && b !== undefined && a[0] < b[1] && b[0] < a[1];

/** Gives a function from an entry of the pass to the ids that it depends on, as `{ data, effect }`. */
function dependenciesIn(pass) {
  const contents = groupBy(pass.entries.values(), (entry) => entry.block.id);
  const arrivals = groupBy(
    pass.blocks.flatMap((block) => block.edges.map((edge) => ({ ...edge, from: block.id }))),
    (edge) => edge.to,
  );
  const predecessors = (id) => (arrivals.get(id) ?? []).map((edge) => edge.from);

  /** On each path back from the node, the first write to what it reads. */
  function nearestWrites({ node, block }, position) {
    const lastWrite = (entries = []) =>
      entries.findLast((it) => overlaps(it.node.writes, node.reads))?.node.id;
    const local = lastWrite(contents.get(block.id).slice(0, position));
    if (local !== undefined) return [local];
    const writeIn = memoize((id) => lastWrite(contents.get(id)));
    const reached = closure(predecessors(block.id), (id) =>
      writeIn(id) === undefined ? predecessors(id) : [],
    );
    return reached.map(writeIn).filter((id) => id !== undefined);
  }

  return (entry) => {
    const { node, block, isParameter } = entry;
    const position = contents.get(block.id).indexOf(entry);
    const passed = isParameter ? (arrivals.get(block.id) ?? []).map((edge) => edge.arguments[position]) : [];
    const data = [...new Set([...node.operands, ...passed])].filter((id) => pass.entries.has(id));
    return { data, effect: node.reads ? nearestWrites(entry, position) : [] };
  };
}

/** Gives the `distances` of the nodes within `depth` of the root, their `edges`, and those `cut` short. */
function traceDependencies(pass, root, depth) {
  const dependenciesOf = dependenciesIn(pass);
  const [distances, edges, cut] = [new Map([[root, 0]]), [], new Set()];
  for (const [to, distance] of distances) {
    for (const [kind, sources] of Object.entries(dependenciesOf(pass.entries.get(to)))) {
      for (const from of sources) {
        if (!distances.has(from) && distance < depth) distances.set(from, distance + 1);
        if (distances.has(from)) edges.push({ kind, from, to });
        else cut.add(to);
      }
    }
  }
  return { distances, edges, cut };
}

/** The arrows from one node share a lane, and short ones get the inner lanes. */
function dependenceArrows(edges, kind, cards) {
  const bundles = Array.from(
    groupBy(
      edges.filter((edge) => edge.kind === kind),
      (edge) => edge.from,
    ).values(),
  );
  const reach = (bundle) =>
    boundsOf([bundle[0].from, ...bundle.map((it) => it.to)].map((id) => cards.get(id)));
  const [side, outward] = kind === "data" ? [0, -1] : [BLOCK_WIDTH, 1];
  const taken = [];
  const spans = bundles.map((bundle) => ({ bundle, ...reach(bundle) })).sort((a, b) => a.height - b.height);
  return spans.flatMap(({ bundle, y, height }) => {
    // An arrow leaves low on its card and arrives high, so two that only meet at a card can share a lane.
    const span = [y + ROW_HEIGHT / 2, y + height - ROW_HEIGHT / 2];
    const isDownward = bundle.every(({ from, to }) => cards.get(from).y < cards.get(to).y);
    if (!isDownward) [span[0], span[1]] = [y, y + height];
    let lane = 0;
    while (taken[lane]?.some((other) => overlaps(other, span))) lane++;
    (taken[lane] ??= []).push(span);
    const x = side + outward * (18 + 9 * lane);
    return bundle.map(({ from, to }) => {
      const [start, end] = [cards.get(from).y + ROW_HEIGHT - 3, cards.get(to).y + 5];
      const points = [
        [side, start],
        [x, start],
        [x, end],
        [side, end],
      ];
      return arrowItem(points, { class: kind, "data-dependence": `${from}-${to}` });
    });
  });
}

/** As `flowScene`, and `isCut` if a greater depth would show more. */
function dependenceScene(pass, root, depth, lights) {
  const { distances, edges, cut } = traceDependencies(pass, root, depth);
  const entries = [...pass.entries.values()].filter(({ node }) => distances.has(node.id));
  const [headings, cards] = [[], new Map()];
  let y = 0;
  const place = (draw, height) => ({ x: 0, y: (y += height) - height, width: BLOCK_WIDTH, height: 20, draw });
  for (const [block, own] of groupBy(entries, (entry) => entry.block)) {
    const loop = block.loops.length > 0 && ` · in the loop of block${block.loops[0]}`;
    headings.push(place(() => el("div.card-heading", `block${block.id}`, loop), 22));
    for (const entry of own) {
      const { id } = entry.node;
      const classes = [id === root && "root", cut.has(id) && "cut"];
      const draw = () => el("div.dependence-card", { class: classes }, nodeRow(entry, lights));
      cards.set(id, { ...entry, ...place(draw, CARD_PITCH) });
    }
  }
  const arrows = ["data", "effect"].flatMap((kind) => dependenceArrows(edges, kind, cards));
  const spots = [...cards.values()];
  return { items: [...headings, ...arrows, ...spots], spots, isCut: cut.size > 0 };
}
