/** Saves in the format of carom/files/worlds/save_format.py. Each language opens the other's, and goes on bit for bit. */

import { CaromError, number, vector } from "./checks.mjs";
import {
  described,
  describedField,
  kindFrom,
  layersOf,
  listOf,
  meaningOf,
  written,
  writtenKind,
} from "./definitions.mjs";
import { at, FINGERPRINT, FORMAT, SIZE, SLOT, SOLID_BIT, STATUS_NAMES, TETHER_BIT, WORLD } from "./kernel.mjs";
import { changed, grouped, Live, USUAL_MEDIUM } from "./live.mjs";
import { machine } from "./machine.mjs";
import { crc32, flat, packed, unpacked } from "./packed.mjs";

/** @import { Kind } from "./definitions.mjs" */

const [MANY, NULL, TEXT] = [64, 1e300, -1e300];
const GAP_SIZE = 5;
const bytesOf = (/** @type {Float64Array} */ array) => new Uint8Array(array.buffer);

/** The twin of `_checksum` in saves.py. @param {object} record */
function checksum(record) {
  const [numbers, texts] = /** @type {[number[], string[]]} */ ([[], []]);
  /** @param {any} item */
  function visit(item) {
    if (item === null || typeof item === "string") {
      numbers.push(item === null ? NULL : TEXT);
      texts.push(item ?? "");
    } else if (typeof item !== "object") {
      numbers.push(Number(item) + 0);
    } else if (Array.isArray(item)) {
      numbers.push(item.length);
      const isTable = item.length > MANY && Array.isArray(item[0]) && item[0].every((it) => typeof it === "number");
      for (const part of isTable ? flat(item) : item) visit(part);
    } else {
      const keys = Object.keys(item).sort();
      for (const key of keys) texts.push(key);
      for (const key of keys) visit(item[key]);
    }
  }
  visit(record);
  return crc32(bytesOf(new Float64Array(numbers)), crc32(new TextEncoder().encode(texts.join("\0"))));
}

/** @param {any} shape */
function savedShape(shape) {
  if (!shape.heights) return shape;
  const { heights } = shape;
  const data = packed(bytesOf(flat(heights)));
  return { ...shape, heights: { rows: heights.length, columns: heights[0].length, data } };
}

/** @param {any} shape */
async function loadedShape(shape) {
  if (!shape?.heights) return described("ShapeDef", "shape", shape, "name");
  const { rows, columns, data } = shape.heights;
  const bytes = await unpacked(data).catch(() => null);
  if (!(columns >= 2 && rows >= 2) || bytes?.byteLength !== rows * columns * SLOT) {
    throw new CaromError(`The data of heights is damaged: it doesn't hold ${rows} x ${columns} numbers.`);
  }
  const heights = Array.from(
    { length: rows },
    (_, row) => new Float64Array(bytes.buffer, row * columns * SLOT, columns),
  );
  return described("ShapeDef", "shape", { ...shape, heights }, "name");
}

/** @param {Live} live */
function snapshotOf(live) {
  const size = live.checked(machine.kernel.worldSnapshotSize(live.address));
  const buffer = machine.borrow(size / SLOT);
  const result = machine.kernel.worldSnapshot(live.address, buffer, size);
  const bytes = machine.bytes.slice(buffer * SLOT, buffer * SLOT + size);
  live.checked(result);
  return packed(bytes);
}

/** @param {Live} live */
export function saved(live) {
  const { address } = live;
  const [groups, seats] = [[...live.groups.values()], [...live.seats.values()]];
  const engine = {
    fingerprint: FINGERPRINT,
    balls: seats.map((seat) => seat.handle),
    solids: groups.map((group) => [group.name, group.handle]),
    snapshot: snapshotOf(live),
    tethers: [...live.tethers.values()].map((tether) => tether.handle),
  };
  const solids = groups.flatMap((group) => group.solids);
  const surfaces = solids.flatMap((it) => [
    it.surface,
    ...(it.regions ?? []).map((/** @type {any} */ region) => region[1]),
  ]);
  const named = [...new Set([...(live.ground === null ? [] : [live.ground]), ...surfaces])].filter(
    (it) => Object(it) !== it,
  );
  /** @type {Map<string, number>} */
  const byText = new Map();
  /** @type {Map<Kind, number>} */
  const numbers = new Map();
  const kinds = [];
  for (const kind of new Set(seats.map((seat) => seat.kind))) {
    const text = JSON.stringify(kind.saved);
    if (!byText.has(text)) {
      byText.set(text, kinds.length);
      kinds.push({ ball: kind.saved, surfaces: named.map((name) => ({ name, surface: meaningOf(kind, name) })) });
    }
    numbers.set(kind, byText.get(text) ?? 0);
  }
  const poses = groups.map(({ name, handle }) => ({
    name,
    ...live.read("SolidState", (out) => machine.kernel.worldPose(address, handle, out)),
  }));
  const gaps = machine.copyOf(address + WORLD.gaps, GAP_SIZE * machine.int(address + WORLD.gapCount));
  const record = {
    format: FORMAT,
    content: "carom-world",
    time: machine.kernel.worldTime(address),
    status: STATUS_NAMES[machine.int(address + WORLD.status)],
    tolerance: machine.floats[address + WORLD.tolerance],
    names_made: live.made.balls,
    ...live.medium,
    ground: live.ground,
    solids: solids.map(savedShape),
    sensors: groups.flatMap((group) => group.sensors),
    moved: poses
      .filter((pose) => pose.moved)
      .map(({ name, offset, velocity, x, y, z, spin, pivot, turnLeft, position, speed, drive, push }) => {
        const rotation = [0, 1, 2].map((row) => [x[row], y[row], z[row]]);
        return { name, offset, velocity, rotation, spin, pivot, turn_left: turnLeft, position, speed, drive, push };
      }),
    kinds,
    balls: seats.map((seat) => {
      const { time, position, velocity, spin, orientation, captured, radius, growsFor } = live.state(seat);
      return {
        name: seat.name,
        kind: numbers.get(seat.kind),
        position,
        velocity,
        spin,
        captured_at: captured ? time : null,
        orientation: Object.values(orientation),
        ...seat.layers,
        ...(radius === seat.kind.ball.radius ? {} : { radius, grows_for: growsFor }),
      };
    }),
    solid_names_made: live.made.solids,
    bounces_left: Object.fromEntries(poses.filter((it) => it.bouncesLeft).map((it) => [it.name, it.bouncesLeft])),
    ground_gaps: Array.from({ length: gaps.length / GAP_SIZE }, (_, n) => [
      ...gaps.subarray(n * GAP_SIZE, (n + 1) * GAP_SIZE),
    ]),
    gone: [...new Set([...[...live.first].filter((name) => !live.groups.has(name)), ...live.gone])],
    fields: live.fields,
    pushes: seats
      .filter((seat) => !live.state(seat).captured)
      .map(({ name, handle }) => ({
        name,
        ...live.read("Wrench", (out) => machine.kernel.worldPushOn(address, handle, out)),
      }))
      .filter((it) => [...it.force, ...it.torque].some(Boolean)),
    tethers: [...live.tethers.values()].map(({ handle, ...tether }) => tether),
    engine,
  };
  const lines = Object.entries({ ...record, engine: { ...engine, checksum: checksum(record) } }).map(([key, value]) => {
    const isList = Array.isArray(value) && value.length;
    return ` "${key}": ${isList ? `[\n  ${value.map((it) => JSON.stringify(it)).join(",\n  ")}\n ]` : JSON.stringify(value)}`;
  });
  return `{\n${lines.join(",\n")}\n}\n`;
}

/** The twin of `_with_tables` in snapshot.py. @param {any} image @param {any} cuts @param {any[]} solids @returns {Promise<any>} */
async function withTables(image, cuts, solids) {
  if (!image || !cuts?.length) return image;
  const parts = new Set();
  let done = 0;
  for (const [start, index, key] of cuts) {
    const table = solids[index]?.[key];
    if (!(start >= done && Array.isArray(table)) || parts.has(table)) return null;
    parts.add(image.slice(done, start)).add(table);
    done = start;
  }
  const blob = new Blob([...parts, image.slice(done)].map((part) => (Array.isArray(part) ? flat(part) : part)));
  return new Uint8Array(await blob.arrayBuffer());
}

/** The kernel's snapshot, if this engine wrote it and nothing in the text has changed since. @param {any} record */
async function imageIn(record) {
  const { checksum: claimed, ...engine } = record.engine ?? {};
  if (engine.fingerprint !== FINGERPRINT || claimed !== checksum({ ...record, engine })) return null;
  return unpacked(engine.snapshot).catch(() => null);
}

/** @param {Live} live @param {Uint8Array} image @param {any} record @param {any[]} balls @param {ReturnType<typeof grouped>} groups */
function restored(live, image, { engine, tethers = [] }, balls, groups) {
  const { kernel } = machine;
  const buffer = machine.borrow(Math.ceil(image.byteLength / SLOT));
  machine.bytes.set(image, buffer * SLOT);
  const result = kernel.worldRestore(live.address, buffer, image.byteLength);
  machine.tidy();
  if (result < 0 || engine.balls.length !== balls.length) return false;
  if (live.ground !== null) groups.set("ground", { solids: [], sensors: [] });
  for (const [name, handle] of engine.solids) {
    const group = groups.get(name);
    if (!group || !(handle & SOLID_BIT) || !kernel.worldHas(live.address, handle)) return false;
    live.enterGroup({ name, handle, ...group });
  }
  for (const [place, seat] of balls.entries()) {
    if (engine.balls[place] & SOLID_BIT || !kernel.worldHas(live.address, engine.balls[place])) return false;
    live.enterSeat({ ...seat, handle: engine.balls[place] });
  }
  for (const [place, tether] of listOf("tethers", tethers).entries()) {
    const handle = engine.tethers?.[place];
    if (!(handle & TETHER_BIT && kernel.worldHas(live.address, handle))) return false;
    live.enterTether({ ...tether, handle });
  }
  if (live.tethers.size !== machine.int(live.address + WORLD.tethers)) return false;
  const out = machine.desk(SIZE.BallState);
  let playing = 0;
  for (const { handle } of live.seats.values()) {
    live.checked(kernel.worldState(live.address, handle, out));
    if (!machine.int(out + at.BallState.captured)) playing++;
  }
  const fixtures = machine.int(live.address + WORLD.fixtures);
  return (
    playing === kernel.worldBallCount(live.address) && live.groups.size === groups.size && groups.size === fixtures
  );
}

/** As the kernel's BallState. @param {any} ball */
function stateIn({ captured_at: time = null, radius = null, ...motion }) {
  return {
    ...Object.fromEntries(["position", "velocity", "spin"].map((key) => [key, vector(key, motion[key])])),
    time: number("captured_at", time ?? 0),
    captured: time !== null,
    orientation: described("Orientation", "orientation", motion.orientation ?? [0, 0, 0, 1]),
    radius: radius === null ? null : number("radius", radius),
    grows_for: number("grows_for", motion.grows_for ?? 0),
  };
}

/** @param {Live} live @param {any} record @param {any[]} balls */
function resume(live, record, balls) {
  const { kernel } = machine;
  for (const gap of live.ground === null ? [] : (record.ground_gaps ?? [])) {
    live.checked(kernel.worldRestoreGap(live.address, gap[0], gap[1], gap[2], gap[3], gap[4]));
  }
  live.checked(
    kernel.worldRestoreClock(live.address, number("time", record.time), STATUS_NAMES.indexOf(record.status)),
  );
  const pose = (/** @type {string} */ name, /** @type {object} */ state) =>
    live.checked(kernel.worldRestorePose(live.address, live.group(name).handle, written("SolidState", [state])));
  for (const { name, rotation, ...moved } of listOf("moved", record.moved)) {
    const axes = rotation ? [0, 1, 2].map((axis) => ["xyz"[axis], [0, 1, 2].map((row) => rotation[row][axis])]) : [];
    pose(name, described("SolidState", "moved", { ...moved, ...Object.fromEntries(axes), moved: true }, "name"));
  }
  for (const [name, left] of Object.entries(record.bounces_left ?? {}))
    pose(name, { bounces_left: number("bounces_left", left) });
  for (const [place, seat] of balls.entries()) {
    const state = stateIn(record.balls[place]);
    const { address } = writtenKind(seat.kind, seat.layers);
    const result = kernel.worldRestoreBall(live.address, address, written("BallState", [state]));
    live.enterSeat({ ...seat, handle: live.checked(result, seat.name) });
  }
  for (const tether of listOf("tethers", record.tethers ?? [])) live.addTether(tether);
  for (const { name, force, torque } of listOf("pushes", record.pushes ?? [])) {
    live.checked(
      kernel.worldPush(live.address, live.seat(name).handle, vector("force", force), vector("torque", torque)),
    );
  }
  if (kernel.worldBallCount(live.address)) {
    console.warn("This world was saved by another version of Carom, or edited since. It resumes, but not bit for bit.");
  }
}

/** @param {any} record @param {Uint8Array} [snapshot] */
async function liveFrom(record, snapshot) {
  if (record?.content !== "carom-world" || !(Number.isInteger(record.format) && record.format > 0)) {
    throw new CaromError("This is not a world that Carom saved.");
  }
  if (record.format > FORMAT) throw new CaromError(`This save is of a newer format than ${FORMAT}. Update Carom.`);
  const solids = await Promise.all(listOf("solids", record.solids).map(loadedShape));
  const sensors = await Promise.all(listOf("sensors", record.sensors).map(loadedShape));
  const fields = listOf("fields", record.fields ?? []).map((field) => describedField(field, "name"));
  const medium = changed(USUAL_MEDIUM, record, "name");
  const ground = record.ground === null ? null : described("SurfaceDef", "ground", record.ground, "name");
  const kinds = listOf("kinds", record.kinds).map(({ ball, surfaces }) => {
    const aero = { ...ball.aero, buoyancy: ball.aero.buoyancy ?? ball.aero.drag === 0 }; // older drag was fitted without it
    const kept = listOf("surfaces", surfaces).map((it) => [
      it.name,
      described("SurfaceDef", "surface", it.surface, "name"),
    ]);
    return kindFrom({ ...ball, aero }, "name", kept);
  });
  const balls = listOf("balls", record.balls).map((entry, place) => {
    const { name, kind, radius = null } = entry;
    if (typeof name !== "string" || !kinds[kind]?.saved)
      throw new CaromError(`balls[${place}] needs a name and a kind.`);
    return { name, handle: 0, kind: kinds[kind], layers: layersOf(entry), resized: radius !== null };
  });
  if (new Set(balls.map((ball) => ball.name)).size < balls.length)
    throw new CaromError("Two balls have the same name.");
  const image = snapshot?.length ? snapshot : await imageIn(record);
  await machine.start();
  let live = new Live(medium, ground);
  const groups = grouped(solids, sensors);
  for (const field of fields) groups.set(field.name, { solids: [], sensors: [], field });
  const whole = await withTables(image, record.engine?.cuts, solids);
  if (!whole || !restored(live, whole, record, balls, groups)) {
    live = Live.of(medium, ground, number("tolerance", record.tolerance), solids, sensors, fields);
    resume(live, record, balls);
  }
  live.made = {
    balls: number("names_made", record.names_made),
    solids: number("solid_names_made", record.solid_names_made ?? 0),
  };
  live.first = new Set([...live.groups.keys(), ...listOf("gone", record.gone ?? [])]);
  return live;
}

/** @param {string} text @param {Uint8Array} [snapshot] Of a world.bin, whose own check covers both. */
export async function loaded(text, snapshot) {
  try {
    return await liveFrom(JSON.parse(text.replace(/^\uFEFF/, "")), snapshot);
  } catch (cause) {
    if (!(cause instanceof SyntaxError || cause instanceof TypeError)) throw cause;
    throw new CaromError(
      `load takes the bytes of a world.bin or the text of a save, but this is damaged or neither: ${cause.message}`,
      { cause },
    );
  }
}
