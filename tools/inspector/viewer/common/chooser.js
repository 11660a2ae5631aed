// A dialog in which typing narrows a list of links.

/** `find(query)` gives entries `{ route, draw }`, where `draw()` makes the contents of the link. */
function showChooser(label, find) {
  let active = 0;
  const drawRow = ({ route, draw }, index) =>
    el("a.row.choice", { href: hashOf(route), class: index === active && "selected", tabindex: -1 }, draw());
  const [list, count] = [new RowList("Results", drawRow, 28), el("span.muted", { role: "status" })];

  function oninput() {
    active = list.element.scrollTop = 0;
    list.show(find(input.value.trim()));
    fill(count, plural(list.rows.length, "result"));
  }
  function onkeydown(event) {
    const by = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (by === undefined || list.rows.length === 0) return;
    event.preventDefault();
    active = clamp(active + by, 0, list.rows.length - 1);
    list.show();
    list.reveal(active);
    if (event.key !== "Enter") return;
    input.closest("dialog").close();
    go(list.rows[active].route);
  }
  const input = el("input", {
    "aria-label": label,
    placeholder: label,
    spellcheck: false,
    oninput,
    onkeydown,
  });
  showDialog(label, el("div.chooser", el("div.query", input, count), list.element));
  oninput();
}

/** Matches the query as it is typed, in either case. */
const patternFor = (query, flags = "") =>
  new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), `i${flags}`);
