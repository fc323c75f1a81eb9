/** Checks what users pass, and hands it to the kernel. carom.d.mts describes each member. */

import { CaromError, keyed, NO_OPTIONS, number, shown, unknown, vector } from "./checks.mjs";
import {
  described,
  describedField,
  inCamelCase,
  kindOf,
  layersOf,
  listOf,
  NO_LAYERS,
  read,
  written,
} from "./definitions.mjs";
import { readImage } from "./image.mjs";
import {
  at,
  BALLS,
  ORIENTATIONS,
  PLACE_MASK,
  POSITIONS,
  plainCalls,
  RADII,
  SIZE,
  SLOT,
  SOLID_BIT,
  SPINS,
  STATUS_NAMES,
  UNSET,
  VELOCITIES,
  WORLD,
} from "./kernel.mjs";
import { changed, nextName } from "./live.mjs";
import { machine } from "./machine.mjs";
import { numberAt, stateAt, vectorAt } from "./results.mjs";
import { loaded, saved } from "./saves.mjs";
import { LAUNCH_KEYS, launchOf, liveOf } from "./scenes.mjs";

/** @import * as Public from "./carom.d.mts" */
/** @import { Kind } from "./definitions.mjs" */
/** @import { Live } from "./live.mjs" */

const PRIVATE = Symbol();

export class World {
  #live;
  /** The balls that a world.bin came with, by their names. @type {Map<string, Kind>} */
  #exported = new Map();

  // Each of the kernel's calls on a named thing becomes a method, unless there is one below. Its arguments that have
  // defaults go in a last object.
  static {
    for (const [member, method] of Object.entries(plainCalls((world) => world.#live, machine))) {
      if (member in World.prototype) continue;
      Object.defineProperty(World.prototype, member, { value: method, writable: true, configurable: true });
    }
  }

  /** @param {Public.Scene} scene @param {{ tolerance?: number }} options */
  static async create(scene = {}, options = {}) {
    const world = new World(PRIVATE, await liveOf(scene, keyed("options", options, ["tolerance"]).tolerance));
    /** @type {World | undefined} */
    let land;
    for (const given of listOf("balls", scene.balls ?? [])) {
      const { name, layer, ignores, setDown, ...keys } = typeof given === "string" ? { ball: given } : (given ?? {});
      const part = (/** @type {boolean} */ launch) =>
        Object.fromEntries(Object.entries(keys).filter(([key]) => LAUNCH_KEYS.includes(key) === launch));
      const [ball, launch] = [/** @type {any} */ (part(false)), part(true)];
      if (setDown !== undefined) {
        if (launch.position !== undefined) throw new CaromError("Give position or setDown, not both.");
        if (setDown?.length !== 2) throw new CaromError(`setDown must be [x, y], but is ${shown(setDown)}.`);
        launch.position = world.setDown(ball, setDown[0], setDown[1]);
      } else if (launch.position?.length === 2) {
        // On the ground or a terrain: under a roof, it is not on the roof.
        const [x, y] = launch.position;
        const solids = scene.solids?.filter((solid) => solid.shape === "terrain") ?? [];
        land ??= await World.create({ ground: scene.ground, solids });
        launch.position = solids.length ? land.setDown(ball, x, y) : [x, y, kindOf(ball).ball.radius];
      }
      world.add(ball, launch, { name, layer, ignores });
    }
    for (const given of listOf("tethers", scene.tethers ?? [])) {
      world.#live.addTether(keyed("a tether", given, ["name", "ball", "anchor", "length", "rigid"]));
    }
    return world;
  }

  /** @param {Public.Bytes | string} source */
  static async load(source) {
    const [{ use }, text, snapshot] = typeof source === "string" ? [{}, source] : await readImage(source, "world");
    const world = new World(PRIVATE, await loaded(text, snapshot));
    for (const { name, kind } of use ? world.#live.seats.values() : []) world.#exported.set(name, kind);
    return world;
  }

  /** @param {symbol} key @param {Live} live */
  constructor(key, live) {
    if (key !== PRIVATE)
      throw new CaromError("A world comes from await World.create(scene), or await World.load(save).");
    this.#live = live;
  }

  /** @param {number} field */
  #vectors(field, width = 3) {
    const { address } = this.#live;
    const size = width * machine.kernel.worldBallCount(address);
    const first = machine.desk(size);
    machine.kernel.worldRead(address, field, first, size * SLOT);
    machine.tidy();
    return machine.floats.slice(first, first + size);
  }

  get time() {
    return machine.kernel.worldTime(this.#live.address);
  }

  get status() {
    return STATUS_NAMES[machine.int(this.#live.address + WORLD.status)];
  }

  get names() {
    const live = this.#live;
    const count = machine.kernel.worldBallCount(live.address);
    if (live.playing?.length !== count) {
      const first = machine.borrow(count);
      live.checked(machine.kernel.worldBalls(live.address, first, count * SLOT));
      const name = (/** @type {unknown} */ _, /** @type {number} */ n) =>
        live.places.seats[machine.ints[2 * (first + n)] & PLACE_MASK].name;
      live.playing = Object.freeze(Array.from({ length: count }, name));
    }
    return live.playing;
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

  get orientations() {
    return this.#vectors(ORIENTATIONS, 4);
  }

  get radii() {
    return this.#vectors(RADII, 1);
  }

  get solids() {
    return [...this.#live.groups.keys()];
  }

  get tethers() {
    return Object.fromEntries(
      [...this.#live.tethers.values()].map(({ name, handle, ...it }) => [name, inCamelCase(it)]),
    );
  }

  /** @param {string} ball @param {Public.VectorLike | string} anchor @param {number} length @param {{ rigid?: boolean, name?: string }} options */
  tether(ball, anchor, length, options = NO_OPTIONS) {
    return this.#live.addTether({ ...keyed("options", options, ["rigid", "name"]), ball, anchor, length });
  }

  get gravity() {
    return inCamelCase(this.#live.medium.gravity);
  }

  get air() {
    return inCamelCase(this.#live.medium.air);
  }

  get scene() {
    const { medium, ground, groups } = this.#live;
    const all = (/** @type {"solids" | "sensors"} */ role) => [...groups.values()].flatMap((group) => group[role]);
    return inCamelCase({
      ...medium,
      ground,
      solids: all("solids"),
      sensors: all("sensors"),
      fields: this.#live.fields,
    });
  }

  /** @param {string} name */
  ball(name) {
    return this.#live.ball(this.#live.seat(name));
  }

  /** @param {Public.VectorLike} origin @param {Public.VectorLike} direction @param {Public.CastOptions} options @returns {Public.Hit | null} */
  cast(origin, direction, options = NO_OPTIONS) {
    const { distance, ...others } = keyed("options", options, ["radius", "distance", "ignores"]);
    const given = { origin, direction, distance: distance === Infinity ? null : distance, ...others };
    const [live, cast] = [this.#live, described("CastDef", "options", given)];
    const { thing, ...hit } = live.read("Hit", (out) =>
      machine.kernel.worldCast(live.address, written("CastDef", [cast]), out),
    );
    return thing ? { name: live.nameOf(thing), ...hit } : null;
  }

  /** @param {Public.Shape} shape */
  within(shape) {
    const [live, given] = [this.#live, described("ShapeDef", "shape", shape)];
    const room = machine.kernel.worldBallCount(live.address);
    const first = machine.borrow(room);
    const count = live.checked(
      machine.kernel.worldWithin(live.address, written("ShapeDef", [given]), first, room * SLOT),
    );
    return Array.from({ length: count }, (_, n) => live.places.seats[machine.ints[2 * (first + n)] & PLACE_MASK].name);
  }

  /** @param {string} name @param {number} radius @param {{ mass?: number | null, over?: number }} options */
  resize(name, radius, options = NO_OPTIONS) {
    const [seat, { mass, over = 0 }] = [this.#live.seat(name), keyed("options", options, ["mass", "over"])];
    this.#live.resize(
      seat,
      number("radius", radius),
      number("mass", mass ?? seat.kind.ball.mass),
      number("over", over),
    );
  }

  /** @param {string} name */
  has(name) {
    return this.#live.seats.has(name) || this.#live.groups.has(name) || this.#live.tethers.has(name);
  }

  /** @param {string} name */
  state(name) {
    const live = this.#live;
    const seat = live.seat(name);
    const ball = live.ball(seat);
    const out = machine.desk(SIZE.BallState);
    live.checked(machine.kernel.worldState(live.address, seat.handle, out));
    return stateAt(ball, machine.floats[out + at.BallState.time], machine.floats, out + at.BallState.position);
  }

  /** @param {string} solid @returns {Public.Pose} */
  pose(solid) {
    const live = this.#live;
    const out = machine.desk(SIZE.SolidState);
    live.checked(machine.kernel.worldPose(live.address, live.group(solid).handle, out));
    const { floats } = machine;
    const pivot = vectorAt(floats, out + at.SolidState.pivot);
    const offset = vectorAt(floats, out + at.SolidState.offset);
    const x = vectorAt(floats, out + at.SolidState.x);
    const y = vectorAt(floats, out + at.SolidState.y);
    const z = vectorAt(floats, out + at.SolidState.z);
    /** @param {number} axis @returns {Public.Vector} */
    const row = (axis) => [x[axis], y[axis], z[axis]];
    return {
      offset: vectorAt(floats, out + at.SolidState.offset),
      rotation: [row(0), row(1), row(2)],
      pivot: vectorAt(floats, out + at.SolidState.pivot),
      position: numberAt(floats, out + at.SolidState.position),
      speed: numberAt(floats, out + at.SolidState.speed),
      apply(point) {
        const arm = vector("point", point, 1e9).map((part, axis) => part - pivot[axis]);
        const along = (/** @type {number} */ axis) =>
          x[axis] * arm[0] + y[axis] * arm[1] + z[axis] * arm[2] + pivot[axis] + offset[axis];
        return [along(0), along(1), along(2)];
      },
    };
  }

  /** @param {string} solid */
  offset(solid) {
    return this.pose(solid).offset;
  }

  /** @param {string} [name] @returns {Public.Contact[]} */
  contacts(name) {
    const live = this.#live;
    const ball = name === undefined ? 0 : live.seat(name).handle;
    const out = machine.borrow(SIZE.ContactList);
    const count = machine.kernel.worldContacts(live.address, ball, out);
    live.checked(count);
    const first = machine.int(out + at.ContactList.contacts) / SLOT;
    return Array.from({ length: count }, (_, place) => {
      const touch = read("Touch", first + place * SIZE.Touch);
      return { ...touch, ball: live.nameOf(touch.ball), other: live.nameOf(touch.other) };
    });
  }

  /** @param {string} solid */
  mesh(solid) {
    const live = this.#live;
    const { handle } = live.group(solid);
    const out = machine.borrow(SIZE.Triangles);
    live.checked(machine.kernel.worldMesh(live.address, handle, out));
    const part = (/** @type {number} */ span, /** @type {number} */ count) =>
      machine.copyOf(out + span, 3 * machine.int(out + count));
    const corners = new Uint32Array(part(at.Triangles.faces, at.Triangles.faceCount).buffer);
    const faces = new Uint32Array(corners.length / 2).map((_, place) => corners[2 * place]);
    return { vertices: part(at.Triangles.vertices, at.Triangles.vertexCount).map((it) => it + 0), faces };
  }

  /** @param {Public.BallLike} ball @param {number} x @param {number} y */
  setDown(ball, x, y) {
    const [live, radius, ...place] = /** @type {const} */ ([
      this.#live,
      this.#kind(ball).ball.radius,
      number("x", x),
      number("y", y),
    ]);
    return live.read("Point", (out) => machine.kernel.worldSetDown(live.address, radius, ...place, out)).position;
  }

  /** @param {number} dt @param {Public.RunOptions} options */
  advance(dt, options = NO_OPTIONS) {
    return this.#run("worldAdvance", number("dt", dt), options);
  }

  /** @param {"rest" | number} until @param {Public.RunOptions} options */
  run(until = "rest", options = NO_OPTIONS) {
    const events = this.#run(
      "worldRun",
      until === "rest" ? UNSET : number('until (a time on the clock, or "rest")', until, 0),
      options,
    );
    machine.kernel.clearEvents(this.#live.address); // the next world's run then finds that memory in the cache
    return events;
  }

  /** The handles of what stops a run. @param {Public.RunOptions["stopAt"]} stopAt */
  #watched(stopAt) {
    if (stopAt === undefined || stopAt === null) return [];
    if (typeof stopAt[Symbol.iterator] !== "function") {
      throw new CaromError(`stopAt must be a name or a list of names, but is ${shown(stopAt)}.`);
    }
    const { seats, groups, tethers, gone, first } = this.#live;
    return (typeof stopAt === "string" ? [stopAt] : [...stopAt]).flatMap((name) => {
      const handles = [seats.get(name), groups.get(name), tethers.get(name)].flatMap((thing) => thing?.handle ?? []);
      if (handles.length || gone.has(name) || first.has(name)) return handles;
      throw unknown("ball, solid or sensor in stopAt", name, [...seats.keys(), ...groups.keys()]);
    });
  }

  /** @param {"worldAdvance" | "worldRun"} entry @param {number} goal @param {Public.RunOptions} options */
  #run(entry, goal, options) {
    const watched = options === NO_OPTIONS ? [] : this.#watched(keyed("options", options, ["stopAt"]).stopAt);
    const live = this.#live;
    const { kernel } = machine;
    const { address } = live;
    for (const handle of watched) kernel.worldWatch(address, handle, true);
    const status = kernel[entry](address, goal);
    for (const handle of watched) kernel.worldWatch(address, handle, false);
    live.checked(status);
    return live.events();
  }

  /** @param {any} like */
  #kind(like) {
    const isPreset = typeof like === "string" && Object.hasOwn(BALLS, like);
    return this.#exported.get(like) ?? (isPreset ? null : this.#live.seats.get(like)?.kind) ?? kindOf(like);
  }

  /** @param {any} like @param {Public.Launch} launch @param {Public.AddOptions} options */
  add(like, launch = NO_OPTIONS, options = NO_OPTIONS) {
    const kind = this.#kind(like);
    const start = launchOf(launch);
    if (options === NO_OPTIONS) return this.#live.addBall(null, kind, start, NO_LAYERS);
    const { name = null } = keyed("options", options, ["name", "layer", "ignores"]);
    if (name !== null && typeof name !== "string")
      throw new CaromError(`name must be a string, but is ${shown(name)}.`);
    return this.#live.addBall(name, kind, start, layersOf(options));
  }

  /** @param {Public.Shape | Public.Shape[]} given @param {boolean} sensor */
  #addGroup(given, sensor) {
    const live = this.#live;
    const shapes = (Array.isArray(given) ? given : [given]).map((shape) => described("ShapeDef", "shape", shape));
    const names = [...new Set(shapes.flatMap((shape) => shape.name ?? []))];
    if (!shapes.length || names.length > 1) {
      throw new CaromError("Give one shape, or several with one name, which then act as one. Add others one by one.");
    }
    const [name, made] = names.length
      ? [names[0], live.made.solids]
      : nextName(shapes[0].shape, live.made.solids, live.groups);
    for (const shape of shapes) shape.name = name;
    live.addGroup(name, sensor ? [] : shapes, sensor ? shapes : []);
    live.made.solids = made;
    return name;
  }

  /** @param {Public.Shape | Public.Shape[]} shape */
  addSolid(shape) {
    return this.#addGroup(shape, false);
  }

  /** @param {Public.Shape | Public.Shape[]} shape */
  addSensor(shape) {
    return this.#addGroup(shape, true);
  }

  /** @param {Public.Field} given */
  addField(given) {
    const [live, field] = [this.#live, describedField(given)];
    const [name, made] =
      field.name === null ? nextName(field.field, live.made.solids, live.groups) : [field.name, live.made.solids];
    live.addField(name, field);
    live.made.solids = made;
    return name;
  }

  /** @param {string} name */
  remove(name) {
    this.#live.remove(this.#live.thing(name));
  }

  /** @param {string} solid @param {Public.VectorLike} [offset] @param {Public.PlaceOptions} options */
  place(solid, offset, options = {}) {
    const { rotation, rotationDeg } = keyed("options", options, ["rotation", "rotationDeg"]);
    if (rotation && rotationDeg) throw new CaromError("Give rotation or rotationDeg, not both.");
    const live = this.#live;
    const { handle } = live.groups.get(solid) ?? live.thing(solid);
    const travel =
      handle & SOLID_BIT ? vector("offset", offset === undefined ? [0, 0, 0] : offset) : vector("position", offset);
    if (rotation && !(handle & SOLID_BIT))
      throw new CaromError("A ball is placed by its position alone, with no rotation.");
    if (!rotation) {
      const angles = vector("rotationDeg", rotationDeg ?? [0, 0, 0]);
      live.checked(machine.kernel.worldPlace(live.address, handle, travel, angles), solid);
      return;
    }
    const rows = [0, 1, 2].map((row) => vector(`rotation[${row}]`, rotation[row]));
    const [x, y, z] = [0, 1, 2].map((axis) => rows.map((row) => row[axis]));
    live.checked(machine.kernel.worldPlaceAxes(live.address, handle, travel, x, y, z), solid);
  }

  /** @param {Public.Surroundings} surroundings */
  set(surroundings) {
    this.#live.set(changed(this.#live.medium, keyed("surroundings", surroundings, ["gravity", "air"])));
  }

  copy() {
    const twin = new World(PRIVATE, this.#live.copy());
    twin.#exported = this.#exported;
    return twin;
  }

  save() {
    return saved(this.#live);
  }
}
