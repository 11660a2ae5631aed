// Where the blocks of a control-flow graph go.
//
// Every block gets one layer and one column for all the passes, so the graph holds still from one to the next.
// Blocks that are never there together may share room. A loop has its layers to itself, which lets a plain
// box enclose it. Edges run only between layers and between columns, so they cross no block.

const BLOCK_WIDTH = 296;
const COLUMN_GAP = 44;
const LAYER_GAP = 36;
/** The room that each loop takes at its sides and foot, and for its label. */
const LOOP_MARGIN = 14;
const LOOP_HEAD = 22;
const EDGE_SPACING = 6;
const GUTTER_LANES = 5;

/** A box has a head, its rows, and the end of the block. */
const boxHeight = (box) => (box.rows.length + 2) * ROW_HEIGHT + 6;
const columnX = (column) => column * (BLOCK_WIDTH + COLUMN_GAP);
const isHeader = (block) => block.loops[0] === block.id;

/** The order of the last pass, with each block that it lacks put after the one that it followed earlier. */
function commonOrder(passes) {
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

/** By id, in order, what any pass says of each block. */
function gatherSlots(passes) {
  const slot = (id) => [id, { sources: new Set(), presence: 0n, startsBand: false, isCold: false }];
  const slots = new Map(commonOrder(passes).map(slot));
  passes.forEach(({ blocks, boxes }, index) => {
    for (const { block } of boxes) slots.get(block.id).presence |= 1n << BigInt(index);
    blocks.forEach((block, position) => {
      const own = slots.get(block.id);
      own.isCold = block.isCold;
      own.startsBand ||= block.loops[0] !== blocks[position - 1]?.loops[0];
      for (const { to } of block.edges) slots.get(to).sources.add(own);
    });
  });
  return slots;
}

/** Puts each block below its sources, and each band below all before it. Gives the slots by layer. */
function assignLayers(slots) {
  const layers = [];
  let floor = 0;
  for (const slot of slots.values()) {
    if (slot.startsBand) floor = layers.length;
    slot.above = [...slot.sources].filter((source) => source.layer >= floor);
    slot.layer = Math.max(floor, greatest(slot.above, (source) => source.layer + 1));
    (layers[slot.layer] ??= []).push(slot);
  }
  return layers;
}

/** Puts each block under its leftmost source if there is room. Hot blocks and lasting ones choose first. */
function assignColumns(layers) {
  const wanted = ({ above }) => (above.length > 0 ? Math.min(...above.map((source) => source.column)) : 0);
  for (const layer of layers) {
    const taken = [];
    layer.sort((a, b) => wanted(a) - wanted(b) || a.isCold - b.isCold || Number(b.presence - a.presence));
    for (const slot of layer) {
      slot.column = wanted(slot);
      while ((taken[slot.column] ?? 0n) & slot.presence) slot.column++;
      taken[slot.column] = (taken[slot.column] ?? 0n) | slot.presence;
    }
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
    tops[layer] = Math.max(tops[layer - 1], greatest(needs.get(layer) ?? [], (it) => tops[it.above] + it.room));
  }
  return tops;
}

/** By id, `{ layer, column, x, y }` for each block of any of the passes. */
function layOut(passes) {
  const slots = gatherSlots(passes);
  const layers = assignLayers(slots);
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

/** By its header's id, the rectangle round each loop, the outer ones first. */
function loopFrames(placed) {
  const members = groupBy(placed, (box) => box.block.loops[0]);
  const frames = [];
  for (const { block } of placed.filter((box) => isHeader(box.block)).reverse()) {
    const inner = boundsOf(members.get(block.id));
    const frame = {
      x: Math.min(inner.x, 0) - LOOP_MARGIN - 8,
      y: inner.y - LOOP_HEAD,
      height: inner.height + LOOP_HEAD + LOOP_MARGIN + 6,
      depth: block.loops.length,
    };
    frame.width = inner.x + inner.width + LOOP_MARGIN - frame.x;
    addTo(members, block.loops[1], frame);
    frames.unshift([block.id, frame]);
  }
  return new Map(frames);
}

/** Each edge between the placed boxes of a pass as `{ from, to, index, isBack, points }`. */
function routeEdges(placed, frames) {
  const byId = new Map(placed.map((box) => [box.block.id, box]));
  const [byLayer, byColumn] = ["layer", "column"].map((key) => groupBy(placed, (box) => box[key]));
  const gutters = new Map();

  /** Edges to one block share a lane. Others get lanes of their own while there are any. */
  function laneBeside(from, to) {
    const [top, bottom] = [Math.min(from.y, to.y), Math.max(from.y, to.y)];
    const rivals = (gutters.get(from.column) ?? []).filter((it) => it.top < bottom && top < it.bottom);
    const free = range(GUTTER_LANES).find((lane) => rivals.every((it) => it.lane !== lane));
    const lane = rivals.find((it) => it.to === to)?.lane ?? free ?? to.block.id % GUTTER_LANES;
    addTo(gutters, from.column, { top, bottom, to, lane });
    return from.x + BLOCK_WIDTH + 8 + lane * EDGE_SPACING;
  }

  function route(from, to, index, isBack) {
    const start = [from.x + (BLOCK_WIDTH * (index + 1)) / (from.block.edges.length + 1), from.y + from.height];
    const below = from.y + greatest(byLayer.get(from.layer), (box) => box.height) + 11;
    if (isBack) {
      const [lane, side] = [frames.get(to.block.id).x + 8, to.y + ROW_HEIGHT / 2];
      return [start, [start[0], below], [lane, below], [lane, side], [to.x, side]];
    }
    const isBlocked = (box) => box.layer > from.layer && box.layer < to.layer;
    const isClear = to.layer > from.layer && !byColumn.get(from.column).some(isBlocked);
    if (isClear && to.column === from.column) return [start, [start[0], to.y]];
    const above = (frames.get(to.block.id)?.y ?? to.y) - 12 - (to.column % 3) * 4;
    const arrival = to.x + BLOCK_WIDTH * (isClear ? 0.5 : 0.85);
    const lane = isClear ? start[0] : laneBeside(from, to);
    const detour = isClear ? [] : [[start[0], below], [lane, below]];
    return [start, ...detour, [lane, above], [arrival, above], [arrival, to.y]];
  }

  return placed.flatMap((from) =>
    from.block.edges.map((edge, index) => {
      const [to, isBack] = [byId.get(edge.to), from.block.loops.includes(edge.to)];
      return { from, to, index, isBack, points: route(from, to, index, isBack) };
    }),
  );
}
