// The graph after each pass, set against the graph before it. The fields are those of `report/detail.rs`.

/** Each change that a pass can make to a node or a block, with the sign that marks it. */
const CHANGES = { added: "+", removed: "−", moved: "↕", rewritten: "~" };

const valueList = (ids) => ids.map((id) => `v${id}`).join(", ");
const nodeText = (node) => `${node.op} ${valueList(node.operands)}`.trim();
const nodeLine = (node) => `v${node.id} = ${nodeText(node)}`;

/** By id, `{ node, block, isParameter }` for each node of the blocks, in order. */
function entriesOf(detail, blocks) {
  const entries = new Map();
  for (const block of blocks) {
    [...block.parameters, ...block.nodes].forEach((form, index) => {
      const node = detail.nodes[form];
      entries.set(node.id, { node, block, isParameter: index < block.parameters.length });
    });
  }
  return entries;
}

function changeBetween(old, now) {
  if (!old) return "added";
  if (old.block.id !== now.block.id) return "moved";
  const wording = ({ node }) => `${nodeText(node)} ${node.type} ${node.note}`;
  return old.node !== now.node && wording(old) !== wording(now) ? "rewritten" : null;
}

/** The ids of the fewest nodes whose moves explain the new order within each block. */
function reordered(entries, before) {
  const ranks = new Map(Array.from(before.keys(), (id, rank) => [id, rank]));
  const stayers = [...entries.values()].filter(({ old, block }) => old?.block.id === block.id);
  return [...groupBy(stayers, ({ block }) => block.id).values()].flatMap((own) => {
    // By length, the last link of the best chain of nodes that have kept their order.
    const chains = [];
    for (const { node } of own) {
      const length = partitionPoint(chains, (chain) => ranks.get(chain.id) < ranks.get(node.id));
      chains[length] = { id: node.id, earlier: chains[length - 1] };
    }
    const moved = new Set(own.map(({ node }) => node.id));
    for (let chain = chains.at(-1); chain; chain = chain.earlier) moved.delete(chain.id);
    return [...moved];
  });
}

/** By block id, the entries that are drawn. A removed node stays as a ghost, after the one it followed. */
function rowsWithGhosts(entries, before) {
  const [ghostsAfter, rows] = [new Map(), new Map()];
  let [block, survivor] = [];
  for (const [id, old] of before) {
    if (old.block !== block) [block, survivor] = [old.block, null];
    if (entries.get(id)?.block.id === block.id) survivor = id;
    if (entries.has(id)) continue;
    const ghost = { ...old, change: "removed" };
    if (survivor === null) addTo(rows, block.id, ghost);
    else addTo(ghostsAfter, survivor, ghost);
  }
  for (const [id, entry] of entries) {
    for (const row of [entry, ...(ghostsAfter.get(id) ?? [])]) addTo(rows, entry.block.id, row);
  }
  return rows;
}

/** The blocks that are drawn, each `{ block, rows, change }`. One that is gone stays as a ghost. */
function boxesOf(blocks, rows, before) {
  const [now, old] = [blocks, before.blocks].map((all) => new Map(all.map((block) => [block.id, block])));
  const box = (block, change) => ({ block, change, rows: rows.get(block.id) ?? [] });
  const ending = ({ end, edges }) => `${end} ${edges.map((edge) => edge.to)}`;
  const changeOf = (block) =>
    !old.has(block.id) ? "added" : ending(old.get(block.id)) !== ending(block) ? "rewritten" : null;
  return [
    ...blocks.map((block) => box(block, changeOf(block))),
    ...before.blocks.filter((block) => !now.has(block.id)).map((block) => box(block, "removed")),
  ];
}

/** Each is `{ index, name, blocks, entries, boxes, counts, isIdle, duration, replaced }`. */
function comparePasses(detail) {
  const [passes, stages] = [[], [...detail.stages]];
  for (const [index, { name, replaced, blocks: forms }] of detail.passes.entries()) {
    const blocks = forms.map((form) => detail.blocks[form]);
    const entries = entriesOf(detail, blocks);
    const before = passes.at(-1) ?? { blocks, entries };
    for (const [id, entry] of entries) {
      entry.old = before.entries.get(id);
      entry.change = changeBetween(entry.old, entry);
    }
    for (const id of reordered(entries, before.entries)) entries.get(id).change = "moved";
    const boxes = boxesOf(blocks, rowsWithGhosts(entries, before.entries), before);
    const counts = { added: 0, removed: 0, moved: 0, rewritten: 0 };
    for (const box of boxes) for (const { change } of [box, ...box.rows]) if (change) counts[change]++;
    const isIdle = index > 0 && String(forms) === String(detail.passes[index - 1].blocks);
    const stage = stages.findIndex(([stageName]) => stageName === name);
    const duration = stage < 0 ? null : stages.splice(stage, 1)[0][1];
    passes.push({
      index,
      name,
      blocks,
      entries,
      boxes,
      counts,
      isIdle,
      duration,
      replaced: new Map(replaced),
    });
  }
  return { passes, otherStages: stages };
}

/** By its index, or by name the last run that changed something. The default is the last pass. */
function passIn(passes, text) {
  const runs = passes.filter((pass) => pass.name === text);
  return itemAt(passes, text) ?? runs.findLast((pass) => !pass.isIdle) ?? runs.at(-1) ?? passes.at(-1);
}

/** What each pass did to a node, as `{ pass, words }`. */
function historyOf(passes, id) {
  return passes.flatMap((pass) => {
    const [entry, old] = [pass, passes[pass.index - 1]].map((it) => it?.entries.get(id));
    if (entry && !old) return { pass, words: "made" };
    if (entry?.change === "moved") return { pass, words: `moved to block${entry.block.id}` };
    if (entry?.change) return { pass, words: entry.change };
    if (entry || !old) return [];
    return { pass, words: pass.replaced.has(id) ? `replaced with v${pass.replaced.get(id)}` : "removed" };
  });
}
