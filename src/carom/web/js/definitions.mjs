/**
 * Turns what users describe into the values that saves hold, and writes those as the kernel's structs.
 * It goes by the generated FIELDS, so a new field needs nothing here. The kernel checks the ranges.
 */

import { CaromError, keyed, number, shown, unknown, vector } from "./checks.mjs";
import { PLACING_KEYS, placed } from "./forms.mjs";
import { at, BALLS, FIELDS, SHAPES, SIZE, SPORTS, UNNAMED, UNSET } from "./kernel.mjs";
import { machine } from "./machine.mjs";
import { crc32, flat } from "./packed.mjs";
import { numberAt, vectorAt } from "./results.mjs";

/** @import { Ball } from "./carom.d.mts" */
/** @typedef {{ name: string, key: string, at: number, type: string } & Record<string, any>} Field */
/** How fields are spelt: in camelCase, or as in saves. @typedef {"key" | "name"} Spelling */
/** A sort of ball. `kept` is what named surfaces meant in a save. @typedef {{ saved: any, kept: any[], ball: Ball }} Kind */
/** @typedef {{ layer: string | null, ignores: string[] }} Layers */

const MOST_RECENT = 32;
/** @type {Layers} */
export const NO_LAYERS = { layer: null, ignores: [] };
const SIZES = /** @type {Record<string, number>} */ (SIZE);
/** The names of surfaces by their numbers, for the wording of errors. @type {Map<number, string>} */
export const NAMES = new Map();
/** @type {Map<string, number>} */
const NUMBERS = new Map();

/** @param {string | null} name */
function numberOf(name) {
  if (name === null) return UNNAMED;
  const found = NUMBERS.get(name) ?? crc32(new TextEncoder().encode(name)) + 2;
  NUMBERS.set(name, found);
  NAMES.set(found, name);
  return found;
}

/** Keeps each result for good, so the keys must be few. @template K, T @param {(key: K) => T} make @returns {(key: K) => T} */
function cached(make) {
  const made = new Map();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key);
}

/** Those that users give. A shape's name stands for its own fields with those that all shapes share. @type {(type: string) => Field[]} */
const ownFields = cached((type) =>
  FIELDS[type]
    ? FIELDS[type].filter((/** @type {Field} */ it) => !it.hidden && !SHAPES.includes(/** @type {any} */ (it.name)))
    : [...ownFields("ShapeDef"), ...ownFields(FIELDS.ShapeDef.find((/** @type {Field} */ it) => it.name === type).of)],
);
/** @type {(fields: Field[]) => Record<Spelling, string[]>} */
const keysOf = cached((fields) => ({ key: fields.map((it) => it.key), name: fields.map((it) => it.name) }));

/** @param {string} label @param {any} given @returns {any[]} */
export function listOf(label, given) {
  if (Array.isArray(given) || (ArrayBuffer.isView(given) && "length" in given)) {
    const items = new Array(/** @type {any} */ (given).length); // several times as quick as Array.from
    for (let place = 0; place < items.length; place++) items[place] = /** @type {any} */ (given)[place];
    return items;
  }
  throw new CaromError(`${label} must be a list, but is ${shown(given)}.`);
}

/** @param {string} label @param {any} given @returns {string} */
function layerName(label, given) {
  if (typeof given === "string") return given;
  throw new CaromError(`${label} takes the name of a layer, but has ${shown(given)}.`);
}

/** @param {string} label @param {any} given */
const layerNames = (label, given) =>
  listOf(label, typeof given === "string" ? [given] : given).map((it) => layerName(label, it));

/** A ball's layer, and those that it ignores. @param {any} given @returns {Layers} */
export function layersOf({ layer = null, ignores = [] }) {
  return { layer: layer === null ? null : layerName("layer", layer), ignores: layerNames("ignores", ignores) };
}

/** @param {string} label @param {any} given */
function orientationOf(label, given) {
  const parts = given?.w === undefined ? listOf(label, given) : [given.x, given.y, given.z, given.w];
  if (parts.length !== 4 || parts.every((it) => it === 0)) {
    throw new CaromError(`${label} must be a quaternion such as [0, 0, 0, 1], but is ${shown(given)}.`);
  }
  const [x, y, z, w] = parts.map((it) => number(label, it));
  return { x, y, z, w };
}

/** Rows, or with one column or none given, perhaps a plain list. @param {Field} field @param {string} label @param {any} given */
function tableOf({ columns, last, name }, label, given) {
  let rows = listOf(label, given);
  if (typeof rows[0] !== "object" && !(columns > 1) && name !== "heights") return rows.map((it) => number(label, it));
  if (typeof rows[0] === "number" && columns > 1 && last === undefined) {
    const flat = rows;
    rows = Array.from({ length: Math.ceil(flat.length / columns) }, (_, row) =>
      flat.slice(row * columns, (row + 1) * columns),
    );
  }
  const width = columns ?? rows[0]?.length;
  return rows.map((row, place) => {
    const cells = listOf(Array.isArray(row) ? label : `${label}[${place}]`, row);
    for (const cell of cells) number(label, cell);
    if (cells.length === width - 1 && last !== undefined) cells.push(last);
    if (cells.length !== width)
      throw new CaromError(`${label}[${place}] must have ${width} numbers, not ${cells.length}.`);
    return cells;
  });
}

/** @param {Field} field @param {string} label @param {any} given @param {Spelling} spelling @returns {any} */
function checkedValue(field, label, given, spelling = "key") {
  if (given === null && (field.default === null || field.null)) return null;
  if (field.layers) return field.type === "int" ? layerName(label, given) : layerNames(label, given);
  switch (field.type) {
    case "bool":
      if (typeof given === "boolean") return given;
      throw new CaromError(`${label} must be true or false, but is ${shown(given)}.`);
    case "Vec":
      return vector(label, given);
    case "pair":
      if (listOf(label, given).length === 2)
        return [-1, 1].map((side, end) =>
          /^limits/.test(field.name) && given[end] === side * Infinity ? side * 1e9 : number(label, given[end]),
        );
      throw new CaromError(`${label} must be two numbers, but is ${shown(given)}.`);
    case "Numbers":
      return tableOf(field, label, given);
    case "list":
      if (field.of !== "SurfaceDef") return listOf(label, given).map((it) => described(field.of, label, it, spelling));
      return (Array.isArray(given) ? given : Object.entries(given ?? {})).map((pair) => [
        String(pair?.[0]),
        fieldsOf(ownFields(field.of), label, pair?.[1], spelling),
      ]);
    case "struct":
      return described(field.of, label, given, spelling);
    default:
      return number(label, given);
  }
}

/** @param {Field[]} fields @param {string} label @param {any} given @param {Spelling} spelling @param {string[]} more @param {Record<string, any>} values */
function fieldsOf(fields, label, given, spelling, more = [], values = {}) {
  const keys = keysOf(fields)[spelling];
  keyed(label, given, more.length ? more.concat(keys) : keys);
  for (const field of fields) {
    const key = spelling === "key" ? field.key : field.name;
    const value = given[key];
    if (value === undefined && !("default" in field)) throw new CaromError(`${label} lacks the key "${key}".`);
    values[field.name] = checkedValue(field, key, value === undefined ? field.default : value, spelling);
  }
  return values;
}

/** A `kind`, as in a scene file, must agree with its keys. @param {string} label @param {any} given @param {Spelling} spelling */
function jointOf(label, given, spelling) {
  const joint = fieldsOf(ownFields("JointDef"), label, given, spelling, ["kind"]);
  if (joint.axis === null) throw new CaromError(`${label} lacks the key "axis".`);
  const kind = joint.inertia === null ? "slider" : "hinge";
  if ((given.kind ?? kind) !== kind) {
    throw new CaromError(
      `${label} is a "hinge" if it has an inertia, and else a "slider", but its kind is ${shown(given.kind)}.`,
    );
  }
  return joint;
}

/** @param {string} type @param {string} label @param {any} given @param {Spelling} spelling @returns {any} */
export function described(type, label, given, spelling = "key") {
  if (type === "CurveDef" && typeof given !== "object") return number(label, given);
  if (type === "SurfaceDef" && typeof given === "string") return given;
  if (type === "Orientation") return orientationOf(label, given);
  if (type === "JointDef") return jointOf(label, given, spelling);
  if (type === "SportDef") {
    if (typeof given === "string" && (Object.hasOwn(BALLS, given) || spelling === "name")) return given;
    throw unknown("sport", given, Object.keys(BALLS));
  }
  if (type === "RegionDef") {
    const pair = Array.isArray(given) && {
      [typeof given[0]?.[0] === "number" ? "circle" : "corners"]: given[0],
      surface: given[1],
    };
    const { circle, corners, surface } = fieldsOf(ownFields(type), label, pair || given, spelling);
    if (!circle === !corners) throw new CaromError("A region needs either a circle, [x, y, radius], or corners.");
    return [circle ?? corners, surface];
  }
  if (type !== "ShapeDef") return fieldsOf(ownFields(type), label, given, spelling);
  if (Object(given) !== given || Array.isArray(given)) keyed(label, given, ["shape"]);
  const { shape, name = null } = given;
  if (!SHAPES.includes(shape)) throw unknown("shape", shape, SHAPES);
  if (name !== null && typeof name !== "string") throw new CaromError(`name must be a string, but is ${shown(name)}.`);
  const more = ["shape", "name", ...((spelling === "key" && PLACING_KEYS[shape]) || [])];
  return placed(fieldsOf(ownFields(shape), `the ${shape}`, given, spelling, more, { shape, name }), given);
}

/** The kernel's definition for each sort of field. @type {Record<string, string>} */
const FIELD_TYPES = { attractor: "AttractorDef", zone: "ZoneDef" };

/** An attractor or a zone. @param {any} given @param {Spelling} spelling @returns {any} */
export function describedField(given, spelling = "key") {
  if (Object(given) !== given || Array.isArray(given)) keyed("field", given, ["field"]);
  const { field, name = given.shape?.name ?? null, ...keys } = given;
  if (!Object.hasOwn(FIELD_TYPES, field)) throw unknown("field", field, Object.keys(FIELD_TYPES));
  if (name !== null && typeof name !== "string") throw new CaromError(`name must be a string, but is ${shown(name)}.`);
  if (keys.reach === Number.POSITIVE_INFINITY) keys.reach = null;
  for (const key of field === "zone" ? ["layer", "ignores"] : []) {
    if (keys[key] !== undefined) keys.shape = { ...keys.shape, [key]: keys[key] };
    delete keys[key];
  }
  const down = typeof keys.gravity === "number" && { gravity: number("gravity (downward)", keys.gravity, 0) };
  const values = described(FIELD_TYPES[field], `the ${field}`, { ...keys, ...(down && { gravity: null }) }, spelling);
  return { field, name, ...values, ...down };
}

/** @param {any} field */
export function writtenField(field) {
  const gravity = typeof field.gravity === "number" ? [0, 0, -field.gravity] : field.gravity;
  return written(FIELD_TYPES[field.field], [{ ...field, gravity }]);
}

/** A saved value as users would spell it, with nothing shared. @param {any} saved @returns {any} */
export function inCamelCase(saved) {
  if (Array.isArray(saved)) return saved.map(inCamelCase);
  if (Object(saved) !== saved) return saved;
  const camel = (/** @type {string} */ name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
  return Object.fromEntries(Object.entries(saved).map(([name, value]) => [camel(name), inCamelCase(value)]));
}

/** A save may outlive its sport. @param {string | null} name */
const sportOf = (name) => SPORTS[name !== null && Object.hasOwn(SPORTS, name) ? name : ""];

/** The struct's fields for a value that has a short form. @type {Record<string, (value: any) => any>} */
const LONG_FORMS = {
  CurveDef: (it) => (typeof it === "number" ? { constant: it } : it),
  SurfaceDef: (it) =>
    Array.isArray(it) ? { ...it[1], name: numberOf(it[0]) } : Object(it) === it ? it : { name: numberOf(it) },
  JointDef: (it) => it ?? {},
  RegionDef: ([area, surface]) => ({ [typeof area[0] === "number" ? "circle" : "corners"]: area, surface }),
  SportDef: (it) => ({ ...it, ground: numberOf(it.ground), bare: numberOf(it.bare) }),
  ShapeDef: (it) => Object.assign({}, it, { shape: SHAPES.indexOf(it.shape) }, { [it.shape]: it }),
};

/** @param {string} type @param {any} given @param {number} address */
function fill(type, given, address) {
  const values = LONG_FORMS[type]?.(given) ?? given;
  for (const field of /** @type {Field[]} */ (FIELDS[type])) {
    const slot = address + field.at;
    const value = values[field.name] === undefined ? field.default : values[field.name];
    if (value === undefined) continue;
    if (field.of === "SportDef") {
      const sport = writtenSport(sportOf(value));
      machine.floats.copyWithin(slot, sport, sport + SIZE.SportDef);
    } else if (field.type === "struct") {
      fill(field.of, value ?? field.null ?? null, slot);
    } else if (field.type === "list") {
      if (value.length) machine.link(slot, written(field.of, value), value.length);
    } else if (field.type === "Numbers") {
      if (!value?.length) continue;
      const numbers = flat(field.layers ? value.map(numberOf) : value);
      const first = machine.borrow(numbers.length);
      machine.floats.set(numbers, first);
      machine.link(slot, first, numbers.length);
      machine.setInt(slot + 2, numbers.length / value.length);
    } else if (field.type === "int" || field.type === "bool") {
      machine.setInt(slot, field.layers && value !== null ? numberOf(value) : Number(value));
    } else if (Array.isArray(value)) {
      for (let place = 0; place < value.length; place++) machine.floats[slot + place] = value[place];
    } else {
      machine.floats[slot] = value ?? UNSET;
    }
  }
}

/** The address of structs, which last until the machine is tidied. @param {string} type @param {any[]} values */
export function written(type, values) {
  const first = machine.borrow(SIZES[type] * values.length);
  for (const [place, value] of values.entries()) fill(type, value, first + place * SIZES[type]);
  return first;
}

/** A sport's surfaces are most of a ball's definition, so they are written once. */
const writtenSport = cached((sport) => machine.keep(() => written("SportDef", [sport])).address);

/** A struct of the kernel's, without its lists. @param {string} type @param {number} address @returns {any} */
export function read(type, address) {
  /** @type {Record<string, any>} */
  const values = {};
  for (const { key, at: slot, type: sort, of } of FIELDS[type]) {
    const first = address + slot;
    if (sort === "struct") values[key] = read(of, first);
    else if (sort === "Vec") values[key] = vectorAt(machine.floats, first);
    else if (sort === "int" || sort === "bool")
      values[key] = sort === "int" ? machine.int(first) : !!machine.int(first);
    else values[key] = numberAt(machine.floats, first);
  }
  return values;
}

/** @param {string} type */
export const roomFor = (type) => machine.borrow(SIZES[type]);

/** @type {Map<string, string>} */
const presetsByText = new Map();
const presetKind = cached((/** @type {string} */ name) => kindFrom(BALLS[name], "name"));
/** So that what `world.ball` gives can be added. @type {WeakMap<Ball, Kind>} */
const kindsByBall = new WeakMap();

/** Without the keys that are undefined, which count as left out. @param {any} given @returns {any} */
export const defined = (given) => Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));

/** @param {any} given @param {Spelling} spelling @param {any[]} kept @returns {Kind} */
export function kindFrom(given, spelling, kept = []) {
  const saved = described("BallDef", "ball", given, spelling);
  for (const name of presetsByText.size ? [] : Object.keys(BALLS)) {
    presetsByText.set(JSON.stringify(described("BallDef", "ball", BALLS[name], "name")), name);
  }
  const preset = (saved.sport && presetsByText.get(JSON.stringify(saved))) ?? null;
  const ball = Object.freeze({ preset, mass: saved.mass, radius: saved.radius, inertia: saved.inertia });
  const kind = { saved, kept, ball };
  kindsByBall.set(ball, kind);
  return kind;
}

/** From a preset's name, or from a ball's keys, which may change those of the preset named `ball`. @param {any} given @returns {Kind} */
export function kindOf(given) {
  if (Object.prototype.toString.call(given) !== "[object Object]") {
    if (typeof given !== "string" || !Object.hasOwn(BALLS, given))
      throw unknown("kind of ball", given, Object.keys(BALLS));
    return presetKind(given);
  }
  const known = kindsByBall.get(given);
  if (known) return known;
  const { ball, ...changes } = defined(given);
  if (ball === undefined) return kindFrom(changes, "key");
  if (!Object.keys(changes).length) return kindOf(String(ball));
  const base = inCamelCase(kindOf(String(ball)).saved);
  const aero = defined(keyed("aero", changes.aero ?? {}, Object.keys(base.aero)));
  // As in scene files, either term of lift replaces all of a preset's, and a friction replaces its fade.
  const lift = aero.lift === undefined && aero.liftSlope === undefined ? {} : { lift: 0, liftSlope: 0 };
  const fade = changes.friction === undefined ? {} : { frictionFade: null };
  return kindFrom({ ...base, ...fade, ...changes, aero: { ...base.aero, ...lift, ...aero } }, "key");
}

/** The last few, as a game has few kinds. @type {Map<Kind, { layers: string, address: number, memo: number, drop(): void }>} */
const recent = new Map();

/** Its address, and a word where the kernel notes that it has checked it. @param {Kind} kind @param {Layers} [given] */
export function writtenKind(kind, given) {
  const layers = given && (given.layer !== null || given.ignores.length) ? JSON.stringify(given) : "";
  const known = recent.get(kind);
  if (known?.layers === layers) return known;
  let memo = 0;
  const { address, drop } = machine.keep(() => {
    memo = machine.borrow(1);
    return written("BallDef", [Object.assign({ kept: kind.kept }, kind.saved, given)]);
  });
  const stale = known || recent.size < MOST_RECENT ? kind : /** @type {Kind} */ (recent.keys().next().value);
  recent.get(stale)?.drop();
  recent.delete(stale);
  const block = { layers, address, memo, drop };
  recent.set(kind, block);
  return block;
}

/** @param {any} launch From `launchOf`. */
export function writtenLaunch({ position, velocity, spin, orientation }) {
  const first = machine.desk(SIZE.LaunchDef);
  const { floats } = machine;
  for (let axis = 0; axis < 3; axis++) {
    floats[first + at.LaunchDef.position + axis] = position ? position[axis] : UNSET;
    floats[first + at.LaunchDef.velocity + axis] = velocity[axis];
    floats[first + at.LaunchDef.spin + axis] = spin[axis];
  }
  const turn = first + at.LaunchDef.orientation;
  floats[turn] = orientation.x;
  floats[turn + 1] = orientation.y;
  floats[turn + 2] = orientation.z;
  floats[turn + 3] = orientation.w;
  return first;
}

/** What a named surface is like under a ball, for a save. @param {Kind} kind @param {string | null} given */
export function meaningOf({ saved, kept }, given) {
  const sport = sportOf(saved.sport);
  const name = given === "usual" ? sport.ground : (given ?? sport.bare);
  const found = kept.find(([it]) => it === given) ?? [...saved.surfaces, ...sport.surfaces].find(([it]) => it === name);
  return described(
    "SurfaceDef",
    "surface",
    found?.[1] ?? { restitution: saved.restitution, friction: saved.friction },
    "name",
  );
}
