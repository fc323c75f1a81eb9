/** Bars of momentum and energy, before a hit and after it. */

import { sum } from "./numbers.mjs";
import { element } from "./page.mjs";
import { MUTED, TEXT } from "./paint.mjs";

/**
 * @typedef {object} Account
 * @property {string} title
 * @property {boolean} hasDirection
 * @property {number[]} before Each ball's share.
 * @property {number[]} after
 * @property {string[]} totals Before and after, as they are to be written.
 */

/**
 * Each ball's share starts where the last one's ends, and a white line marks the total.
 * @param {Account[]} accounts
 * @param {string[]} colours
 * @param {boolean} isOver Or else what comes after is kept back.
 */
export function ledger(accounts, colours, isOver = true) {
  const groups = accounts.map(({ title, hasDirection, before, after, totals }) => {
    const ends = [before, after].map((shares) => [0, ...shares.map((_, ball) => sum(shares.slice(0, ball + 1)))]);
    const [low, high] = [Math.min(...ends.flat()), Math.max(...ends.flat())];
    /** @param {number} amount */
    const percent = (amount) => `${(100 * amount) / (high - low || 1)}%`;
    /** @type {(look: string, colour: string, from: number, more?: string) => HTMLElement} */
    const bar = (look, colour, from, more = "") =>
      element("i", { class: look, style: `--tint: ${colour}; left: ${percent(from - low)}; ${more}` });
    const rows = ["before", "after"].flatMap((when, row) => {
      const [stops, isKnown] = [ends[row], isOver || !row];
      const total = stops[stops.length - 1];
      const shares = colours.map((colour, ball) => {
        const [from, to] = stops.slice(ball);
        const look = hasDirection ? `arrow ${to < from ? "leftward" : ""}` : "";
        return bar(look, colour, Math.min(from, to), `width: ${percent(Math.abs(to - from))}; top: ${2 + 12 * ball}px`);
      });
      const bars = isKnown ? [bar("mark", MUTED, 0), ...shares, bar("mark", TEXT, total)] : [];
      return [
        element("span", { class: "muted" }, when),
        element("div", { class: "bars" }, ...bars),
        element("b", {}, isKnown ? totals[row] : "?"),
      ];
    });
    return element("div", {}, element("h2", {}, title), ...rows);
  });
  return element("div", { class: "ledger" }, ...groups);
}
