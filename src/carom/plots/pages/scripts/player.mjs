/** A page's clock, with its buttons and keys. */

import { clamp, decimalsFor, fixed } from "./numbers.mjs";
import { element, write } from "./page.mjs";
import { button, segments, slider } from "./widgets.mjs";

/** @type {Record<string, number>} */
const PACES = { "1×": 1, "¼×": 0.25, "⅒×": 0.1, "4×": 4 };
/** s. A tab that was hidden takes up where it left off. */
const LONGEST_FRAME = 0.1;
const STEPS = 200;

export class Player {
  start = 0;
  end = 0;
  time = 0;
  running = false;
  /** Whether its end is still to move on, so that it should wait there. */
  isGrowing = false;
  #pace = "1×";
  #frame = 0;

  /**
   * @param {() => void} changed
   * @param {string} firstWord What its button says at the start.
   */
  constructor(changed, firstWord = "Play") {
    this.changed = changed;
    this.firstWord = firstWord;
    this.play = button("", () => this.toggle(), { class: "primary", title: "Space" });
    this.paces = segments("Pace", Object.keys(PACES), (pace) => {
      this.#pace = pace;
      this.#show();
    });
    this.clock = slider({ label: "Time", unit: " s" }, (time) => this.seek(time), this.digits);
    const restart = button("Restart", () => this.seek(this.start), { title: "R" });
    this.node = element("div", { class: "row transport" }, this.play, restart, this.paces.node, this.clock.node);
    this.clock.node.addEventListener("focusin", () => this.seek(this.time));
    window.addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {number} time */
  digits = (time) => fixed(time, Math.max(decimalsFor([this.end - this.start], 4), 2));

  get ended() {
    return this.time >= this.end;
  }

  /**
   * This does not report a change.
   * @param {number} start
   * @param {number} end
   */
  setSpan(start, end, time = this.time) {
    [this.start, this.end, this.time] = [start, end, clamp(time, start, end)];
    this.#show();
  }

  /** Play when a page opens: slowly if it is over in a blink, and not at all for those who ask for no motion. */
  open(length = this.end - this.start) {
    this.#pace = !length || length >= 0.8 ? "1×" : length >= 0.25 ? "¼×" : "⅒×";
    this.seek(this.start, !matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  /** @param {number} time */
  seek(time, running = false) {
    this.time = clamp(time, this.start, this.end);
    this.running = running && (this.isGrowing || !this.ended);
    cancelAnimationFrame(this.#frame);
    const then = performance.now();
    this.#show();
    this.changed();
    if (!this.running) return;
    this.#frame = requestAnimationFrame(() => {
      const passed = Math.min((performance.now() - then) / 1000, LONGEST_FRAME);
      this.seek(this.time + passed * PACES[this.#pace], true);
    });
  }

  toggle() {
    this.seek(this.ended && !this.running ? this.start : this.time, !this.running);
  }

  #show() {
    const isAtStart = this.time === this.start;
    write(this.play, this.running ? "Pause" : isAtStart ? this.firstWord : this.ended ? "Again" : "Play");
    this.paces.show(this.#pace);
    this.clock.show(this.time, { span: [this.start, this.end] });
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select, [type=number]")) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === " " && !target.matches("button, [type=checkbox]")) this.toggle();
    else if (event.key.toLowerCase() === "r") this.seek(this.start);
    else if (step && !target.matches("input, .scrolls"))
      this.seek(this.time + (step * (this.end - this.start)) / STEPS);
    else return;
    event.preventDefault();
  }
}
