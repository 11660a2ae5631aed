// The frames round loops, and the paths of edges, for blocks that have been placed.
//
// Edges run only between layers and between columns, so they cross no block. Forward edges pass a block
// on its right, and back edges go up the left side of their loop's frame.

const EDGE_SPACING = 6;
const GUTTER_LANES = 5;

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
    // The lanes beside its blocks are inside it.
    const right = (it) => it.x + it.width + (it.block ? COLUMN_GAP - 10 : 4);
    frame.width = greatest(members.get(block.id), right) - frame.x;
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
    const start = [
      from.x + (BLOCK_WIDTH * (index + 1)) / (from.block.edges.length + 1),
      from.y + from.height,
    ];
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
    const detour = isClear
      ? []
      : [
          [start[0], below],
          [lane, below],
        ];
    return [start, ...detour, [lane, above], [arrival, above], [arrival, to.y]];
  }

  return placed.flatMap((from) =>
    from.block.edges.map((edge, index) => {
      const [to, isBack] = [byId.get(edge.to), from.block.loops.includes(edge.to)];
      return { from, to, index, isBack, points: route(from, to, index, isBack) };
    }),
  );
}
