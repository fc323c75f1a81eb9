/** The two ways to kick a ball: a drag from it, and a form for the keyboard. */

/** @import { Camera } from "./camera.mjs" */
/** @import { Point, Unit } from "./data.d.mts" */
/** @import { Drag, Pen } from "./stage.mjs" */

import { AXES, added, between, brief, roundStep } from "./numbers.mjs";
import { element } from "./page.mjs";
import { arrow, callout, GOLD } from "./paint.mjs";
import { button, menu, slider } from "./widgets.mjs";

/** Pixels. A shorter drag only chooses the ball. */
const LEAST_DRAG = 12;
/** Of the picture's shorter side: the drag that gives the usual speed. */
const USUAL_DRAG = 0.4;
/** A drag within this slope of an axis lies along it, or no hand could make a hit head on. */
const SNAP = 0.05;

export class Kicker {
  /** In the page's unit of speed. */
  #velocity = [0, 0, 0];
  /** @type {{ camera: Camera, from: Point, reach: number[] } | null} */
  #aim = null;

  /**
   * @param {string[]} names
   * @param {Unit} unit
   * @param {number} usualSpeed In m/s.
   * @param {(name: string, velocity: number[]) => void} kick
   * @param {() => void} changed
   */
  constructor(names, unit, usualSpeed, kick, changed) {
    this.unit = unit;
    this.usual = usualSpeed * unit.perSi;
    this.name = names.includes("cue") ? "cue" : names[0];
    this.kick = () =>
      kick(
        this.name,
        this.#velocity.map((part) => part / unit.perSi),
      );
    const most = roundStep(2 * this.usual);
    const step = 10 ** Math.floor(Math.log10(most / 50));
    this.chooser = menu("Ball", names, (name) => {
      this.name = name;
      changed();
    });
    this.sliders = ["vx, forward", "vy, left", "vz, up"].map((label, axis) =>
      slider({ label, unit: ` ${unit.name}`, span: [-most, most], step }, (value) => {
        this.#velocity[axis] = value;
        this.show();
      }),
    );
    this.chooser.node.classList.add("grows");
    const heading = element(
      "div",
      { class: "row" },
      this.chooser.node,
      button("Kick", this.kick, { class: "primary" }),
    );
    this.node = element("div", { class: "stack" }, heading, ...this.sliders.map(({ node }) => node));
    this.show();
  }

  show() {
    this.chooser.show(this.name);
    for (const axis of AXES) this.sliders[axis].show(this.#velocity[axis]);
  }

  /**
   * The ball leaves the way that it is dragged, within the view.
   * @param {string} name
   * @param {Camera} camera
   * @param {Point} centre
   * @param {Point} pressed
   * @returns {Drag}
   */
  drag(name, camera, centre, pressed) {
    const perPixel = this.usual / (USUAL_DRAG * Math.min(camera.area.width, camera.area.height));
    const grain = 10 ** Math.floor(Math.log10(this.usual / 20));
    this.name = name;
    return {
      move: (at) => {
        const pull = between(pressed, at);
        const reach = pull.map((part) => (Math.abs(part) < SNAP * Math.hypot(...pull) ? 0 : part));
        this.#aim = Math.hypot(...reach) < LEAST_DRAG ? null : { camera, from: centre, reach };
        if (this.#aim) {
          const parts = [reach[0], -reach[1]].map((part) =>
            Number((Math.round((part * perPixel) / grain) * grain).toPrecision(6)),
          );
          this.#velocity = AXES.map((axis) => parts[camera.axes.indexOf(axis)] ?? 0);
        }
        this.show();
      },
      end: (isDone) => {
        const wasAimed = this.#aim !== null;
        this.#aim = null;
        if (isDone && wasAimed) this.kick();
      },
    };
  }

  /** @param {Pen} pen */
  draw(pen) {
    if (!this.#aim) return;
    const { camera, from, reach } = this.#aim;
    const [x, y] = added(from, reach);
    arrow(pen, from, reach, GOLD, 0, 3.5);
    callout(pen, camera.area, [x, y], [`${brief(Math.hypot(...this.#velocity), 3)} ${this.unit.name}`], GOLD);
  }
}
