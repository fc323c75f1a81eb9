/** Sets the engine going for a throw or a collision, and takes the measurements of flights.py and collision.py. */

/** @import { Settings } from "../../../plots/pages/scripts/data.d.mts" */
/** @import { Figures, LabData } from "./data.d.mts" */

import { bytesOf } from "../../../plots/pages/scripts/page.mjs";
import { World } from "../../../web/js/carom.mjs";
import { aimed, Launcher } from "../../../web/js/shots.mjs";
import { LETTERS } from "./answers.mjs";

export class Apparatus {
  /**
   * @param {LabData} data
   * @param {Launcher[]} launchers One for each ground.
   * @param {World} track
   */
  constructor(data, launchers, track) {
    this.data = data;
    this.launchers = launchers;
    this.track = track;
  }

  /** @param {LabData} data */
  static async load(data) {
    const launchers = await Promise.all(Object.values(data.throws.grounds).map((it) => Launcher.load(bytesOf(it))));
    return new Apparatus(data, launchers, await World.load(bytesOf(data.track.world)));
  }

  /**
   * `last` is the state in which it is left on show.
   * @param {Settings} settings
   */
  throw({ ball, speed, angle_deg, backspin_rpm, height, air, wind, gravity, surface, landing: onLanding }) {
    const { grounds, longest, rollShown, lowestFlight } = this.data.throws;
    const launcher = this.launchers[Object.keys(grounds).indexOf(String(surface))];
    const kind = this.data.lab.settings.ball.options.indexOf(String(ball));
    const launch = aimed(Number(speed), Number(angle_deg), { backspinRpm: Number(backspin_rpm) });
    const shot = launcher.simulate(
      kind,
      { ...launch, position: [0, 0, Number(height) + launcher.balls[kind].radius] },
      { until: longest, gravity: Number(gravity), air: air === "Off" ? null : { wind: [Number(wind), 0, 0] } },
    );
    const landing = shot.apex < lowestFlight ? shot.at(0) : (shot.landing ?? shot.end);
    const rolls = shot.events.find((event) => event.kind === "roll" || event.kind === "rest")?.time ?? longest;
    const last = onLanding === "Bounce" ? shot.at(Math.min(rolls + rollShown, shot.end.time)) : landing;
    return { shot, launch, landing, last };
  }

  /**
   * @param {Settings[]} balls
   * @returns {Figures[]}
   */
  measureThrows(balls) {
    return balls.map((settings) => {
      const { shot, launch, landing } = this.throw(settings);
      const [carry, { time }, { mass, radius }] = [landing.position[0], landing, shot.ball];
      const rebound = shot.events.find((event) => event.kind === "bounce")?.after ?? landing;
      return {
        carry,
        apex: shot.apex,
        flight_time: time,
        aloft: Number(time >= this.data.throws.longest),
        forward_launch: launch.velocity[0],
        forward_mean: time ? carry / time : 0,
        forward_in: landing.velocity[0],
        forward_out: rebound.velocity[0],
        grams: 1000 * mass,
        loading: (1000 * mass) / (Math.PI * (100 * radius) ** 2),
      };
    });
  }

  /**
   * The balls start where they will meet at the time of the hit, if they ever do.
   * @param {Settings[]} balls
   */
  collision(balls, time = 0) {
    const { radii, hitTime, gapApart } = this.data.track;
    const [world, velocities] = [this.track.copy(), balls.map(({ velocity }) => Number(velocity))];
    for (const [index, side] of [-1, 1].entries()) {
      const kind = `${balls[index].mass} kg, ${balls[index].bounciness}%`;
      const lead = velocities[0] > velocities[1] ? -velocities[index] * hitTime : (side * gapApart) / 2;
      const launch = { velocity: [velocities[index], 0, 0], position: [side * radii[kind] + lead, 0, 0] };
      world.add(kind, launch, { name: LETTERS[index] });
    }
    world.run(time);
    return world;
  }

  /**
   * @param {Settings[]} balls
   * @returns {Figures[]}
   */
  measureCollision(balls) {
    const { velocities } = this.collision(balls, this.data.track.duration);
    return balls.map((ball, index) => {
      const [mass, before, after] = [Number(ball.mass), Number(ball.velocity), velocities[3 * index]];
      return {
        velocity_after: after,
        momentum: mass * before,
        momentum_after: mass * after,
        energy: (mass * before ** 2) / 2,
        energy_after: (mass * after ** 2) / 2,
        energy_lost: (mass * (before ** 2 - after ** 2)) / 2,
        impulse: mass * Math.abs(after - before),
      };
    });
  }
}
