/** The canvas: its size, its zoom, and presses on it. */

/** @import { Area } from "./camera.mjs" */
/** @import { Point } from "./data.d.mts" */
/** @typedef {CanvasRenderingContext2D} Pen */
/** @typedef {{ move: (at: Point) => void, end?: (isDone: boolean) => void }} Drag */

import { clamp } from "./numbers.mjs";
import { element } from "./page.mjs";
import { button } from "./widgets.mjs";

const ZOOM_STEP = 1.6;
const MOST_ZOOMS = 10;

export class Stage {
  /** Where a mouse is. @type {Point | null} */
  pointer = null;
  /** @type {Drag | null} */
  drag = null;
  #zooms = 0;
  #still = element("canvas");
  #stillKey = "";

  /**
   * @param {string} label
   * @param {() => void} redraw
   * @param {(at: Point) => Drag | null} grab A finger that grabs nothing scrolls the page.
   */
  constructor(label, redraw, grab) {
    this.canvas = element("canvas", { role: "img", "aria-label": label, tabindex: "0" });
    /** @param {number} steps */
    const zoom = (steps) => () => {
      this.#zooms = clamp(this.#zooms + steps, -MOST_ZOOMS, MOST_ZOOMS);
      redraw();
    };
    const buttons = [
      button("−", zoom(-1), { "aria-label": "Zoom out" }),
      button("+", zoom(1), { "aria-label": "Zoom in" }),
    ];
    this.zoomer = element("div", { class: "row zoom" }, ...buttons);
    this.node = element("div", { class: "stage" }, this.canvas, this.zoomer);
    new ResizeObserver(redraw).observe(this.node);
    this.#listen(redraw, grab);
  }

  get zoom() {
    return ZOOM_STEP ** this.#zooms;
  }

  resetZoom() {
    this.#zooms = 0;
  }

  /** @returns {Area} */
  get area() {
    return { left: 0, top: 0, width: this.node.clientWidth || 1, height: this.node.clientHeight || 1 };
  }

  /**
   * Start a frame with all that stands still, which is painted again only when its `key` changes.
   * @param {unknown} key
   * @param {(pen: Pen) => void} paint
   */
  begin(key, paint) {
    const { area } = this;
    const text = JSON.stringify([key, area, devicePixelRatio]);
    if (text !== this.#stillKey) paint(penFor(this.#still, area));
    this.#stillKey = text;
    const pen = penFor(this.canvas, area);
    pen.drawImage(this.#still, 0, 0, area.width, area.height);
    return pen;
  }

  /**
   * @param {() => void} redraw
   * @param {(at: Point) => Drag | null} grab
   */
  #listen(redraw, grab) {
    const { canvas } = this;
    /** @type {(event: PointerEvent) => Point} */
    const at = (event) => [event.offsetX, event.offsetY];
    /** @param {boolean} isDone */
    const release = (isDone) => {
      const { drag } = this;
      this.drag = null;
      drag?.end?.(isDone);
      if (drag) redraw();
    };
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button || !event.isPrimary) return;
      this.drag = grab(at(event));
      if (this.drag) canvas.setPointerCapture(event.pointerId);
      this.drag?.move(at(event));
      redraw();
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!event.isPrimary) return;
      this.pointer = event.pointerType === "mouse" ? at(event) : null;
      this.drag?.move(at(event));
      redraw();
    });
    canvas.addEventListener("pointerleave", () => {
      this.pointer = null;
      redraw();
    });
    canvas.addEventListener("pointerup", (event) => event.isPrimary && release(true));
    canvas.addEventListener("pointercancel", () => release(false));
    canvas.addEventListener("touchstart", (event) => this.drag && event.preventDefault(), { passive: false });
    window.addEventListener("keydown", (event) => event.key === "Escape" && release(false));
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Area} area
 */
function penFor(canvas, area) {
  const [width, height] = [area.width, area.height].map((side) => Math.ceil(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.setTransform(width / area.width, 0, 0, height / area.height, 0, 0);
  pen.clearRect(0, 0, area.width, area.height);
  return Object.assign(pen, { lineJoin: "round", lineCap: "round", textBaseline: "middle" });
}
