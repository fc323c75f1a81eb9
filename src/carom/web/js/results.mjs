/** States and events, from copies of the kernel's structs. */

import { at, EVENT_NAMES, PLACE_MASK, SIZE, TETHER_BIT, UNSET } from "./kernel.mjs";

/** @import * as Public from "./carom.d.mts" */

/** Adding zero clears negative zeros. @param {Float64Array} floats @param {number} first @returns {Public.Vector} */
export function vectorAt(floats, first) {
  return [floats[first] + 0, floats[first + 1] + 0, floats[first + 2] + 0];
}

/** @param {Float64Array} floats @param {number} place */
export const numberAt = (floats, place) => (floats[place] === UNSET ? null : floats[place]);

/** @param {Public.Ball} ball @param {number} time @param {Float64Array} floats @param {number} first @returns {Public.State} */
export function stateAt(ball, time, floats, first) {
  const position = vectorAt(floats, first + at.Kinematics.position);
  const velocity = vectorAt(floats, first + at.Kinematics.velocity);
  const spin = vectorAt(floats, first + at.Kinematics.spin);
  const turn = first + at.Kinematics.orientation;
  /** @type {Public.Quaternion} */
  const orientation = [floats[turn] + 0, floats[turn + 1] + 0, floats[turn + 2] + 0, floats[turn + 3] + 0];
  const moment = ball.inertia * (ball.radius * ball.radius);
  let squares = 0;
  for (let axis = 0; axis < 3; axis++) squares += velocity[axis] * velocity[axis] + moment * spin[axis] * spin[axis];
  return { time, position, velocity, spin, orientation, kineticEnergy: 0.5 * ball.mass * squares };
}

/** @typedef {{ name: string, kind: { ball: Public.Ball } }} Named */

/** @typedef {Record<"groups" | "tethers", { name: string }[]>} Others */

/** In a limit. @type {Named} */
const NO_BALL = { name: "", kind: { ball: { preset: null, mass: 0, radius: 0, inertia: 0 } } };
const AT_CENTRE = ["enter", "exit", "limit", "taut", "slack"];

/**
 * Vectors and states are decoded when they are read, so a frame with thousands of events costs little.
 * @implements {Public.Event}
 */
class Event {
  #floats;
  #first;
  #ball;
  #otherBall;

  /**
   * @param {Float64Array} floats @param {Int32Array} ints @param {number} first
   * @param {Named[]} balls @param {Others} others
   */
  constructor(floats, ints, first, balls, { groups, tethers }) {
    const other = ints[2 * (first + at.Record.other)] & PLACE_MASK;
    const alone = !(ints[2 * (first + at.Record.other)] | ints[2 * (first + at.Record.other) + 1]);
    this.time = floats[first + at.Record.time];
    this.kind = EVENT_NAMES[ints[2 * (first + at.Record.kind)]];
    const ball = this.kind === "limit" ? NO_BALL : balls[ints[2 * (first + at.Record.ball)] & PLACE_MASK];
    this.ball = ball.name;
    const parties = this.kind === "hit" ? balls : other & TETHER_BIT ? tethers : groups;
    this.other = alone ? null : parties[other % TETHER_BIT].name;
    this.impulse = floats[first + at.Record.impulse];
    this.#floats = floats;
    this.#first = first;
    this.#ball = ball.kind.ball;
    this.#otherBall = this.kind === "hit" ? balls[other].kind.ball : null;
  }

  get position() {
    return this.before.position;
  }

  /** @returns {Public.Vector} */
  get point() {
    const [x, y, z] = this.position;
    const depth = AT_CENTRE.includes(this.kind) ? 0 : this.#floats[this.#first + at.Record.radius];
    const { normal } = this;
    return [x - normal[0] * depth, y - normal[1] * depth, z - normal[2] * depth];
  }

  get normal() {
    return vectorAt(this.#floats, this.#first + at.Record.normal);
  }

  get before() {
    return this.#state(this.#ball, at.Record.before);
  }

  get after() {
    return this.#state(this.#ball, at.Record.after);
  }

  get otherBefore() {
    return this.#otherBall && this.#state(this.#otherBall, at.Record.otherBefore);
  }

  get otherAfter() {
    return this.#otherBall && this.#state(this.#otherBall, at.Record.otherAfter);
  }

  /** @param {Public.Ball} ball @param {number} field */
  #state(ball, field) {
    return stateAt(ball, this.time, this.#floats, this.#first + field);
  }

  toJSON() {
    const { position, point, normal, before, after, otherBefore, otherAfter } = this;
    return { ...this, position, point, normal, before, after, otherBefore, otherAfter };
  }
}

/** @param {Float64Array} records @param {Named[]} balls @param {Others} others */
export function eventsOf(records, balls, others) {
  const ints = new Int32Array(records.buffer);
  /** @type {Public.Event[]} */
  const events = [];
  for (let first = 0; first < records.length; first += SIZE.Record) {
    events.push(new Event(records, ints, first, balls, others));
  }
  return events;
}
