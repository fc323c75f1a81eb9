/** One of the kernel's worlds, with names for its handles. Arguments come checked. */

import { CaromError, keyed, number, shown, unknown, vector } from "./checks.mjs";
import {
  defined,
  described,
  inCamelCase,
  kindFrom,
  NAMES,
  read,
  roomFor,
  written,
  writtenField,
  writtenKind,
  writtenLaunch,
} from "./definitions.mjs";
import { WEATHER_KEYS, withoutWeather } from "./forms.mjs";
import {
  FIELDS,
  MESSAGES,
  MOST_GONE,
  OVERLAP,
  PLACE_MASK,
  RULES,
  SIZE,
  SOLID_BIT,
  SPORTS,
  TETHER_BIT,
  UNKNOWN_SURFACE,
  WORLD,
} from "./kernel.mjs";
import { Core, machine } from "./machine.mjs";
import { eventsOf } from "./results.mjs";

/** @import { Kind, Layers } from "./definitions.mjs" */
/** @typedef {{ name: string, handle: number, kind: Kind, layers?: Layers, resized?: boolean }} Seat */
/** The shapes of one name, as saves hold them. @typedef {{ name: string, handle: number, solids: any[], sensors: any[], field?: any }} Group */
/** @typedef {{ name: string, handle: number, ball: string, anchor: string | number[], length: number, rigid: boolean }} Tether */
/** @typedef {{ gravity: number | number[], air: any }} Medium */

/** @param {Medium} medium */
const mediumDef = ({ gravity, air }) => ({ gravity: typeof gravity === "number" ? [0, 0, -gravity] : gravity, air });

/** A name that is free, and how many have then been made. @param {string} stem @param {number} made @param {{ has(name: string): boolean }} taken @returns {[string, number]} */
export function nextName(stem, made, taken) {
  let count = made + 1;
  while (taken.has(`${stem}-${count}`)) count++;
  return [`${stem}-${count}`, count];
}

/** The solids and the sensors of each name, which those without one are given. @param {any[]} solids @param {any[]} sensors */
export function grouped(solids, sensors) {
  /** @type {Map<string, { solids: any[], sensors: any[], field?: any }>} */
  const groups = new Map();
  const taken = new Set([...solids, ...sensors].map((shape) => shape.name));
  /** @type {Record<string, number>} */
  const counts = {};
  for (const [place, shape] of [...solids, ...sensors].entries()) {
    if (shape.name === null) [shape.name, counts[shape.shape]] = nextName(shape.shape, counts[shape.shape] ?? 0, taken);
    if (!groups.has(shape.name)) groups.set(shape.name, { solids: [], sensors: [] });
    groups.get(shape.name)?.[place < solids.length ? "solids" : "sensors"].push(shape);
  }
  return groups;
}

export class Live {
  /** In the order that they were added, captured or not. @type {Map<string, Seat>} */
  seats = new Map();
  /** @type {Map<string, Group>} */
  groups = new Map();
  /** @type {Map<string, Tether>} */
  tethers = new Map();
  /** By place. @type {{ seats: Seat[], groups: Group[], tethers: Tether[] }} */
  places = { seats: [], groups: [], tethers: [] };
  /** The last names to be removed, and those that `stopAt` takes for good. @type {Set<string>} */
  gone = new Set();
  /** @type {ReadonlySet<string>} */
  first = new Set();
  made = { balls: 0, solids: 0 };
  /** @type {readonly string[] | null} */
  playing = null;

  /** @param {Medium} medium @param {any} ground */
  constructor(medium, ground, core = new Core(machine.kernel.worldNew())) {
    this.medium = medium;
    this.ground = ground;
    this.core = core;
  }

  /** @param {Medium} medium @param {any} ground @param {number | undefined} tolerance @param {any[]} solids @param {any[]} sensors @param {any[]} fields */
  static of(medium, ground, tolerance, solids, sensors, fields) {
    const live = new Live(medium, ground);
    const start = written("WorldDef", [{ medium: mediumDef(medium), ground, tolerance }]);
    const handle = live.checked(machine.kernel.worldStart(live.address, start));
    if (handle) live.enterGroup({ name: "ground", handle, solids: [], sensors: [] });
    for (const [name, group] of grouped(solids, sensors)) live.addGroup(name, group.solids, group.sensors);
    const taken = {
      has: (/** @type {string} */ name) => live.groups.has(name) || fields.some((it) => it.name === name),
    };
    for (const field of fields) live.addField(field.name ?? nextName(field.field, 0, taken)[0], field);
    live.first = new Set(live.groups.keys());
    return live;
  }

  get address() {
    return this.core.address;
  }

  copy() {
    const twin = new Live(this.medium, this.ground, this.core.copy());
    twin.seats = new Map(this.seats);
    twin.groups = new Map(this.groups);
    twin.places = { seats: [...this.places.seats], groups: [...this.places.groups], tethers: [...this.places.tethers] };
    if (this.tethers.size) twin.tethers = new Map(this.tethers);
    if (this.gone.size) twin.gone = new Set(this.gone);
    twin.first = this.first;
    twin.made = { ...this.made };
    return twin;
  }

  /** A call's result, unless it is a fault. `name` is what the call was about. @param {number} result @param {string} [name] */
  checked(result, name) {
    machine.tidy(); // which leaves what was borrowed as it is, until more is taken
    if (result >= 0) return result;
    throw this.#error(result, name);
  }

  /** @param {number} result @param {string} [name] */
  #error(result, name) {
    const { rule, value, other } = this.read("Fault", (out) => machine.kernel.worldFault(this.address, out));
    if (result === UNKNOWN_SURFACE)
      return unknown(
        "surface",
        NAMES.get(other),
        SPORTS[""].surfaces.map((/** @type {any} */ it) => it[0]),
      );
    const [field, low, high] = RULES[rule];
    /** @type {Record<string, unknown>} */
    const parts = {
      field,
      low,
      high,
      name: name === undefined ? "The ball" : shown(name),
      place: other,
      other: shown(this.nameOf(other)),
      value: result === OVERLAP ? Number(value.toPrecision(3)) : value,
    };
    return new CaromError(
      MESSAGES[result].replace(/\{(\w+)\}/g, (/** @type {string} */ _, /** @type {string} */ key) => parts[key]),
    );
  }

  /** The struct that a call writes. @param {string} type @param {(out: number) => number} call @returns {any} */
  read(type, call) {
    const out = roomFor(type);
    const result = call(out);
    const value = read(type, out);
    this.checked(result);
    return value;
  }

  /** @param {number} handle */
  nameOf(handle) {
    const { seats, groups, tethers } = this.places;
    if (handle & SOLID_BIT && handle & TETHER_BIT) return tethers[handle % TETHER_BIT]?.name;
    return (handle & SOLID_BIT ? groups : seats)[handle & PLACE_MASK]?.name;
  }

  /** @param {string} name */
  seat(name) {
    const seat = this.seats.get(name);
    if (!seat) throw unknown("ball", name, this.seats.keys());
    return seat;
  }

  /** @param {string} name */
  group(name) {
    const group = this.groups.get(name);
    if (!group) throw unknown("solid", name, this.groups.keys());
    return group;
  }

  /** If a ball and a solid share the name, the ball. @param {string} name */
  thing(name) {
    const thing = this.seats.get(name) ?? this.groups.get(name) ?? this.tethers.get(name);
    if (!thing) throw unknown("ball, solid or sensor", name, [...this.seats.keys(), ...this.groups.keys()]);
    return thing;
  }

  /** @param {Seat} seat */
  state({ handle }) {
    return this.read("BallState", (out) => machine.kernel.worldState(this.address, handle, out));
  }

  /** @param {Seat} seat */
  enterSeat(seat) {
    this.seats.set(seat.name, seat);
    this.places.seats[seat.handle & PLACE_MASK] = seat;
    this.playing = null;
  }

  /** @param {Group} group */
  enterGroup(group) {
    this.groups.set(group.name, group);
    this.places.groups[group.handle & PLACE_MASK] = group;
  }

  /** @param {Tether} tether */
  enterTether(tether) {
    this.tethers.set(tether.name, tether);
    this.places.tethers[tether.handle % TETHER_BIT] = tether;
  }

  /** @param {any} given As a save holds it, but the name may be left out. */
  addTether({ name: given = null, ball, anchor: end, length: size, rigid = false }) {
    const taken = {
      has: (/** @type {string} */ it) => [this.tethers, this.seats, this.groups].some((all) => all.has(it)),
    };
    const name = given ?? nextName("tether", this.tethers.size, taken)[0];
    if (typeof name !== "string") throw new CaromError(`name must be a string, but is ${shown(name)}.`);
    if (typeof rigid !== "boolean") throw new CaromError(`rigid must be true or false, but is ${shown(rigid)}.`);
    if (taken.has(name))
      throw new CaromError(`The name ${shown(name)} is taken already. Choose another, or remove what has it.`);
    const [anchor, length, { handle }] = [
      typeof end === "string" ? end : vector("anchor", end),
      number("length", size),
      this.seat(ball),
    ];
    const result =
      typeof anchor === "string"
        ? machine.kernel.worldTetherBalls(this.address, handle, this.seat(anchor).handle, length, rigid)
        : machine.kernel.worldTether(this.address, handle, anchor, length, rigid);
    this.enterTether({ name, handle: this.checked(result), ball, anchor, length, rigid });
    return name;
  }

  #forgetCutTethers() {
    if (machine.int(this.address + WORLD.tethers) === this.tethers.size) return;
    for (const tether of this.tethers.values())
      if (!machine.kernel.worldHas(this.address, tether.handle)) this.#forget(tether);
  }

  /** @param {string} name */
  #checkFree(name) {
    if (this.groups.has(name)) {
      throw new CaromError(
        `There is a solid or sensor named ${shown(name)} already, or a field. Choose another name, or remove it.`,
      );
    }
  }

  /** @param {string} name @param {any} given */
  addField(name, given) {
    this.#checkFree(name);
    const field = { ...given, name, ...(given.shape && { shape: { ...given.shape, name } }) };
    const result = machine.kernel[field.shape ? "worldAddZone" : "worldAddAttractor"](
      this.address,
      writtenField(field),
    );
    this.enterGroup({ name, handle: this.checked(result, name), solids: [], sensors: [], field });
  }

  get fields() {
    return [...this.groups.values()].flatMap((group) => group.field ?? []);
  }

  /** @param {string} name @param {any[]} solids @param {any[]} sensors */
  addGroup(name, solids, sensors) {
    this.#checkFree(name);
    const shapes = [...solids, ...sensors.map((shape) => ({ ...shape, sensor: true }))];
    const result = machine.kernel.worldAddSolid(this.address, written("ShapeDef", shapes), shapes.length);
    this.enterGroup({ name, handle: this.checked(result, name), solids, sensors });
  }

  /** @param {string | null} given @param {Kind} kind @param {object} launch @param {Layers} layers */
  addBall(given, kind, launch, layers) {
    const [name, made] = given === null ? nextName("ball", this.made.balls, this.seats) : [given, this.made.balls];
    const namesake = this.seats.get(name);
    if (namesake && !this.state(namesake).captured) {
      throw new CaromError(`There is a ball named ${shown(name)} already. Choose another name, or remove it first.`);
    }
    const { address, memo } = writtenKind(kind, layers);
    const result = machine.kernel.addKeptBall(this.address, address, memo, writtenLaunch(launch));
    const handle = this.checked(result, name);
    if (namesake) this.remove(namesake);
    this.enterSeat({ name, handle, kind, layers });
    this.made.balls = made;
    return name;
  }

  /** @param {Seat} seat @param {number} radius @param {number} mass @param {number} over */
  resize(seat, radius, mass, over) {
    this.checked(machine.kernel.worldResize(this.address, seat.handle, radius, mass, over), seat.name);
    const kind = kindFrom({ ...seat.kind.saved, radius, mass }, "name", seat.kind.kept);
    this.enterSeat({ ...seat, kind, resized: true });
  }

  /** At its present size. @param {Seat} seat */
  ball(seat) {
    const { ball } = seat.kind;
    const radius = seat.resized ? this.state(seat).radius : ball.radius;
    return radius === ball.radius ? ball : Object.freeze({ ...ball, radius });
  }

  /** @param {Seat | Group | Tether} thing */
  remove(thing) {
    this.checked(machine.kernel.worldRemove(this.address, thing.handle));
    this.#forget(thing);
    this.#forgetCutTethers();
  }

  /** @param {Seat | Group | Tether} thing */
  #forget({ name, handle }) {
    (handle & SOLID_BIT ? (handle & TETHER_BIT ? this.tethers : this.groups) : this.seats).delete(name);
    if (this.gone.add(name).size > MOST_GONE) this.gone.delete(this.gone.values().next().value ?? "");
    this.playing = null;
  }

  /** @param {Medium} medium */
  set(medium) {
    this.checked(machine.kernel.worldSet(this.address, written("MediumDef", [mediumDef(medium)])));
    this.medium = medium;
  }

  /** The events of the last run or shot. The names of what it broke are then dropped. */
  events(seats = this.places.seats) {
    const { address } = this;
    const count = machine.ints[2 * (address + WORLD.eventCount)];
    if (!count) return [];
    const events = eventsOf(machine.copyOf(address + WORLD.events, count * SIZE.Record), seats, this.places);
    this.#forgetCutTethers();
    if (machine.int(address + WORLD.fixtures) !== this.groups.size) {
      for (const group of this.groups.values())
        if (!machine.kernel.worldHas(address, group.handle)) this.#forget(group);
    }
    return events;
  }
}

/** What is left out stays as it is, within `air` too. @param {Medium} medium @param {any} changes @param {"key" | "name"} spelling @returns {Medium} */
export function changed(medium, { gravity = medium.gravity, air }, spelling = "key") {
  const pull = typeof gravity === "number" && gravity >= 0 ? [0, 0, -gravity] : gravity;
  if (typeof pull === "number") throw new CaromError(`gravity (downward) must be at least 0, but is ${pull}.`);
  const checked = vector("gravity", pull);
  const kept = { gravity: typeof gravity === "number" ? gravity : checked, air: air === undefined ? medium.air : null };
  if (air === undefined || air === null) return kept;
  const keys = FIELDS.AirDef.map((/** @type {any} */ field) => field[spelling]);
  const given = withoutWeather(defined(keyed("air", air, [...keys, ...WEATHER_KEYS])));
  const uniform = air.windHeight === null ? { roughness: null } : {};
  const old = spelling === "key" ? inCamelCase(medium.air) : {};
  return { ...kept, air: described("AirDef", "air", { ...old, ...given, ...uniform }, spelling) };
}

/** @type {Medium} */
export const USUAL_MEDIUM = { gravity: 9.81, air: described("AirDef", "air", {}) };
