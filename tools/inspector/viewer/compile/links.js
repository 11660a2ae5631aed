// What a selection came from and what it became.
//
// A selection is text such as `node:7`. What it reaches is `lit`, or else `kin` if the link is weaker: the
// call that it was inlined for, a node that took over from it, other code for the same bytecode.

const CODE_LISTS = ["lir", "allocated", "assembly"];
const CLUSTER_LENGTH = 10;

const originKey = ({ frame, pc }) => `${frame}.${pc}`;

/** `start`, and all that `next` leads to from it. */
function closure(start, next) {
  const reached = new Set(start);
  for (const item of reached) for (const other of next(item) ?? []) reached.add(other);
  return [...reached];
}

class Links {
  /** By key, `{ key, frame, pc, instruction, place }` for each instruction of each frame. */
  origins = new Map();
  #successors = new Map();
  #predecessors = new Map();
  /** By the key of a call, the origins of the frame that was inlined for it. */
  #inlined = new Map();

  constructor(detail) {
    this.detail = detail;
    detail.frames.forEach(({ bytecode, caller }, frame) => {
      detail.bytecode[bytecode].instructions.forEach((instruction, pc) => {
        const key = originKey({ frame, pc });
        this.origins.set(key, { key, frame, pc, instruction, place: report.places[instruction.place] });
        if (caller) addTo(this.#inlined, originKey(caller), key);
      });
    });
    this.nodes = new Map(detail.nodes.map((node) => [node.id, node]));
    for (const [old, successor] of detail.passes.flatMap((pass) => pass.replaced)) {
      addTo(this.#successors, old, successor);
      addTo(this.#predecessors, successor, old);
    }
  }

  placeOf = (origin) => origin && this.origins.get(originKey(origin))?.place;

  /** Gives the strengths of `places`, `origins`, `nodes` and `blocks` by id, and `ofLine(line)` for code. */
  follow(selection, pass) {
    const seed = this.#seed(selection, pass);
    const [places, origins, nodes, blocks] = range(4).map(() => new Map());
    const light = (map, keys, strength) => keys.forEach((key) => map.has(key) || map.set(key, strength));
    const later = (ids) => closure(ids, (id) => this.#successors.get(id));
    const originsOf = (ids) =>
      ids.flatMap((id) => (this.nodes.has(id) ? originKey(this.nodes.get(id).origin) : []));

    // Forward from bytecode, to everything that was made for it.
    const whole = new Set(closure(seed.origins ?? [], (key) => this.#inlined.get(key)));
    const isReached = ({ origin }) => origin !== undefined && whole.has(originKey(origin));
    const made = this.detail.nodes.filter(isReached).map((node) => node.id);
    const ends = this.detail.allocated.filter((line) => line.block !== undefined && isReached(line));
    light(blocks, [...(seed.blocks ?? []), ...ends.map((line) => line.block)], "lit");

    // Both ways from nodes, through the passes that replaced them.
    const own = seed.nodes ?? [];
    const family = [...later(own), ...closure(own, (id) => this.#predecessors.get(id))];
    light(nodes, [...made, ...family], "lit");
    light(nodes, later(made), "kin");

    // Back to bytecode and source.
    light(origins, [...whole, ...originsOf(own), ...(seed.cameFrom ?? [])], "lit");
    light(origins, [...originsOf(family), ...closure(origins.keys(), (key) => this.#callerOf(key))], "kin");
    light(places, seed.places ?? [], "lit");
    for (const [key, strength] of origins) light(places, [this.origins.get(key)?.place.id], strength);

    const ofLine = (line) =>
      isReached(line)
        ? "lit"
        : (nodes.get(line.node) ??
          blocks.get(line.block) ??
          (line.origin && origins.get(originKey(line.origin)) === "lit" ? "kin" : undefined));
    return { selection, node: seed.node, places, origins, nodes, blocks, ofLine };
  }

  #callerOf(key) {
    const caller = this.detail.frames[this.origins.get(key)?.frame]?.caller;
    return caller ? [originKey(caller)] : [];
  }

  /** What is selected in itself. A selection that names nothing gives nothing. */
  #seed(selection, pass) {
    const [kind, name = ""] = selection.split(":");
    const [first, second] = name.split(".").map((part) => numberIn(part, -1));
    if (kind === "node") return this.#seedNode(first, pass);
    if (kind === "bytecode") return this.origins.has(name) ? { origins: [name] } : {};
    if (kind === "place") return this.#seedPlaces((place) => place.id === first);
    if (kind === "line") return this.#seedPlaces((place) => place.source === first && place.line === second);
    if (kind === "block") {
      const entries = [...(pass?.entries.values() ?? [])].filter((entry) => entry.block.id === first);
      return { blocks: [first], nodes: entries.map((entry) => entry.node.id) };
    }
    const line = CODE_LISTS.includes(kind) && this.detail[kind][first];
    if (!line) return {};
    if (line.node !== undefined) return this.#seedNode(line.node, pass);
    const origins = line.origin ? [originKey(line.origin)] : [];
    return line.block === undefined ? { origins } : { blocks: [line.block], cameFrom: origins };
  }

  #seedNode(id, pass) {
    const node = pass?.entries.get(id)?.node ?? this.nodes.get(id);
    if (!node) return {};
    const key = originKey(node.origin);
    return { node, nodes: [id], origins: node.op.startsWith("call") ? this.#inlined.get(key) : [] };
  }

  #seedPlaces(isChosen) {
    const origins = [...this.origins.values()].filter(({ place }) => isChosen(place));
    return {
      origins: origins.map(({ key }) => key),
      places: report.places.filter(isChosen).map(({ id }) => id),
    };
  }
}

const select = (selection) => amend({ select: selection });

/** The class of something that can be selected as `selection`. */
const emphasis = (lights, selection, strength) => (selection === lights.selection ? "selected" : strength);

/**
 * The indices of the first and the last of what most deserves to be in sight, or `null`. Of the brightest
 * items it takes the thickest cluster, since the very first is often a stray that was hoisted.
 */
function brightest(items, emphasisOf) {
  const byStrength = groupBy(range(items.length), (index) => emphasisOf(items[index]));
  const indices = byStrength.get("selected") ?? byStrength.get("lit") ?? byStrength.get("kin");
  if (!indices) return null;
  const sizeFrom = (first, rank) => partitionPoint(indices, (index) => index < first + CLUSTER_LENGTH) - rank;
  const sizes = indices.map(sizeFrom);
  const best = sizes.indexOf(greatest(sizes));
  return [indices[best], indices[best + sizes[best] - 1]];
}

/** As `brightest`, for the item with the most time. */
function hottest(items, timeOf) {
  const most = greatest(items, (item) => timeOf(item) ?? 0);
  return brightest(items, (item) => timeOf(item) === most && most > 0 && "lit");
}

/** Selects what is `by` steps from the item that is brightest. */
function stepSelection(items, by, selectionOf, emphasisOf) {
  const choices = items.filter(selectionOf);
  const [at] = brightest(choices, emphasisOf) ?? [-by];
  if (choices.length > 0) select(selectionOf(choices[clamp(at + by, 0, choices.length - 1)]));
}
