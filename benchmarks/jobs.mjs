/** The jobs of jobs.py that JavaScript can do. The stage is world.bin. */

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const { World, simulate } = await import(pathToFileURL("carom.mjs"));
let bytes;
let stage;

const spot = (i, z) => [Math.sqrt(i + 1) * Math.cos(2.399963 * i), Math.sqrt(i + 1) * Math.sin(2.399963 * i), z];
const crate = (i) => ({ shape: "box", center: spot(i, 0.25), size: [0.5, 0.5, 0.5], name: `crate-${i}` });
const each = (work) => (world, n) => {
  for (let i = 0; i < n; i++) work(world, i);
};
const frames = (world) => each(() => [world.advance(1 / 60), world.positions])(world, 30);

const JOBS = {
  add_balls: each((world, i) => world.add("soccer", { velocity: [1, 0, 0], position: spot(i, 1) })),
  remove_balls: each((world, i) => world.remove(`ball-${i}`)),
  kick: each((world, i) => world.kick(`ball-${i}`, [1, 2, 3])),
  push: each((world, i) => world.push(`ball-${i}`, [1, 2, 3])),
  resize: each((world, i) => world.resize(`ball-${i}`, 0.15, { mass: 0.5 })),
  tether: each((world, i) => world.tether(`ball-${i}`, spot(i, 2), 1.1)),
  states: each((world, i) => world.state(`ball-${i}`)),
  contacts: each((world, i) => world.contacts(`ball-${i}`)),
  frames,
  swing: frames,
  hinges: frames,
  add_solids: each((world, i) => world.addSolid(crate(i))),
  add_sensors: each((world, i) => world.addSensor(crate(i))),
  add_fields: each((world, i) => world.addField({ field: "attractor", center: spot(i, 1), strength: 1, reach: 0.5 })),
  move_solids: each((world, i) => world.move(`crate-${i}`, [0.1, 0, 0])),
  casts: each((world, i) => world.cast(spot(i, 3), [0.1, 0, -1])),
  mesh(world, n) {
    const [vertices, faces] = [new Float64Array(3 * n + 6), new Uint32Array(3 * n)];
    for (let i = 0; i < n + 2; i++) vertices.set([i * 0.01, i % 2, 1 + 0.1 * Math.sin(i * 0.1)], 3 * i);
    for (let i = 0; i < n; i++) faces.set([i, i + 1, i + 2], 3 * i);
    world.addSolid({ shape: "mesh", vertices, faces });
  },
  terrain(world, n) {
    const side = Math.floor(Math.sqrt(n - 1)) + 2;
    const heights = Array.from({ length: side }, () => new Float64Array(side));
    for (let i = 0; i < side * side; i++) heights[Math.floor(i / side)][i % side] = 0.1 * Math.sin(i * 0.7);
    world.addSolid({ shape: "terrain", heights, size: [100, 100], center: [0, 0, 1] });
  },
  copy_world: (world) => world.copy(),
  save: (world) => world.save(),
  load: () => World.load(bytes),
  async scene_file(_, n) {
    const balls = Array.from({ length: n }, (_, i) => ({ ball: "soccer", position: spot(i, 1) }));
    (await World.create({ balls })).advance(1 / 60);
  },
  breaks: each((world, i) => {
    const table = world.copy();
    table.kick("cue", [12, 0.002 * i, 0]);
    table.run();
  }),
  async simulate(_, n) {
    for (let i = 0; i < n; i++) await simulate("soccer", { velocity: [20, 0.01 * i, 10] });
  },
};

async function seconds(work, n, patience) {
  const laid = readFileSync("world.bin");
  if (!bytes?.equals(laid)) [bytes, stage] = [laid, await World.load(laid)];
  const began = performance.now();
  let least = Infinity;
  for (let tries = 0; performance.now() - began < (tries > 1 ? 1000 * patience : 300); tries++) {
    await setImmediate(); // as a game does between frames, which lets dropped worlds be freed
    const [fresh, usage, start] = [stage.copy(), process.cpuUsage(), performance.now()];
    await work(fresh, n);
    const [took, { user, system }] = [performance.now() - start, process.cpuUsage(usage)];
    least = Math.min(least, took, (user + system + 1) / 1000); // the one counts other processes, the other Node's threads
  }
  return least / 1000;
}

for await (const line of createInterface({ input: process.stdin })) {
  const [name, n, patience] = line.split(" ");
  const answer = name in JOBS ? seconds(JOBS[name], Number(n), Number(patience)) : Promise.resolve(NaN);
  console.log(await (process.argv.includes("--earlier") ? answer.catch(() => NaN) : answer));
}
