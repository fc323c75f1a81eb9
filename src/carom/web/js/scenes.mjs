/** Scenes and launches, with the keys of scene files. */

import { CaromError, keyed, number, vector } from "./checks.mjs";
import { described, describedField, listOf } from "./definitions.mjs";
import { FASTEST, RPM } from "./kernel.mjs";
import { changed, Live, USUAL_MEDIUM } from "./live.mjs";
import { machine } from "./machine.mjs";

/** @import { Launch, Scene, Vector } from "./carom.d.mts" */

export const DEGREE = Math.PI / 180;
const ZERO = [0, 0, 0];
const UNTURNED = { x: 0, y: 0, z: 0, w: 1 };
const AIMS = ["speed", "elevationDeg", "headingDeg", "backspinRpm", "sidespinRpm"];
export const LAUNCH_KEYS = ["position", "velocity", "spin", "orientation", ...AIMS];

/**
 * As Python's `Launch.aimed`, but for the last bit, as each system has its own sine.
 * @param {number} speed @param {number} elevationDeg
 * @returns {{ velocity: Vector, spin: Vector }}
 */
export function aimed(speed, elevationDeg, { headingDeg = 0, backspinRpm = 0, sidespinRpm = 0 } = {}) {
  number("speed", speed, 0, FASTEST);
  const [rise, run] = [Math.sin(elevationDeg * DEGREE), Math.cos(elevationDeg * DEGREE)];
  const [left, ahead] = [Math.sin(headingDeg * DEGREE), Math.cos(headingDeg * DEGREE)];
  const [back, side] = [backspinRpm * RPM, sidespinRpm * RPM];
  return {
    velocity: [speed * run * ahead + 0, speed * run * left + 0, speed * rise + 0],
    spin: [back * left - side * rise * ahead + 0, 0 - back * ahead - side * rise * left, side * run + 0],
  };
}

/** As the kernel's LaunchDef. @param {Launch} launch */
export function launchOf(launch) {
  const { position, velocity, spin, orientation } = keyed("launch", launch, LAUNCH_KEYS);
  /** @type {Record<string, number> | undefined} */
  let aims;
  for (const key in launch)
    if (AIMS.includes(key)) aims = { ...aims, [key]: number(key, /** @type {any} */ (launch)[key]) };
  if (aims && (velocity || spin))
    throw new CaromError(`velocity and spin can't go with ${Object.keys(aims)[0]}. Give one or the other.`);
  const motion = aims && aimed(aims.speed ?? 0, number("elevationDeg", aims.elevationDeg ?? 0, -90, 90), aims);
  return {
    position: position === undefined || position === null ? null : vector("position", position),
    velocity: motion?.velocity ?? vector("velocity", velocity ?? ZERO),
    spin: motion?.spin ?? vector("spin", spin ?? ZERO),
    orientation: (orientation ?? null) === null ? UNTURNED : described("Orientation", "orientation", orientation),
  };
}

/** A world without the scene's balls. @param {Scene} scene @param {number | undefined} tolerance */
export async function liveOf(scene, tolerance) {
  const {
    ground = "usual",
    solids = [],
    sensors = [],
    fields = [],
  } = keyed("scene", scene, ["gravity", "air", "ground", "solids", "sensors", "fields", "balls", "tethers"]);
  const shapes = (/** @type {string} */ label, /** @type {unknown} */ given) =>
    listOf(label, given).map((shape) => described("ShapeDef", label, shape));
  const [hard, soft] = [shapes("solids", solids), shapes("sensors", sensors)];
  const medium = changed(USUAL_MEDIUM, scene.air === false ? { ...scene, air: null } : scene);
  const surface = ground === null || ground === false ? null : described("SurfaceDef", "ground", ground);
  const forces = listOf("fields", fields).map((field) => describedField(field));
  await machine.start();
  return Live.of(
    medium,
    surface,
    tolerance === undefined ? undefined : number("tolerance", tolerance),
    hard,
    soft,
    forces,
  );
}
