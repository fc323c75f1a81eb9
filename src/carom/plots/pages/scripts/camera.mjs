/** Where on the canvas a point of space is drawn. */

/** @import { Point, View } from "./data.d.mts" */
/** @import { Bounds } from "./numbers.mjs" */
/** @typedef {{ left: number, top: number, width: number, height: number }} Area */

import { clamp, sum } from "./numbers.mjs";

/** @type {Record<View, Point>} */
const AXES_OF = { side: [0, 2], top: [0, 1], end: [1, 2] };
/** Pixels round what is framed, for the scales and the flags. */
const [LEFT, RIGHT, ABOVE, BELOW] = [58, 34, 48, 32];
/** Of an area: how far from its middle a ball that is followed may get. */
const LEASH = 0.3;

export class Camera {
  /**
   * @param {Area} area
   * @param {View} view
   * @param {number} scale Pixels to the metre, across and up alike.
   * @param {number[]} centre Across and up, in m.
   */
  constructor(area, view, scale, centre) {
    this.area = area;
    this.view = view;
    this.scale = scale;
    this.axes = AXES_OF[view];
    this.depth = 3 - sum(this.axes);
    this.origin = [area.left + area.width / 2 - centre[0] * scale, area.top + area.height / 2 + centre[1] * scale];
  }

  /** @param {number} across */
  x(across) {
    return this.origin[0] + across * this.scale;
  }

  /** @param {number} up */
  y(up) {
    return this.origin[1] - up * this.scale;
  }

  /**
   * @param {ArrayLike<number>} point
   * @returns {Point}
   */
  at(point, start = 0) {
    return [this.x(point[start + this.axes[0]]), this.y(point[start + this.axes[1]])];
  }

  /**
   * A vector's part in this view, with y down as on the canvas.
   * @param {ArrayLike<number>} vector
   * @returns {Point}
   */
  along(vector, pixelsPerUnit = 1) {
    return [vector[this.axes[0]] * pixelsPerUnit, -vector[this.axes[1]] * pixelsPerUnit];
  }

  /** @param {Point} pixel */
  sees([x, y]) {
    const { left, top, width, height } = this.area;
    return x >= left && x <= left + width && y >= top && y <= top + height;
  }
}

/**
 * Views one above another, at one scale, that take in some bounds.
 * @param {Area} whole
 * @param {View[]} views
 * @param {Bounds} bounds
 * @param {{ zoom?: number, focus?: ArrayLike<number>, grounded?: boolean, fromLeft?: boolean, flagged?: boolean }} options
 *   A closer view follows the `focus`. Spare room goes above a `grounded` scene, and right of one `fromLeft`.
 */
export function frame(whole, views, bounds, { zoom = 1, focus, grounded = false, fromLeft = false, flagged = true }) {
  const least = (bounds.size || 1) / 100;
  const sides = views.map((view) => AXES_OF[view].map((axis) => Math.max(bounds.sides[axis], least)));
  const trim = Math.min(1, whole.height / views.length / 220, whole.width / 500);
  const [left, right] = [LEFT * trim, RIGHT * trim];
  const [above, below] = [(flagged ? ABOVE : ABOVE / 2) * trim, Math.max(BELOW * trim, 24)];
  const [wide, tall] = [whole.width - left - right, whole.height - views.length * (above + below)];
  const heights = sum(sides.map(([, up]) => up));
  const fitted = Math.max(Math.min(tall / heights, ...sides.map(([across]) => wide / across)), 1e-9);
  const spare = (tall - heights * fitted) / views.length;
  let top = whole.top;
  return views.map((view, index) => {
    const [[across, up], scale] = [AXES_OF[view], fitted * zoom];
    const area = { ...whole, top, height: sides[index][1] * fitted + above + below + spare };
    top += area.height;
    const middle = [across, up].map((axis) => (bounds.isEmpty ? 0 : (bounds.low[axis] + bounds.high[axis]) / 2));
    let centre = [middle[0] + (right - left) / 2 / scale, middle[1] + (above - below) / 2 / scale];
    if (fromLeft && view !== "end" && sides[index][0] * fitted > wide / 3) {
      centre[0] = bounds.low[across] + (area.width / 2 - left) / scale;
    }
    if (grounded && view !== "top") centre[1] = Math.min(bounds.low[up], 0) + (area.height / 2 - below) / scale;
    if (focus && zoom > 1) {
      const leash = [area.width, area.height].map((side) => (LEASH * side) / scale);
      centre = [across, up].map((axis, k) => clamp(centre[k], focus[axis] - leash[k], focus[axis] + leash[k]));
    }
    return new Camera(area, view, scale, centre);
  });
}
