// Where the blocks of a control-flow graph go.
//
// Each block gets one layer and one column for all passes, so the graph holds still from one to the next.
// Blocks that are never there together may share room. A loop has its layers to itself, which lets a plain
// box enclose it.

const BLOCK_WIDTH = 320;
const COLUMN_GAP = 44;
const LAYER_GAP = 36;
/** The room that each loop takes at its sides and foot, and for its label. */
const LOOP_MARGIN = 14;
const LOOP_HEAD = 22;

/** A box has a head, its rows, and the end of the block. */
const boxHeight = (box) => (box.rows.length + 2) * ROW_HEIGHT + 6;
const columnX = (column) => column * (BLOCK_WIDTH + COLUMN_GAP);
const isHeader = (block) => block.loops[0] === block.id;

/** The order of the last pass, with each block that it lacks put after the one that it followed earlier. */
function preferredOrder(passes) {
  const next = new Map([["start", null]]);
  for (const { boxes } of passes.toReversed()) {
    let previous = "start";
    // A removed block has its true place in the pass before, if that is among these.
    const listed = passes.length > 1 ? boxes.filter((box) => box.change !== "removed") : boxes;
    for (const { block } of listed) {
      if (!next.has(block.id)) next.set(block.id, next.get(previous)).set(previous, block.id);
      previous = block.id;
    }
  }
  const order = [];
  for (let id = next.get("start"); id !== null; id = next.get(id)) order.push(id);
  return order;
}

/**
 * By id, what any pass says of each block. `sources` are the slots with a forward edge to it. Sets of passes
 * are bits: where it is `alive`, has a `presence` if only as a ghost, and is in each of its `loops`.
 */
function gatherSlots(passes) {
  const slot = (id) => [
    id,
    { id, sources: new Set(), loops: new Map(), alive: 0n, presence: 0n, isCold: false },
  ];
  const slots = new Map(preferredOrder(passes).map(slot));
  passes.forEach(({ blocks, boxes }, index) => {
    const bit = 1n << BigInt(index);
    for (const { block } of boxes) slots.get(block.id).presence |= bit;
    for (const { id, isCold, loops, edges } of blocks) {
      const own = Object.assign(slots.get(id), { isCold });
      own.alive |= bit;
      for (const header of loops) own.loops.set(header, (own.loops.get(header) ?? 0n) | bit);
      for (const { to } of edges) if (!loops.includes(to)) slots.get(to).sources.add(own);
    }
  });
  return slots;
}

/**
 * Passes order their blocks differently, so this finds an order that suits them all: each block comes after
 * its sources, and a loop is finished before it is left. Where they contradict each other, preference rules.
 */
function commonOrder(slots) {
  const [waiting, order, openLoops] = [[...slots.values()], new Set(), []];
  const isReady = (slot) => [...slot.sources].every((source) => order.has(source));
  while (waiting.length > 0) {
    const isInside = (slot) => openLoops.length === 0 || slot.loops.has(openLoops.at(-1));
    while (!waiting.some(isInside)) openLoops.pop();
    const next = waiting.find((slot) => isInside(slot) && isReady(slot)) ?? waiting.find(isInside);
    waiting.splice(waiting.indexOf(next), 1);
    order.add(next);
    if (next.loops.has(next.id)) openLoops.push(next.id);
  }
  return [...order];
}

/** A band of layers starts wherever any pass enters or leaves a loop. */
function markBands(passes, order) {
  for (const { blocks } of passes) {
    const innermostLoop = new Map(blocks.map((block) => [block.id, block.loops[0]]));
    let loop;
    for (const slot of order.filter(({ id }) => innermostLoop.has(id))) {
      slot.startsBand ||= innermostLoop.get(slot.id) !== loop;
      loop = innermostLoop.get(slot.id);
    }
  }
}

/** Puts each block below its sources, and each band below all before it. Gives the slots by layer. */
function assignLayers(order) {
  const layers = [];
  let floor = 0;
  for (const slot of order) {
    if (slot.startsBand) floor = layers.length;
    slot.above = [...slot.sources].filter((source) => source.layer >= floor);
    slot.layer = Math.max(
      floor,
      greatest(slot.above, (source) => source.layer + 1),
    );
    (layers[slot.layer] ??= []).push(slot);
  }
  return layers;
}

/** Puts each block under its leftmost source if there is room. Hot blocks and lasting ones choose first. */
function assignColumns(layers) {
  const taken = layers.map(() => []);
  const wanted = ({ above }) => {
    const columns = above.flatMap((source) => source.column ?? []);
    return columns.length > 0 ? Math.min(...columns) : 0;
  };
  function place(slot, least) {
    const columns = taken[slot.layer];
    for (slot.column = least; (columns[slot.column] ?? 0n) & slot.presence;) slot.column++;
    columns[slot.column] = (columns[slot.column] ?? 0n) | slot.presence;
  }
  const strays = [];
  for (const layer of layers) {
    layer.sort((a, b) => wanted(a) - wanted(b) || a.isCold - b.isCold || Number(b.presence - a.presence));
    for (const slot of layer) {
      if ([...slot.loops.values()].some((inside) => inside !== slot.alive)) strays.push(slot);
      else place(slot, wanted(slot));
    }
  }
  // A block that is in a loop for only some passes shares its layers, so it goes to the right of its frame.
  const slots = layers.flat();
  const lastInside = (slot) => Math.min(...Array.from(slot.loops.values(), (it) => it.toString(2).length));
  for (const stray of strays.sort((a, b) => lastInside(b) - lastInside(a))) {
    const excludes = (other) =>
      [...stray.loops].some(([loop, inside]) => (other.loops.get(loop) ?? 0n) & stray.alive & ~inside);
    place(
      stray,
      greatest(slots.filter(excludes), (other) => (other.column ?? -1) + 1),
    );
  }
}

/** The top of each layer, which leaves room for the layer above it in every pass. */
function layerTops(passes, slots, layerCount) {
  const needs = new Map();
  for (const { boxes } of passes) {
    const layers = [...groupBy(boxes, (box) => slots.get(box.block.id).layer)].sort(([a], [b]) => a - b);
    layers.slice(1).forEach(([layer, own], index) => {
      const [above, upper] = layers[index];
      const [from, to] = [upper[0].block.loops, own[0].block.loops];
      const closed = from.filter((loop) => !to.includes(loop)).length;
      const opened = to.filter((loop) => !from.includes(loop)).length;
      const room = greatest(upper, boxHeight) + LAYER_GAP + closed * (LOOP_MARGIN + 6) + opened * LOOP_HEAD;
      addTo(needs, layer, { above, room });
    });
  }
  const tops = [0];
  for (let layer = 1; layer < layerCount; layer++) {
    tops[layer] = Math.max(
      tops[layer - 1],
      greatest(needs.get(layer) ?? [], (it) => tops[it.above] + it.room),
    );
  }
  return tops;
}

/** By id, `{ layer, column, x, y }` for each block of any of the passes. */
function layOut(passes) {
  const slots = gatherSlots(passes);
  const order = commonOrder(slots);
  markBands(passes, order);
  const layers = assignLayers(order);
  assignColumns(layers);
  const tops = layerTops(passes, slots, layers.length);
  const position = ({ layer, column }) => ({ layer, column, x: columnX(column), y: tops[layer] });
  return new Map(Array.from(slots, ([id, slot]) => [id, position(slot)]));
}

function boundsOf(rectangles) {
  const least = (value) => rectangles.reduce((low, it) => Math.min(low, value(it)), Infinity);
  const [x, y] = [least((it) => it.x), least((it) => it.y)];
  return { x, y, width: -least((it) => -it.x - it.width) - x, height: -least((it) => -it.y - it.height) - y };
}
