// One pass's MIR as a control-flow graph.

const GUARD_SIGN = "◆";

const nodeEmphasis = (lights, { id }) => emphasis(lights, `node:${id}`, lights.nodes.get(id));

function nodeRow({ node, block, old, change, isParameter }, lights) {
  const source = () => (old.block.id === block.id ? "within its block" : `from block${old.block.id}`);
  const story = {
    moved: () => `moved ${source()}`,
    rewritten: () => `was ${nodeLine(old.node)}`,
  };
  const facts = [node.type, node.note, node.exit && "can bail out", story[change]?.() ?? change];
  const title = [nodeLine(node), ...facts.filter(Boolean)];
  const classes = [change, nodeEmphasis(lights, node), node.exit && "guard", isParameter && "parameter"];
  return el(
    "div.node",
    {
      class: classes,
      "data-node": node.id,
      title: title.join("\n"),
      onclick: () => select(`node:${node.id}`),
    },
    el("span.change", CHANGES[change]),
    el("span.id", `v${node.id}`),
    el("span.guard-sign", node.exit && GUARD_SIGN),
    el("span.op", codeText(nodeText(node))),
    el("span.note", change === "moved" ? source() : node.note),
    el("span.type", node.type),
  );
}

function endText({ end, operand, edges }) {
  const target = (edge) =>
    `block${edge.to}${edge.arguments.length > 0 ? `(${valueList(edge.arguments)})` : ""}`;
  return [end, operand !== null && `v${operand}`, edges.map(target).join(", ")].filter(Boolean).join(" ");
}

function blockBox({ block, rows, change }, lights, isLegible) {
  const own = emphasis(lights, `block:${block.id}`, lights.blocks.get(block.id));
  const onclick = () => select(`block:${block.id}`);
  const attributes = { class: [change, block.isCold && "cold"], "data-block": block.id };
  if (!isLegible) {
    // From afar, a block tells only whether it holds anything lit or changed.
    const isLit = own || rows.some(({ node }) => lights.nodes.has(node.id));
    attributes.class.push(isLit ? "lit" : [{ change }, ...rows].some((row) => row.change) && "touched");
    return el("div.block.far", { ...attributes, onclick }, block.id);
  }
  const words = [isHeader(block) && "loop header", block.isCold && "cold", change].filter(Boolean);
  return el(
    "div.block",
    attributes,
    el("div.block-head", { class: own, onclick }, el("b", `block${block.id}`), el("span", words.join(" · "))),
    rows.map((row) => nodeRow(row, lights)),
    el("div.block-end", { class: own && "lit", onclick, title: endText(block) }, codeText(endText(block))),
  );
}

/** A loop is named for the line of its header's first node. */
function loopLabel(header, links) {
  const place = links.placeOf(header.rows.find((row) => !row.isParameter)?.node.origin);
  const depth = header.block.loops.length;
  return ["loop", place && ` at line ${place.line}`, depth > 1 && `, depth ${depth}`];
}

/** Gives the items for a `Viewport`, and `spots`: each row with its rectangle, from top to bottom. */
function flowScene(pass, positions, links, lights) {
  const placed = pass.boxes.map((box) => ({
    ...box,
    ...positions.get(box.block.id),
    width: BLOCK_WIDTH,
    height: boxHeight(box),
    draw: (isLegible) => blockBox(box, lights, isLegible),
  }));
  const present = placed.filter((box) => box.change !== "removed");
  const frames = loopFrames(present);
  const loops = Array.from(frames, ([id, frame]) => ({
    ...frame,
    draw: () =>
      el(
        "div.loop",
        { "data-loop": id },
        loopLabel(
          present.find((it) => it.block.id === id),
          links,
        ),
      ),
  }));
  const arrows = routeEdges(present, frames).map(({ from, to, index, isBack, points }) => {
    const isLit = [from, to].some(({ block }) => lights.selection === `block:${block.id}`);
    const classes = [isBack && "back", to.block.isCold && "cold", isLit && "followed"];
    const label = { branch: index === 0 ? "true" : "false", switch: String(index) }[from.block.end];
    return arrowItem(points, { class: classes, "data-edge": `${from.block.id}-${to.block.id}` }, label);
  });
  const spots = placed
    .toSorted((a, b) => a.layer - b.layer || a.column - b.column)
    .flatMap(({ block, change, rows, x, y, width }) =>
      [{ block, change }, ...rows].map((row, index) => ({
        ...row,
        x,
        y: y + index * ROW_HEIGHT,
        width,
        height: ROW_HEIGHT,
      })),
    );
  return { items: [...loops, ...arrows, ...placed], spots };
}
