/** Keeps a world's names in step with the kernel's numbers. carom.d.mts describes each member. */

import { CaromError, changed, keyed, launchVectors, number, pullOf, shown, unknown, vector } from "./checks.mjs";
import { readImage } from "./image.mjs";
import {
  at,
  CAPTURED,
  FASTEST,
  FULL,
  MOST_GONE,
  OVERLAPS,
  PAUSED,
  POSITIONS,
  SIZE,
  SPINS,
  STATUS_BITS,
  STATUS_NAMES,
  VELOCITIES,
} from "./kernel.mjs";
import { Machine } from "./machine.mjs";
import { addEvents, stateAt, vectorAt } from "./results.mjs";

/** @import * as Public from "./carom.d.mts" */
/** @import { Contents, Kind } from "./image.mjs" */
/** @import { Tenant } from "./machine.mjs" */

/** @typedef {{ name: string, slot: number, kind: Kind }} Seat */
/**
 * What a loaded world shares with its copies.
 * @typedef {{ machine: Machine, contents: Contents, kinds: Map<string, Kind>, fixtures: Map<string, number> }} Loaded
 */

const RADIANS_PER_DEGREE = Math.PI / 180;
const PRIVATE = Symbol();

/** @implements {Public.World} */
export class World {
  #loaded;
  #tenant;
  #medium;
  #status;
  #namesMade;
  /** In the order that they were added, captured or not. @type {Map<string, Seat>} */
  #seats = new Map();
  /** @type {Seat[]} */
  #bySlot = [];
  /** @type {{ slots: number[], names: readonly string[] } | null} */
  #inPlay = null;
  /** Removed names that `stopAt` still takes. @type {Set<string>} */
  #gone = new Set();

  /** @param {Public.Bytes} bytes */
  static async load(bytes) {
    const [contents, image] = await readImage(bytes, "world");
    const [machine, tenant] = await Machine.load(contents, image);
    const named = [
      ...contents.balls.map(([name, , kind]) => /** @type {const} */ ([name, kind])),
      ...contents.kindNames,
    ];
    const kinds = new Map(named.map(([name, kind]) => [name, contents.kinds[kind]]));
    const world = new World(PRIVATE, { machine, contents, kinds, fixtures: new Map(contents.fixtures) }, tenant);
    world.#gone = new Set(contents.gone);
    for (const [name, slot, kind] of contents.balls) world.#seat({ name, slot, kind: contents.kinds[kind] });
    return world;
  }

  /** @param {symbol} key @param {Loaded} loaded @param {Tenant} tenant */
  constructor(key, loaded, tenant) {
    if (key !== PRIVATE) throw new CaromError("A world comes from a world.bin: await World.load(bytes)");
    this.#loaded = loaded;
    this.#tenant = tenant;
    this.#medium = loaded.contents.medium;
    this.#status = loaded.contents.status;
    this.#namesMade = loaded.contents.namesMade;
  }

  /** Read every argument first: a caller's getter might use a copy, which would take the machine over. */
  #enter() {
    return this.#loaded.machine.enter(this.#tenant);
  }

  /** @param {Seat} seat */
  #seat(seat) {
    this.#seats.set(seat.name, seat);
    this.#bySlot[seat.slot] = seat;
    this.#inPlay = null;
  }

  /** @param {string} name */
  #seatOf(name) {
    const seat = this.#seats.get(name);
    if (!seat) throw unknown("ball", name, this.#seats.keys());
    return seat;
  }

  /** @param {Seat} seat */
  #isCaptured(seat) {
    const machine = this.#enter();
    return machine.int(machine.body(seat.slot) + at.Body.state) === CAPTURED;
  }

  /** @param {string} name */
  #hasSolid(name) {
    const index = this.#loaded.fixtures.get(name);
    const machine = this.#enter();
    return index !== undefined && machine.int(machine.fixture(index) + at.Fixture.present) !== 0;
  }

  /** @param {string} name */
  #fixtureOf(name) {
    if (!this.#hasSolid(name)) throw unknown("solid", name, this.solids);
    return /** @type {number} */ (this.#loaded.fixtures.get(name));
  }

  /** @param {string} name */
  #movable(name) {
    const index = this.#fixtureOf(name);
    if (index === this.#loaded.contents.ground) {
      throw new CaromError(
        "The ground can't be moved or removed. Export a scene that has a plane among its solids, and no ground.",
      );
    }
    return index;
  }

  #playing() {
    const machine = this.#enter();
    if (this.#inPlay?.slots.length !== machine.int(machine.world + at.World.inPlay)) {
      const seats = [...this.#seats.values()].filter((seat) => !this.#isCaptured(seat));
      this.#inPlay = { slots: seats.map((seat) => seat.slot), names: Object.freeze(seats.map((seat) => seat.name)) };
    }
    return this.#inPlay;
  }

  /** @param {number} field */
  #vectors(field) {
    const { slots } = this.#playing();
    const machine = this.#enter();
    const readout = machine.spare(SIZE.BallReadout + 4 * slots.length);
    const balls = readout + SIZE.BallReadout;
    const values = balls + slots.length;
    for (let place = 0; place < slots.length; place++) machine.setInt(balls + place, slots[place]);
    machine.point(readout + at.BallReadout.world, machine.world);
    machine.link(readout + at.BallReadout.balls, balls, slots.length);
    machine.link(readout + at.BallReadout.values, values, slots.length);
    machine.setInt(readout + at.BallReadout.field, field);
    machine.kernel.readBalls(readout);
    return machine.floats.slice(values, values + 3 * slots.length);
  }

  get time() {
    const machine = this.#enter();
    return machine.floats[machine.world + at.World.clock + at.Clock.time];
  }

  get status() {
    return this.#status;
  }

  get names() {
    return this.#playing().names;
  }

  get positions() {
    return this.#vectors(POSITIONS);
  }

  get velocities() {
    return this.#vectors(VELOCITIES);
  }

  get spins() {
    return this.#vectors(SPINS);
  }

  get solids() {
    return [...this.#loaded.fixtures.keys()].filter((name) => this.#hasSolid(name));
  }

  get gravity() {
    return changed(this.#medium, {}).gravity;
  }

  get air() {
    return changed(this.#medium, {}).air;
  }

  /** @param {string} name */
  ball(name) {
    return this.#seatOf(name).kind.ball;
  }

  /** @param {string} name */
  state(name) {
    const { slot, kind } = this.#seatOf(name);
    const machine = this.#enter();
    const state = machine.spare(SIZE.Kinematics);
    return stateAt(kind.ball, machine.kernel.readBall(machine.world, slot, state), machine.floats, state);
  }

  /** @param {string} solid @returns {Public.Pose} */
  pose(solid) {
    const index = this.#fixtureOf(solid);
    const machine = this.#enter();
    const readout = machine.spare(SIZE.PoseReadout);
    machine.kernel.readPose(machine.world, index, readout);
    const read = (/** @type {keyof typeof at.PoseReadout} */ field) =>
      vectorAt(machine.floats, readout + at.PoseReadout[field]);
    const [pivot, offset, x, y, z] = [read("pivot"), read("offset"), read("x"), read("y"), read("z")];
    /** @param {number} axis @returns {Public.Vector} */
    const row = (axis) => [x[axis], y[axis], z[axis]];
    return {
      offset: [...offset],
      rotation: [row(0), row(1), row(2)],
      pivot: [...pivot],
      apply(point) {
        const arm = vector("point", point).map((part, axis) => part - pivot[axis]);
        const along = (/** @type {number} */ axis) =>
          x[axis] * arm[0] + y[axis] * arm[1] + z[axis] * arm[2] + pivot[axis] + offset[axis];
        return [along(0), along(1), along(2)];
      },
    };
  }

  /** @param {number} dt @param {Public.RunOptions} options */
  advance(dt, options = {}) {
    number("dt", dt, 0);
    return this.#run(options, ({ kernel, world, scratch }) => kernel.advance(world, scratch, dt));
  }

  /** @param {"rest" | number} until @param {Public.RunOptions} options */
  run(until = "rest", options = {}) {
    if (until === "rest") return this.#run(options, ({ kernel, world, scratch }) => kernel.runToRest(world, scratch));
    return this.#run(options, ({ kernel, world, scratch }) =>
      kernel.runUntil(world, scratch, number('until (a time on the clock, or "rest")', until, this.time)),
    );
  }

  /** The addresses of the flags that stop a run at these names. @param {Public.RunOptions["stopAt"]} stopAt */
  #flags(stopAt) {
    if (stopAt === undefined || stopAt === null) return [];
    if (typeof stopAt[Symbol.iterator] !== "function") {
      throw new CaromError(`stopAt must be a name or a list of names, but is ${shown(stopAt)}.`);
    }
    const names = typeof stopAt === "string" ? [stopAt] : [...stopAt];
    const machine = this.#enter();
    return names.flatMap((name) => {
      const seat = this.#seats.get(name);
      const index = this.#loaded.fixtures.get(name);
      if (!seat && index === undefined && !this.#gone.has(name)) {
        throw unknown("ball, solid or sensor in stopAt", name, [...this.#seats.keys(), ...this.solids]);
      }
      return [
        ...(seat ? [machine.body(seat.slot) + at.Body.watched] : []),
        ...(index === undefined ? [] : [machine.fixture(index) + at.Fixture.watched]),
      ];
    });
  }

  /** @param {Public.RunOptions} options @param {(machine: Machine) => number} start */
  #run(options, start) {
    const flags = this.#flags(keyed("options", options, ["stopAt"]).stopAt);
    const machine = this.#enter();
    /** @type {Public.Event[]} */
    const events = [];
    for (const flag of flags) machine.setInt(flag, 1);
    try {
      for (let result = start(machine); ; result = machine.kernel.resume(machine.world, machine.scratch)) {
        const count = result >> STATUS_BITS;
        const status = result - (count << STATUS_BITS);
        if (count) addEvents(events, machine.events(count), this.#bySlot, machine.fixtureNames);
        if (status !== PAUSED) {
          this.#status = /** @type {Public.WorldStatus} */ (STATUS_NAMES[status]);
          return events;
        }
      }
    } finally {
      for (const flag of flags) machine.setInt(flag, 0);
    }
  }

  /** @param {string} like @param {Public.Launch} launch @param {{ name?: string }} options */
  add(like, launch, options = {}) {
    const { kinds } = this.#loaded;
    const kind = kinds.get(like) ?? this.#seats.get(like)?.kind;
    if (!kind) throw unknown("kind of ball", like, kinds.keys());
    const vectors = launchVectors(launch, kind.home);
    let { name } = keyed("options", options, ["name"]);
    while (name === undefined || name === null) {
      const made = `ball-${++this.#namesMade}`;
      if (!this.#seats.has(made)) name = made;
    }
    if (typeof name !== "string") throw new CaromError(`name must be a string, but is ${shown(name)}.`);
    const namesake = this.#seats.get(name);
    if (namesake && !this.#isCaptured(namesake)) {
      throw new CaromError(`There is a ball named ${shown(name)} already. Choose another name, or remove it first.`);
    }
    const machine = this.#enter();
    const place = () => machine.kernel.addBall(machine.world, machine.scratch, kind.address, ...vectors);
    let slot = place();
    if (slot === FULL) {
      machine.grow();
      slot = place();
    }
    if (slot === OVERLAPS) {
      throw machine.overlap(shown(name), (other) => this.#bySlot[other].name);
    }
    if (namesake) this.remove(name);
    this.#seat({ name, slot, kind });
    this.#status = "time";
    return name;
  }

  /** @param {string} name */
  remove(name) {
    const { kernel, world, scratch } = this.#enter();
    const seat = this.#seats.get(name);
    if (seat) {
      kernel.removeBall(world, scratch, seat.slot);
      this.#seats.delete(name);
      if (this.#gone.add(name).size > MOST_GONE) this.#gone.delete([...this.#gone][0]);
      this.#inPlay = null;
    } else if (this.#hasSolid(name)) {
      kernel.removeFixture(world, scratch, this.#movable(name));
    } else {
      throw unknown("ball, solid or sensor", name, [...this.#seats.keys(), ...this.solids]);
    }
  }

  /** @param {string} name @param {Public.VectorLike} velocity @param {{ spin?: Public.VectorLike }} options */
  kick(name, velocity, options = {}) {
    const { spin } = keyed("options", options, ["spin"]);
    const travel = vector("velocity", velocity, FASTEST);
    const turning = vector("spin", spin ?? [0, 0, 0], FASTEST);
    const seat = this.#seatOf(name);
    if (this.#isCaptured(seat)) {
      throw new CaromError(`${shown(name)} was captured by a sensor. Add it again to put it back in play.`);
    }
    const { kernel, world, scratch } = this.#enter();
    kernel.kickBall(world, scratch, seat.slot, travel, turning, !spin);
    this.#status = "time";
  }

  /** @param {string} solid @param {Public.VectorLike} velocity */
  move(solid, velocity) {
    const travel = vector("velocity", velocity, FASTEST);
    const { kernel, world, scratch } = this.#enter();
    kernel.moveFixture(world, scratch, this.#movable(solid), travel);
    this.#status = "time";
  }

  /** @param {string} solid @param {Public.VectorLike} spin @param {{ pivot?: Public.VectorLike, byDeg?: number }} options */
  turn(solid, spin, options = {}) {
    const { pivot, byDeg } = keyed("options", options, ["pivot", "byDeg"]);
    const turning = vector("spin", spin, FASTEST);
    const centre = vector("pivot", pivot ?? [0, 0, 0]);
    const angle = (byDeg ?? null) === null ? Infinity : number("byDeg", byDeg, 0) * RADIANS_PER_DEGREE;
    const { kernel, world, scratch } = this.#enter();
    kernel.turnFixture(world, scratch, this.#movable(solid), turning, centre, Boolean(pivot), angle);
    this.#status = "time";
  }

  /** @param {Public.Surroundings} surroundings */
  set(surroundings) {
    const medium = changed(this.#medium, keyed("surroundings", surroundings, ["gravity", "air"]));
    const [now, before] = [medium, this.#medium].map(({ gravity, air }) => JSON.stringify([pullOf(gravity), air]));
    if (now === before) return; // saying it again in every frame must not make results depend on frames
    this.#medium = medium;
    const machine = this.#enter();
    for (const kind of this.#loaded.contents.kinds) machine.immerse(kind, medium);
    machine.kernel.wakeAll(machine.world, machine.scratch);
    this.#status = "time";
  }

  copy() {
    const twin = new World(PRIVATE, this.#loaded, this.#enter().copy());
    twin.#medium = this.#medium;
    twin.#gone = new Set(this.#gone);
    twin.#status = this.#status;
    twin.#namesMade = this.#namesMade;
    for (const seat of this.#seats.values()) twin.#seat(seat);
    return twin;
  }
}
