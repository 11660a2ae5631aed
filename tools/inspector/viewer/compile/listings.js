// The panes that are lists of lines: source, bytecode, LIR and assembly.
//
// A pane is `{ name, title, note?, tools?, body, update(state, shouldReveal), step(by) }`. A row is either
// `{ heading }`, or has a `selection` unless it is only an aside.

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

  #emphasisOf = (row) => row.selection && emphasis(this.lights, row.selection, this.strengthOf(row, this.lights));

  #drawRow(row) {
    if (row.heading) return el("div.row.heading", row.heading);
    const onclick = () => getSelection().isCollapsed && select(row.selection ?? row.about);
    const attributes = { class: this.#emphasisOf(row), "data-select": row.selection, onclick };
    return el("div.row", attributes, this.cells(row, this.lights));
  }

  update(state, shouldReveal) {
    const rows = this.rowsFor(state);
    const isNew = rows !== this.list.rows;
    this.lights = state.lights;
    this.list.show(rows);
    if (!shouldReveal && !isNew) return;
    // With nothing lit, a pane opens on its hottest line.
    const most = isNew && greatest(rows, (row) => row.time ?? 0);
    const index = brightest(rows, this.#emphasisOf);
    this.list.reveal(index < 0 && most ? rows.findIndex((row) => row.time === most) : index);
  }

  step(by) {
    stepSelection(this.list.rows, by, (row) => row.selection, this.#emphasisOf);
  }
}

/** By the id of each place of the compile, the time of its code. With no detail, that of the whole run. */
function timesByPlace({ detail, links }) {
  if (detail.frames.length === 0) return new Map(report.places.map((place) => [place.id, place.time]));
  const times = new Map(Array.from(links.origins.values(), ({ place }) => [place.id, 0]));
  for (const { place } of detail.remarks) times.set(place, 0);
  for (const { origin, time } of detail.assembly) {
    const place = time && links.placeOf(origin);
    if (place) times.set(place.id, times.get(place.id) + time);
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
    const distinct = new Map(own.map((note) => [note.label + note.text, { note, about: `place:${note.place}` }]));
    row.time = sum(row.places, ({ id }) => times.get(id));
    row.selection = row.isPiece && row.places[0] ? `place:${row.places[0].id}` : `line:${row.source}.${row.line}`;
    return [row, ...distinct.values()];
  };
  const ids = new Set([code.compile.function, ...code.detail.bytecode.map((it) => it.function)]);
  return [...ids].flatMap((id, index) => {
    const fn = report.functions[id];
    const extent = extentOf(fn);
    const heading = [el("b", fn.name), index > 0 && "inlined from", placeLink(fn.extent?.[0])];
    if (extent && !hasText(extent[0].source)) heading.push("(its text was left out)");
    return [{ heading }, ...(extent ? sourceRows(extent[0].source, places, extent).flatMap(withNotes) : [])];
  });
}

function sourcePane(code) {
  const rows = annotatedSource(code);
  const most = greatest(rows, (row) => row.time ?? 0);
  const isWhole = code.detail.frames.length > 0;
  function cells(row, lights) {
    if (row.note) return el(`span.aside.${row.note.kind}-note`, el("b", row.note.label), " ", prose(row.note.text));
    const mark = ({ id }, token) => {
      const onclick = (event) => (event.stopPropagation(), select(`place:${id}`));
      return el("span.spot", { class: lights.places.has(id) && "marked", onclick }, token);
    };
    const margin = heat(row.time, isWhole ? code.compile.time : report.time, most);
    return [margin, el("span.line-number", row.line), el("span.text", rowText(row, mark))];
  }
  function strengthOf({ places }, lights) {
    return ["lit", "kin"].find((strength) => places.some(({ id }) => lights.places.get(id) === strength));
  }
  const note = `with shares of ${isWhole ? "this code's" : "the run's"} time`;
  return new ListPane({ name: "source", title: "Source", note, rowsFor: () => rows, cells, strengthOf });
}

function bytecodePane({ detail, links }) {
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
    { origin, selection: `bytecode:${origin.key}` },
    ...(hasStubs(origin) ? [{ origin, about: `bytecode:${origin.key}` }] : []),
  ]);
  function cells({ origin, about }) {
    const feedback = summary(origin);
    if (about) return el("span.aside.feedback", { class: /^mega/.test(feedback) && "finding-note" }, feedback);
    const trailing = !hasStubs(origin) && el("span.trailing", feedback);
    return [el("span.line-number", origin.pc), el("span.text", codeText(origin.instruction.text)), trailing];
  }
  const drawer = el("div.drawer.stubs");
  function rowsFor({ lights }) {
    const origin = origins.find((it) => hasStubs(it) && lights.origins.get(it.key) === "lit");
    const stubs = origin?.instruction.feedback.slice(summary(origin).length + 1);
    fill(drawer, origin && [el("div.muted", `Stubs of instruction ${origin.pc}`), el("pre", codeText(stubs))]);
    return rows;
  }
  const strengthOf = ({ origin }, lights) => lights.origins.get(origin.key);
  const note = "with feedback and stubs as at the end of the run";
  return new ListPane({ name: "bytecode", title: "Bytecode", note, drawer, rowsFor, cells, strengthOf });
}

const codeRows = (detail, list) =>
  detail[list].map((line, index) => ({ line, time: line.time, selection: `${list}:${index}` }));
const codeStrength = ({ line }, lights) => lights.ofLine(line);

function lirPane({ detail }) {
  const lists = { lir: "Virtual", allocated: "Allocated" };
  const kept = Object.keys(lists).filter((list) => detail[list].length > 0);
  const rowsOf = memoize((list) => codeRows(detail, list));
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
  const note = kept.length === 1 && "as the code generator gives it";
  const cells = ({ line }) => el("span.text.unnumbered", codeText(line.text.replace(/(?<=\S) {3,}/g, "  ")));
  return new ListPane({ name: "lir", title: "LIR", note, tools, rowsFor, cells, strengthOf: codeStrength });
}

function assemblyPane({ compile, detail }) {
  const rows = codeRows(detail, "assembly");
  const most = greatest(rows, (row) => row.time ?? 0);
  const cells = ({ line }) => [
    heat(line.time, compile.time, most),
    el("span.line-number", line.offset?.toString(16)),
    el("span.text", codeText(line.text)),
  ];
  const note = "a call has the samples of its helpers";
  const rowsFor = () => rows;
  return new ListPane({ name: "assembly", title: "Assembly", note, rowsFor, cells, strengthOf: codeStrength });
}
