/** Flights as graphs over time. */

/** @import { Area } from "./camera.mjs" */
/** @import { Point, Units } from "./data.d.mts" */
/** @import { Flight } from "./flight.mjs" */
/** @import { Pen } from "./stage.mjs" */
/** @typedef {(flight: Flight, position: ArrayLike<number>, velocity: ArrayLike<number>) => number} Quantity */

import { brief, clamp, roundStep } from "./numbers.mjs";
import { block, disc, EDGE, line, MUTED, NIGHT, TEXT, text } from "./paint.mjs";

/** Pixels round each graph. */
const [LEFT, RIGHT, ABOVE, BELOW] = [40, 12, 26, 22];

export class Graphs {
  /**
   * @param {Flight[]} flights
   * @param {Units} units
   * @param {boolean} foretold Whether a curve is drawn faintly ahead of the clock.
   */
  constructor(flights, { length, speed }, foretold) {
    this.flights = flights;
    this.foretold = foretold;
    this.duration = Math.max(...flights.map(({ duration }) => duration)) || 1;
    /** @type {[string, Quantity][]} */
    const quantities = [
      [`Forward, x (${length.name})`, (_, position) => position[0] * length.perSi],
      [`Height (${length.name})`, ({ radius }, position) => (position[2] - radius) * length.perSi],
      [`Forward, vx (${speed.name})`, (_, __, velocity) => velocity[0] * speed.perSi],
      [`Upward, vz (${speed.name})`, (_, __, velocity) => velocity[2] * speed.perSi],
    ];
    this.graphs = quantities.map(([title, read]) => {
      const curves = flights.map((flight) => {
        const { time, position, velocity } = flight.samples;
        return time.map((_, k) => read(flight, position.subarray(3 * k), velocity.subarray(3 * k)));
      });
      const [low, high] = [Math.min, Math.max].map((pick) =>
        pick(0, ...curves.map((it) => it.reduce((a, b) => pick(a, b)))),
      );
      return { title, read, curves, low, high: Math.max(high, low + 1e-3) };
    });
  }

  /**
   * The time under a pixel.
   * @param {Area} whole
   * @param {Point} pixel
   */
  timeAt(whole, [x]) {
    const { left, width } = plotOf(whole, x > whole.width / 2 ? 1 : 0);
    return clamp((x - left) / width, 0, 1) * this.duration;
  }

  /**
   * @param {Pen} pen
   * @param {Area} whole
   * @param {number} time
   */
  draw(pen, whole, time) {
    block(pen, NIGHT, [0, 0, whole.width, whole.height]);
    for (const [index, { title, read, curves, low, high }] of this.graphs.entries()) {
      const { left, top, width, height } = plotOf(whole, index);
      /** @type {(moment: number, value: number) => Point} */
      const at = (moment, value) => [
        left + (width * moment) / this.duration,
        top + (height * (high - value)) / (high - low),
      ];
      text(pen, title, [left, top - 13], TEXT, { bold: true });
      const [tick, rise] = [roundStep((52 * this.duration) / width), roundStep((22 * (high - low)) / height)];
      for (let count = 0; count * tick <= this.duration; count++) {
        const [x] = at(count * tick, 0);
        block(pen, "#ffffff12", [x, top, 1, height]);
        text(pen, `${brief(count * tick)} s`, [x, top + height + 11], MUTED, { size: 11, align: "center" });
      }
      for (let count = Math.ceil(low / rise); count * rise <= high; count++) {
        const [, y] = at(0, count * rise);
        block(pen, count ? "#ffffff12" : EDGE, [left, y, width, 1]);
        text(pen, brief(count * rise), [left - 5, y], MUTED, { size: 11, align: "right" });
      }
      block(pen, MUTED, [at(time, 0)[0], top, 1, height]);
      for (const [ball, flight] of this.flights.entries()) {
        const [{ colour, dashed, ghost }, state] = [flight.look, flight.state(time)];
        const points = Array.from(curves[ball], (value, k) => at(flight.samples.time[k], value));
        const here = at(Math.min(time, flight.duration), read(flight, state.position, state.velocity));
        const dash = ghost ? [0.1, 6] : dashed ? [7, 6] : [];
        if (this.foretold) line(pen, points, colour, { opacity: 0.45, dash });
        line(pen, [...points.slice(0, flight.countBefore(time)), here], colour, { width: 2, dash });
        if (!ghost) disc(pen, here, 3.5, colour);
      }
    }
  }
}

/**
 * @param {Area} whole
 * @param {number} index
 * @returns {Area}
 */
function plotOf(whole, index) {
  const [width, height] = [whole.width / 2, whole.height / 2];
  const [left, top] = [(index % 2) * width + LEFT, (index >> 1) * height + ABOVE];
  return { left, top, width: Math.max(width - LEFT - RIGHT, 1), height: Math.max(height - ABOVE - BELOW, 1) };
}
