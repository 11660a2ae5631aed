// A list of any length, of which only the rows in sight are elements.

/** As `--row` in the styles. */
const ROW_HEIGHT = 18;
const SPARE_ROWS = 12;

class RowList {
  rows = [];
  #shown = new Map();

  constructor(label, drawRow, rowHeight = ROW_HEIGHT) {
    Object.assign(this, { drawRow, rowHeight });
    this.window = el("div.rows-window");
    this.extent = el("div", this.window);
    const attributes = { tabindex: 0, role: "group", "aria-label": label, onscroll: () => this.#draw() };
    this.element = el("div.rows", attributes, this.extent);
    this.element.style.setProperty("--row", `${rowHeight}px`);
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /** Draws afresh, with other rows if they are given. */
  show(rows = this.rows) {
    this.rows = rows;
    this.extent.style.height = `${rows.length * this.rowHeight}px`;
    this.#shown.clear();
    this.window.replaceChildren();
    this.#draw();
  }

  /** Scrolls to a run of rows, unless it is in sight. */
  reveal(first, last = first) {
    const { scrollTop, clientHeight } = this.element;
    if (first * this.rowHeight >= scrollTop && (last + 1) * this.rowHeight <= scrollTop + clientHeight)
      return;
    const spare = Math.max(0, clientHeight / this.rowHeight - (last + 1 - first));
    this.element.scrollTop = (first - Math.floor(0.4 * spare)) * this.rowHeight;
    this.#draw();
  }

  /** Rows that stay in sight keep their elements, and so their focus. */
  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS);
    const end = Math.min(
      this.rows.length,
      Math.ceil((scrollTop + clientHeight) / this.rowHeight) + SPARE_ROWS,
    );
    for (const [index, row] of this.#shown) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#shown.delete(index);
    }
    for (let index = end - 1; index >= first; index--) {
      if (this.#shown.has(index)) continue;
      const row = this.drawRow(this.rows[index], index);
      this.window.insertBefore(row, this.#shown.get(index + 1) ?? null);
      this.#shown.set(index, row);
    }
    this.window.style.transform = `translateY(${first * this.rowHeight}px)`;
  }
}

/** The margin of a row, which gives its samples as a figure over a bar. `most` fills the bar. */
function heat(time, whole, most) {
  if (!time) return el("span.heat");
  const style = { "--heat": `${Math.max(4, (100 * time) / most)}%` };
  return el("span.heat.sampled", { style, title: formatTime(time) }, formatShare(time, whole));
}
