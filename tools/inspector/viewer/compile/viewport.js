// A plane that can be panned and zoomed. Of the things on it, only those in sight are elements.

/** Below this scale text cannot be read, so it is not drawn. */
const LEAST_LEGIBLE_SCALE = 0.45;
const LEAST_SCALE = 0.005;
const READABLE_SCALES = [0.7, 0.9];
const PLANE_MARGIN = 12;

class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  #width = 0;
  #items = [];
  #shown = new Map();

  constructor(label) {
    this.plane = el("div.plane");
    this.element = el("div.viewport", { tabindex: 0, role: "group", "aria-label": label }, this.plane);
    this.element.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    this.element.addEventListener("pointerdown", (event) => this.#onPress(event));
    this.element.addEventListener("keydown", (event) => this.#onArrow(event));
    new ResizeObserver(() => this.#keepCentre()).observe(this.element);
  }

  /** Each item is `{ x, y, width, height, draw(isLegible) }`. */
  show(items) {
    this.#items = items;
    this.#clear();
    this.#keepCentre();
  }

  /** Zooms about a point of the element. */
  zoom(factor, [x, y] = [this.element.clientWidth / 2, this.element.clientHeight / 2]) {
    const ratio = clamp(this.scale * factor, LEAST_SCALE, 2) / this.scale;
    this.#moveTo(x - (x - this.x) * ratio, y - (y - this.y) * ratio, this.scale * ratio);
  }

  /** Shows everything. Given a `readableWidth`, it stays legible, and shows that much from the top left. */
  fit(readableWidth) {
    if (this.#items.length === 0) return;
    const { x, y, width, height } = boundsOf(this.#items);
    const room = [this.element.clientWidth, this.element.clientHeight].map((it) => it - 2 * PLANE_MARGIN);
    const least = readableWidth
      ? clamp(room[0] / Math.min(width, readableWidth), ...READABLE_SCALES)
      : LEAST_SCALE;
    const scale = clamp(Math.min(room[0] / width, room[1] / height), least, 1);
    const left = PLANE_MARGIN + Math.max(0, (room[0] - width * scale) / 2);
    this.#moveTo(left - x * scale, PLANE_MARGIN - y * scale, scale);
  }

  /** Pans to a rectangle, along each axis on which it is out of sight. */
  reveal({ x, y, width, height }) {
    const along = (offset, start, size, room, share) => {
      const [from, length] = [offset + start * this.scale, size * this.scale];
      const isSeen = from >= 0 && from + length <= room;
      return isSeen ? offset : offset - from + Math.max(0, (room - length) * share);
    };
    const { clientWidth, clientHeight } = this.element;
    this.#moveTo(along(this.x, x, width, clientWidth, 0.5), along(this.y, y, height, clientHeight, 0.4));
  }

  #moveTo(x, y, scale = this.scale) {
    if (scale >= LEAST_LEGIBLE_SCALE !== this.scale >= LEAST_LEGIBLE_SCALE) this.#clear();
    Object.assign(this, { x, y, scale });
    this.#draw();
  }

  /** What was in the middle stays there when the pane gets wider or narrower. */
  #keepCentre() {
    const width = this.element.clientWidth || this.#width;
    this.#moveTo(this.x + (width - this.#width) / 2, this.y);
    this.#width = width;
  }

  #onWheel(event) {
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : ROW_HEIGHT;
    const [across, down] = [event.deltaX * unit, event.deltaY * unit];
    if (!event.ctrlKey && !event.metaKey) return this.#moveTo(this.x - across, this.y - down);
    const { left, top } = this.element.getBoundingClientRect();
    this.zoom(Math.exp(-clamp(down, -30, 30) / 120), [event.clientX - left, event.clientY - top]);
  }

  #onArrow(event) {
    const step = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    this.#moveTo(this.x + 80 * step[0], this.y + 80 * step[1]);
  }

  #onPress(press) {
    const { x, y, element } = this;
    element.onpointermove = ({ clientX, clientY, buttons, pointerId }) => {
      if (buttons !== 1) return (element.onpointermove = null);
      const [across, down] = [clientX - press.clientX, clientY - press.clientY];
      if (Math.hypot(across, down) < 4 && !element.hasPointerCapture(pointerId)) return;
      // With the pointer captured, the end of the drag is no click on what is under it.
      element.setPointerCapture(pointerId);
      this.#moveTo(x + across, y + down);
    };
  }

  #clear() {
    this.#shown.clear();
    this.plane.replaceChildren();
  }

  #draw() {
    const { x, y, scale, element, plane } = this;
    const [right, bottom] = [(element.clientWidth - x) / scale, (element.clientHeight - y) / scale];
    plane.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
    plane.style.setProperty("--hairline", `${Math.max(1, 0.7 / scale)}px`);
    for (const item of this.#items) {
      const isSeen =
        item.x <= right &&
        item.y <= bottom &&
        item.x + item.width >= -x / scale &&
        item.y + item.height >= -y / scale;
      if (isSeen && !this.#shown.has(item)) {
        const drawn = item.draw(scale >= LEAST_LEGIBLE_SCALE);
        const sides = { left: item.x, top: item.y, width: item.width, height: item.height };
        for (const [side, length] of Object.entries(sides)) drawn.style[side] = `${length}px`;
        this.#shown.set(item, plane.appendChild(drawn));
      } else if (!isSeen) {
        this.#shown.get(item)?.remove();
        this.#shown.delete(item);
      }
    }
  }
}

/** An item for an arrow along level and upright lines through `points`, with its corners rounded. */
function arrowItem(points, attributes, label) {
  const bounds = boundsOf(points.map(([x, y]) => ({ x: x - 8, y: y - 8, width: 16, height: 16 })));
  const towards = ([x, y], [toX, toY], most) => {
    const length = Math.hypot(toX - x, toY - y) || 1;
    const share = Math.min(most, length / 2) / length;
    return [x + (toX - x) * share, y + (toY - y) * share];
  };
  function draw(isLegible) {
    const corner = (point, index) =>
      `L${towards(point, points[index], 8)}Q${point} ${towards(point, points[index + 2], 8)}`;
    const [tip, [startX, startY]] = [points.at(-1), points[0]];
    const [x, y] = towards(tip, points.at(-2), 7);
    const [across, down] = [(tip[1] - y) / 2, (tip[0] - x) / 2];
    return svg(
      "svg.arrow",
      { viewBox: `${bounds.x} ${bounds.y} ${bounds.width} ${bounds.height}`, ...attributes },
      svg("path.shaft", { d: `M${points[0]}${points.slice(1, -1).map(corner).join("")}L${x},${y}` }),
      svg("path.tip", { d: `M${tip}L${x + across},${y - down}L${x - across},${y + down}z` }),
      isLegible && label && svg("text", { x: startX - 5, y: startY + 10 }, label),
    );
  }
  return { ...bounds, draw };
}
