// The panes that are lists of lines: source, bytecode, LIR and assembly.
//
// A pane is `{ name, title, note?, tools?, body, update(state, shouldReveal), step(by) }`. A row is either
// `{ heading }`, or has a `selection` unless it is only an aside.

const noteCell = ({ kind, label, text }) =>
  el(`span.aside.${kind}-note`, el("b", label), " ", kind === "finding" ? prose(text) : text);

const CODE_TOKENS = /( {2}; .*|\bexit<.*)|(<[^<>]*>|"[^"]*")|(\b(?:0x[\da-f]+|\d+)\b)|(\b(?:L|block)\d+\b)/g;

/** A line of any IR, with its remarks and parameters set apart from its operations. */
function codeText(text) {
  const kinds = [null, "comment", "qualifier", "literal", "keyword"];
  const span = (part, index) => (index % 5 ? el(`span.${kinds[index % 5]}`, part) : part);
  return text.split(CODE_TOKENS).map((part, index) => part && span(part, index));
}

class ListPane {
  /** `strengthOf(row, lights)` tells how a row is lit, and `cells(row, lights)` gives its contents. */
  constructor(description) {
    Object.assign(this, description);
    this.list = new RowList(this.title, (row) => this.#drawRow(row));
    this.body = [this.list.element, this.drawer];
  }

  #emphasisOf = (row) =>
    row.selection && emphasis(this.lights, row.selection, this.strengthOf(row, this.lights));

  #drawRow(row) {
    if (row.heading) return el("div.row.heading", row.heading);
    const onclick = ({ target }) => {
      if (!getSelection().isCollapsed) return;
      this.isClicked = true;
      select(target.closest(".spot")?.dataset.select ?? row.selection ?? row.about);
      this.isClicked = false;
    };
    const attributes = { class: this.#emphasisOf(row), "data-select": row.selection, onclick };
    const element = el("div.row", attributes, this.cells(row, this.lights));
    // A narrow pane cuts off the ends of rows.
    const words = element.querySelectorAll(".text, .trailing, .aside");
    element.title = Array.from(words, (it) => it.textContent.trim()).join("\n");
    return element;
  }

  update(state, shouldReveal) {
    const rows = this.rowsFor(state);
    const isNew = rows !== this.list.rows;
    this.lights = state.lights;
    this.list.show(rows);
    if (!shouldReveal && !isNew) return;
    // With nothing lit, a pane opens on its hottest line.
    const run = brightest(rows, this.#emphasisOf) ?? (isNew && hottest(rows, (row) => row.time));
    // What the user has just clicked stays under the pointer.
    if (run && !this.isClicked) this.list.reveal(...run);
  }

  step(by) {
    stepSelection(this.list.rows, by, (row) => row.selection, this.#emphasisOf);
  }
}

/** By the id of each place of the compile, the time of its code. If that is unknown, of the whole run. */
function timesByPlace({ detail, links, timeByOrigin }) {
  if (!hasLinks(detail.assembly)) return new Map(report.places.map((place) => [place.id, place.time]));
  const times = new Map([...detail.remarks, ...report.findings].map(({ place }) => [place, 0]));
  for (const { key, place } of links.origins.values()) {
    times.set(place.id, (times.get(place.id) ?? 0) + (timeByOrigin.get(key) ?? 0));
  }
  return times;
}

/** The text of the function and of those inlined, with each line's findings and remarks under it. */
function annotatedSource(code) {
  const times = timesByPlace(code);
  const places = Array.from(times.keys(), (id) => report.places[id]);
  const notes = groupBy(
    [
      ...report.findings.map(({ place, title }) => ({ place, kind: "finding", label: "▲", text: title })),
      ...code.detail.remarks.map(({ place, pass, text }) => ({ place, kind: "remark", label: pass, text })),
    ],
    (note) => note.place,
  );
  const withNotes = (row) => {
    const own = row.places.flatMap(({ id }) => notes.get(id) ?? []);
    const distinct = new Map(
      own.map((note) => [note.label + note.text, { note, about: `place:${note.place}` }]),
    );
    row.time = sum(row.places, ({ id }) => times.get(id));
    const line = `line:${row.source}.${row.line}`;
    // Stepping would never get past pieces that all select their line.
    if (row.isPiece && !row.places[0]) row.about = line;
    else row.selection = row.isPiece ? `place:${row.places[0].id}` : line;
    return [row, ...distinct.values()];
  };
  const ids = new Set([code.compile.function, ...code.detail.bytecode.map((it) => it.function)]);
  const [outermost, ...inlined] = Array.from(ids, (id) => report.functions[id]);
  const apart = inlined.filter((fn) => !fn.extent || !isWithin(extentOf(outermost), extentOf(fn)[0]));
  return [outermost, ...apart].flatMap((fn, index) => {
    const extent = extentOf(fn);
    const heading = [el("b", fn.name), index > 0 && "inlined from", placeLink(fn.extent?.[0])];
    if (extent && !hasText(extent[0].source)) heading.push("(its text was left out)");
    return [{ heading }, ...(extent ? sourceRows(extent[0].source, places, extent).flatMap(withNotes) : [])];
  });
}

function sourcePane(code) {
  const rows = annotatedSource(code);
  const most = greatest(rows, (row) => row.time ?? 0);
  const isOwnTime = hasLinks(code.detail.assembly);
  function cells(row, lights) {
    if (row.note)
      return noteCell(row.note);
    const mark = ({ id }, token) =>
      el("span.spot", { class: lights.places.has(id) && "marked", "data-select": `place:${id}` }, token);
    const margin = heat(row.time, isOwnTime ? code.compile.time : report.time, most);
    return [margin, el("span.line-number", row.line), el("span.text", rowText(row, mark))];
  }
  function strengthOf({ places }, lights) {
    return ["lit", "kin"].find((strength) => places.some(({ id }) => lights.places.get(id) === strength));
  }
  const note = `with shares of ${isOwnTime ? "this code's" : "the run's"} time`;
  return new ListPane({ name: "source", title: "Source", note, rowsFor: () => rows, cells, strengthOf });
}

function bytecodePane({ detail, links, timeByOrigin }) {
  const hasStubs = ({ instruction }) => instruction.feedback?.includes("\n");
  const summary = ({ instruction }) => instruction.feedback?.split("\n")[0];
  function headingOf(frame) {
    const { bytecode, caller } = detail.frames[frame];
    const call = caller && `inlined at line ${links.placeOf(caller)?.line}`;
    return { heading: [el("b", report.functions[detail.bytecode[bytecode].function].name), call] };
  }
  const origins = [...links.origins.values()];
  const rows = origins.flatMap((origin) => [
    ...(origin.pc === 0 ? [headingOf(origin.frame)] : []),
    { origin, time: timeByOrigin.get(origin.key), selection: `bytecode:${origin.key}` },
    ...(hasStubs(origin) ? [{ origin, about: `bytecode:${origin.key}` }] : []),
  ]);
  function cells({ origin, about }) {
    const feedback = summary(origin);
    if (about)
      return el("span.aside.feedback", { class: /^mega/.test(feedback) && "finding-note" }, feedback);
    const trailing = !hasStubs(origin) && el("span.trailing", feedback);
    return [el("span.line-number", origin.pc), el("span.text", codeText(origin.instruction.text)), trailing];
  }
  const drawer = el("div.drawer.stubs");
  function rowsFor({ lights }) {
    const origin = origins.find((it) => hasStubs(it) && lights.origins.get(it.key) === "lit");
    const stubs = origin?.instruction.feedback.slice(summary(origin).length + 1);
    fill(
      drawer,
      origin && [el("div.muted", `Stubs of instruction ${origin.pc} at the end`), el("pre", codeText(stubs))],
    );
    return rows;
  }
  const strengthOf = ({ origin }, lights) => lights.origins.get(origin.key);
  const note = "feedback as at the end of the run";
  return new ListPane({ name: "bytecode", title: "Bytecode", note, drawer, rowsFor, cells, strengthOf });
}

const hasLinks = (lines) => lines.some((line) => line.origin);

/** Listings are padded into columns for a wide terminal, which would push their text out of a pane. */
const withoutPadding = (text) => text.replace(/^ {32}/, "").replace(/(?<=\S) {3,}/g, "  ");

const codeRows = (detail, list, timeOf) =>
  detail[list].map((line, index) => ({ line, time: timeOf(line), selection: `${list}:${index}` }));
const codeStrength = ({ line }, lights) => lights.ofLine(line);

function lirPane({ detail, timeByNode }) {
  const lists = { lir: "Virtual", allocated: "Allocated" };
  const kept = Object.keys(lists).filter((list) => detail[list].length > 0);
  const rowsOf = memoize((list) => codeRows(detail, list, (line) => timeByNode.get(line.node)));
  const toggles = kept.map((list) => {
    const title = `${list === "lir" ? "Before" : "After"} register allocation`;
    return button(lists[list], () => amend({ lir: lists[list].toLowerCase() }), { title });
  });
  function rowsFor({ route, lights }) {
    const wanted = route.lir ? route.lir.replace("virtual", "lir") : lights.selection.split(":")[0];
    const list = kept.includes(wanted) ? wanted : kept.at(-1);
    toggles.forEach((toggle, index) => setPressed(toggle, kept[index] === list));
    return rowsOf(list);
  }
  const tools = kept.length > 1 && el("span.segments", toggles);
  const note = !hasLinks(detail.lir) && "another generator's IR, with no links";
  const cells = ({ line }) => el("span.text.unnumbered", codeText(withoutPadding(line.text)));
  return new ListPane({ name: "lir", title: "LIR", note, tools, rowsFor, cells, strengthOf: codeStrength });
}

function assemblyPane({ compile, detail }) {
  const rows = codeRows(detail, "assembly", (line) => line.time);
  const most = greatest(rows, (row) => row.time ?? 0);
  const cells = ({ line }) => [
    heat(line.time, compile.time, most),
    el("span.line-number", line.offset?.toString(16)),
    el("span.text", codeText(line.text)),
  ];
  const note = "a call has its helpers' samples";
  const rowsFor = () => rows;
  return new ListPane({
    name: "assembly",
    title: "Assembly",
    note,
    rowsFor,
    cells,
    strengthOf: codeStrength,
  });
}
