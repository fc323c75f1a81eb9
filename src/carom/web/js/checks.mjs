/** Turns what callers pass into plain numbers, or says what is wrong with it. The kernel checks their ranges. */

/** @import { Vector } from "./carom.d.mts" */

const MOST_CHOICES_LISTED = 30;
const LONGEST_SHOWN = 60;
/** What a call has for options that are left out, which need no check. */
export const NO_OPTIONS = {};

export class CaromError extends Error {
  name = "CaromError";
}

/** @param {unknown} value */
export function shown(value) {
  /** @param {unknown} item */
  const brief = (item) => {
    if (typeof item === "string") return JSON.stringify(item.slice(0, LONGEST_SHOWN));
    if (typeof item === "bigint") return `${item}n`;
    return Object(item) === item ? `an ${Array.isArray(item) ? "array" : "object"}` : String(item);
  };
  if (!Array.isArray(value)) return brief(value);
  return `[${value.slice(0, 6).map(brief).join(", ")}${value.length > 6 ? ", ..." : ""}]`;
}

/** @param {string} name @param {unknown} value @param {number} low @param {number} high */
export function number(name, value, low = -Infinity, high = Infinity) {
  if (typeof value !== "number" || !Number.isFinite(value)) {
    throw new CaromError(`${name} must be a finite number, but is ${shown(value)}.`);
  }
  if (value < low || value > high) {
    throw new CaromError(`${name} must be ${value < low ? `at least ${low}` : `at most ${high}`}, but is ${value}.`);
  }
  return value;
}

/** @param {string} name @param {any} value @param {number} limit @returns {Vector} */
export function vector(name, value, limit = Infinity) {
  if (typeof value !== "object" || value?.length !== 3) {
    throw new CaromError(`${name} must be three numbers, [x, y, z], but is ${shown(value)}.`);
  }
  return [part(name, value[0], "x", limit), part(name, value[1], "y", limit), part(name, value[2], "z", limit)];
}

/** The label is made only for an error. @param {string} name @param {number} it @param {string} axis @param {number} limit */
function part(name, it, axis, limit) {
  return Number.isFinite(it) && Math.abs(it) <= limit ? it : number(`${name} ${axis}`, it, -limit, limit);
}

/** @param {string} what @param {unknown} name @param {Iterable<string>} choices */
export function unknown(what, name, choices) {
  const known = [...new Set(choices)];
  const listed = known.length <= MOST_CHOICES_LISTED ? ` Choose from: ${known.join(", ")}.` : "";
  return new CaromError(`Unknown ${what} ${shown(name)}.${known.length ? listed : " There are none."}`);
}

/**
 * An object with none but these keys, as a misspelt one would otherwise do nothing.
 * @template {object} T
 * @param {string} name @param {T} value @param {string[]} keys
 */
export function keyed(name, value, keys) {
  if (Object.prototype.toString.call(value) !== "[object Object]") {
    throw new CaromError(`${name} must be an object, as in { ${keys[0] ?? "key"}: ... }, but is ${shown(value)}.`);
  }
  for (const key in value) if (!keys.includes(key)) throw unknown(`key in ${name}`, key, keys);
  return value;
}
