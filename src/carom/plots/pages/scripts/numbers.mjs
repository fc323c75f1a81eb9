/** Numbers and vectors, and how they are written. */

/** @import { Unit, Units } from "./data.d.mts" */

/** @type {Units} */
export const METRIC = { length: { name: "m", perSi: 1 }, speed: { name: "m/s", perSi: 1 } };
export const AXES = [0, 1, 2];

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(values: number[]) => number} */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @type {(vector: number[], factor: number) => number[]} */
export const scaled = (vector, factor) => vector.map((part) => part * factor);

/** @type {(first: number[], second: number[]) => number[]} */
export const added = (first, second) => first.map((part, axis) => part + second[axis]);

/** @type {(first: number[], second: number[]) => number[]} */
export const between = (first, second) => first.map((part, axis) => second[axis] - part);

/** @type {(from: number, to: number, steps: number) => number[]} */
export const evenly = (from, to, steps) =>
  Array.from({ length: steps + 1 }, (_, step) => (step === steps ? to : from + ((to - from) * step) / steps));

/**
 * With a true minus, and none before a zero.
 * @type {(value: number, decimals?: number) => string}
 */
export const fixed = (value, decimals = 2) =>
  (Number(value.toFixed(decimals)) === 0 ? 0 : value).toFixed(decimals).replace("-", "−");

/** @type {(value: number, digits?: number) => string} */
export const brief = (value, digits = 6) => String(Number(value.toPrecision(digits))).replace("-", "−");

/** @type {(value: number, unit: Unit, decimals?: number) => string} */
export const measured = (value, unit, decimals = 2) => `${fixed(value * unit.perSi, decimals)} ${unit.name}`;

/**
 * Enough decimals for so many digits of the largest value.
 * @param {number[]} values
 */
export function decimalsFor(values, digits = 3) {
  const largest = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return largest > 1e-9 ? clamp(digits - 1 - Math.floor(Math.log10(largest)), 0, 9) : digits - 1;
}

/**
 * The first of 1, 2 or 5 times a power of ten that is no less.
 * @param {number} least
 */
export function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(least));
  return decade * ([1, 2, 5].find((factor) => decade * factor >= least) ?? 10);
}

/**
 * How many of some ascending values are below one.
 * @param {ArrayLike<number>} values
 * @param {number} value
 */
export function countBelow(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The least box that holds some points. */
export class Bounds {
  low = [Infinity, Infinity, Infinity];
  high = [-Infinity, -Infinity, -Infinity];

  /** @param {Bounds[]} parts */
  constructor(...parts) {
    for (const part of parts) if (!part.isEmpty) this.add(part.low).add(part.high);
  }

  /** @param {ArrayLike<number>} point */
  add(point, margin = 0, start = 0) {
    for (const axis of AXES) {
      this.low[axis] = Math.min(this.low[axis], point[start + axis] - margin);
      this.high[axis] = Math.max(this.high[axis], point[start + axis] + margin);
    }
    return this;
  }

  get isEmpty() {
    return this.low[0] > this.high[0];
  }

  get sides() {
    return this.isEmpty ? [0, 0, 0] : between(this.low, this.high);
  }

  get size() {
    return Math.max(...this.sides);
  }
}
