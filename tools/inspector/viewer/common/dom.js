// Building elements. All text goes through `append`, as text nodes, so nothing in a report can be markup.

/** Controls, line separators and marks of direction, which would hide or reorder the text around them. */
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const escapeUnseen = (text) => text.replace(UNSEEN, (it) => `\\u{${it.charCodeAt(0).toString(16)}}`);

/** Children may be nested in arrays. `null`, `undefined` and `false` are left out. */
function append(parent, children) {
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) parent.append(child);
    else if (child != null && child !== false) parent.append(escapeUnseen(String(child)));
  }
  return parent;
}

function fill(parent, ...children) {
  parent.replaceChildren();
  return append(parent, children);
}

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") classes.push(...[value].flat().filter(Boolean));
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else element.setAttribute(name, value);
  }
  element.classList.add(...classes);
  return append(element, children);
}

/** As in `el("a.quiet", { href }, "text")`. The attributes are optional. */
const el = (selector, ...children) => build((tag) => document.createElement(tag), selector, children);

const svg = (selector, ...children) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, children);

const button = (label, onclick, attributes) => el("button", { onclick, ...attributes }, label);

/** A button whose sign needs words. */
const signButton = (sign, title, onclick) =>
  button(sign, onclick, { class: "sign", title, "aria-label": title });

const setPressed = (toggle, isPressed) => toggle.setAttribute("aria-pressed", isPressed);

/** The parts of a finding's text, of which every second is code. A doubled backtick is a real one. */
function partsOfProse(text) {
  const parts = [""];
  for (const piece of text.split(/(``?)/)) {
    if (piece === "`") parts.push("");
    else parts[parts.length - 1] += piece === "``" ? "`" : piece;
  }
  return parts;
}

const prose = (text) => partsOfProse(text).map((part, index) => (index % 2 ? el("code", part) : part));

const swatch = (colour) => el("span.swatch", { style: { background: colour } });

/** A bar of parts `{ name, colour, value }`, which is full when they add up to `whole`. */
function stackedBar(parts, whole, format) {
  const piece = ({ name, colour, value }) => {
    const style = { background: colour, width: `${(100 * value) / whole}%` };
    return value > 0 && el("span", { title: `${name}: ${format(value)}`, style });
  };
  return el("div.stacked-bar", parts.map(piece));
}

/** A heading that starts with `#` is that of a column of numbers. */
function table(headings, rows) {
  const heading = (text) => el("th", { class: text[0] === "#" && "number" }, text.replace("#", ""));
  return el("table", el("thead", el("tr", headings.map(heading))), el("tbody", rows));
}

const section = (title, note, ...children) =>
  el("section", el("div.section-head", el("h2", title), note && el("span.muted", note)), children);

/** Shows a modal dialog, which is gone once it closes or one of its links is followed. */
function showDialog(label, ...children) {
  const onclick = ({ target }) => (target === dialog || target.closest("a")) && dialog.close();
  const dialog = el("dialog", { "aria-label": label, onclick, onclose: () => dialog.remove() }, children);
  document.body.append(dialog);
  dialog.showModal();
}
