/** Lone shots. They mirror Python's `simulate` and `Shot`. */

import { CaromError, keyed, number, unknown } from "./checks.mjs";
import { inCamelCase, kindFrom, kindOf, writtenKind, writtenLaunch } from "./definitions.mjs";
import { readImage } from "./image.mjs";
import { at, FLYING, SIZE, STATUS_NAMES, UNSET } from "./kernel.mjs";
import { changed } from "./live.mjs";
import { machine } from "./machine.mjs";
import { stateAt, vectorAt } from "./results.mjs";
import { loaded } from "./saves.mjs";
import { DEGREE, launchOf, liveOf } from "./scenes.mjs";

export { aimed } from "./scenes.mjs";

/** @import { Ball, BallLike, Bytes, Launch, Samples, Scene, ShotOptions, Surroundings } from "./carom.d.mts" */
/** @import { Kind } from "./definitions.mjs" */
/** @import { Live } from "./live.mjs" */

const PATH_POINTS = 400;
const POINTS_PER_PIECE = 24;
/** The world of shots that give no scene, as making one takes as long as a shot. @type {Promise<Live> | undefined} */
let usual;

export class Shot {
  #live;
  #kind;
  #pieces;
  #last;

  /** @param {Live} live A world without balls, which stays as it is. @param {Kind} kind @param {any} launch @param {ShotOptions["until"]} until */
  constructor(live, kind, launch, until = "rest") {
    const time =
      until === "rest" || until === "landing" ? UNSET : number('until ("rest", "landing" or a time)', until, 0);
    const out = machine.borrow(SIZE.ShotResult);
    const [ball, start] = [writtenKind(kind).address, writtenLaunch(launch)];
    this.status =
      STATUS_NAMES[
        live.checked(machine.kernel.worldSimulate(live.address, ball, start, time, until === "landing", out))
      ];
    const { floats } = machine;
    const [ending, encounters] = [out + at.ShotResult.ending, out + at.ShotResult.encounters];
    const last = out + at.ShotResult.last;
    this.#live = live;
    this.#kind = kind;
    this.#pieces = machine.copyOf(out + at.ShotResult.pieces, machine.int(out + at.ShotResult.pieces + 1) * SIZE.Piece);
    this.#last = floats.slice(last, last + SIZE.Kinematics);
    this.ball = kind.ball;
    this.events = live.events([{ name: "ball", handle: 0, kind }]);
    this.carry = floats[ending + at.Ending.carry];
    this.apex = floats[ending + at.Ending.apex];
    this.flightTime = floats[encounters + at.Encounters.flightTime];
    this.end = stateAt(kind.ball, floats[ending + at.Ending.time], floats, last);
    const landing = stateAt(kind.ball, this.flightTime, floats, out + at.ShotResult.landing);
    this.landing = machine.int(encounters + at.Encounters.landed) ? landing : null;
    const [x, y] = vectorAt(floats, out + at.ShotResult.origin);
    const heading = Math.atan2(launch.velocity[1], launch.velocity[0]);
    const [vx, vy, vz] = (this.landing ?? this.end).velocity;
    this.distance = Math.hypot(this.end.position[0] - x, this.end.position[1] - y);
    this.curve = (landing.position[1] - y) * Math.cos(heading) - (landing.position[0] - x) * Math.sin(heading);
    this.landingAngleDeg = Math.atan2(-vz, Math.hypot(vx, vy)) / DEGREE + 0;
  }

  /** One Kinematics for each time. @param {Float64Array} times */
  #states(times) {
    for (const time of times) number("A time", time, 0);
    const readout = machine.borrow(SIZE.PathReadout + this.#pieces.length + times.length * (1 + SIZE.Kinematics));
    const pieces = readout + SIZE.PathReadout;
    const moments = pieces + this.#pieces.length;
    const states = moments + times.length;
    machine.floats.set(this.#pieces, pieces);
    machine.floats.set(times, moments);
    machine.link(readout + at.PathReadout.pieces, pieces, this.#pieces.length / SIZE.Piece);
    machine.link(readout + at.PathReadout.times, moments, times.length);
    machine.link(readout + at.PathReadout.states, states, times.length);
    if (this.#pieces.length) machine.kernel.readPath(readout);
    times.forEach((time, place) => {
      if (time >= this.end.time) machine.floats.set(this.#last, states + place * SIZE.Kinematics);
    });
    machine.tidy();
    return machine.floats.slice(states, states + times.length * SIZE.Kinematics);
  }

  #starts() {
    return this.#pieces.filter((_, place) => place % SIZE.Piece === at.Piece.start);
  }

  #timesToDraw() {
    const knots = [...this.#starts(), this.end.time];
    const count = knots.length < PATH_POINTS ? POINTS_PER_PIECE : 4;
    const times = new Set([this.end.time, ...this.events.map((event) => event.time)]);
    for (let point = 0; point < PATH_POINTS; point++) times.add((this.end.time * point) / PATH_POINTS);
    for (let knot = 1; knot < knots.length; knot++) {
      const length = knots[knot] - knots[knot - 1];
      for (let point = 0; point < count; point++) times.add(knots[knot - 1] + (length * point) / count);
    }
    return Float64Array.from(times).sort();
  }

  /** Past the end, this is the last state. @param {number} time */
  at(time) {
    return stateAt(this.ball, time, this.#states(Float64Array.of(time)), 0);
  }

  /** Without times, the samples are close enough to draw, and include every event. @param {ArrayLike<number>} [times] @returns {Samples} */
  sample(times) {
    const time = times ? Float64Array.from(times) : this.#timesToDraw();
    const states = this.#states(time);
    const column = (/** @type {number} */ field, size = 3) =>
      new Float64Array(size * time.length).map(
        (_, n) => states[Math.floor(n / size) * SIZE.Kinematics + field + (n % size)],
      );
    const { position, velocity, spin, orientation } = at.Kinematics;
    return {
      time,
      position: column(position),
      velocity: column(velocity),
      spin: column(spin),
      orientation: column(orientation, 4),
    };
  }

  /** In newtons. A ball in lasting contact has no lift. @param {number} time */
  forces(time) {
    const { position, velocity, spin } = this.at(time);
    const piece = this.#starts().findLastIndex((start) => start <= time);
    const flying =
      piece < 0 || new Int32Array(this.#pieces.buffer)[2 * (piece * SIZE.Piece + at.Piece.mode)] === FLYING;
    const live = this.#live;
    return live.read("Forces", (out) =>
      machine.kernel.readForces(live.address, writtenKind(this.#kind).address, position, velocity, spin, flying, out),
    );
  }
}

/** @param {BallLike} ball @param {Launch} launch @param {Scene | null} scene @param {ShotOptions & { tolerance?: number }} options */
export async function simulate(ball, launch, scene = null, options = {}) {
  const [kind, start] = [kindOf(ball), launchOf(launch)];
  const { until, tolerance } = keyed("options", options, ["until", "tolerance"]);
  if (scene?.balls) throw new CaromError("A shot's scene has no balls. For several, use World.create.");
  const isUsual = !scene && tolerance === undefined;
  if (isUsual) usual ??= liveOf({}, undefined);
  return new Shot(await ((isUsual && usual) || liveOf(scene ?? {}, tolerance)), kind, start, until);
}

/** Some balls and a scene, for Carom's own pages. */
export class Launcher {
  #live;
  #kinds;

  /** @param {Bytes} bytes */
  static async load(bytes) {
    const [{ balls }, text, snapshot] = await readImage(bytes, "launcher");
    return new Launcher(
      await loaded(text, snapshot),
      balls.map((/** @type {object} */ ball) => kindFrom(ball, "name")),
    );
  }

  /** @param {Live} live @param {Kind[]} kinds */
  constructor(live, kinds) {
    this.#live = live;
    this.#kinds = kinds;
    /** @type {readonly Ball[]} */
    this.balls = kinds.map((kind) => kind.ball);
    this.gravity = inCamelCase(live.medium.gravity);
    this.air = inCamelCase(live.medium.air);
  }

  /**
   * @param {number} ball A place in `balls`.
   * @param {Launch} launch
   * @param {ShotOptions & Surroundings} options The surroundings hold for this shot alone.
   */
  simulate(ball, launch, options = {}) {
    const kind = Number.isInteger(ball) ? this.#kinds[ball] : undefined;
    if (!kind) throw unknown("ball", ball, Object.keys(this.#kinds));
    const { until, ...changes } = keyed("options", options, ["until", "gravity", "air"]);
    const [start, medium, live] = [launchOf(launch), changed(this.#live.medium, changes), this.#live.copy()];
    live.set(medium);
    return new Shot(live, kind, start, until);
  }
}
