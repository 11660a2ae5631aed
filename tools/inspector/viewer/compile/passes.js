// The graph after each pass, set against the graph before it. The fields are those of `report/detail.rs`.

/** Each change that a pass can make to a node, with the sign that marks it. */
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

/** The blocks that are drawn, each `{ block, rows, change }`. One that is gone stays if it has ghosts. */
function boxesOf(blocks, rows, before) {
  const [ids, oldIds] = [blocks, before.blocks].map((all) => new Set(all.map((block) => block.id)));
  const box = (block, change) => ({ block, change, rows: rows.get(block.id) ?? [] });
  const gone = before.blocks.filter((block) => !ids.has(block.id) && rows.has(block.id));
  return [
    ...blocks.map((block) => box(block, oldIds.has(block.id) ? null : "added")),
    ...gone.map((block) => box(block, "removed")),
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
    const boxes = boxesOf(blocks, rowsWithGhosts(entries, before.entries), before);
    const counts = { added: 0, removed: 0, moved: 0, rewritten: 0 };
    for (const { rows } of boxes) for (const { change } of rows) if (change) counts[change]++;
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
