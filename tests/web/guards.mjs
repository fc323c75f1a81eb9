/** Tests for Node's own runner. test_export.py runs them beside an exported pool table. */

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { CaromError, World } from "./carom.mjs";

const read = (name) => readFileSync(new URL(name, import.meta.url));
const bytes = read("world.bin");
const refusal = (pattern) => (error) => error instanceof CaromError && pattern.test(error.message);

function future(world) {
  world.kick("cue", [9, 0.1, 0], { spin: [0, -30, 55] });
  return JSON.stringify([world.run(), world.time, world.names, world.solids, [...world.positions]]);
}

const rack = await World.load(bytes);
const unharmed = future(rack.copy());

test("bytes come in any wrapping", async () => {
  const padded = new Uint8Array([1, 2, 3, ...bytes, 4]);
  const forms = [Uint8Array.from(bytes).buffer, padded.subarray(3, -1), new DataView(padded.buffer, 3, bytes.length)];
  for (const form of forms) assert.equal(future(await World.load(form)), unharmed);
});

test("a change to any byte, or to the length, is refused", async () => {
  const damage = refusal(/damaged|not a world\.bin/);
  for (let place = 0; place < bytes.length; place++) {
    const changed = Uint8Array.from(bytes);
    changed[place] ^= 1 << (place % 8);
    await assert.rejects(World.load(changed), damage);
    await assert.rejects(World.load(bytes.subarray(0, place)), damage);
  }
  await assert.rejects(World.load(new Uint8Array([...bytes, 0])), damage);
  await assert.rejects(World.load(Buffer.from(bytes.toString())), damage);
});

test("what is not a world.bin is named as such", async () => {
  await assert.rejects(World.load(Buffer.from("<h1>Not found</h1>")), refusal(/not a world\.bin/));
  await assert.rejects(World.load(read("other-version.bin")), refusal(/different versions/));
  await assert.rejects(World.load(read("launcher.bin")), refusal(/not a world/));
  for (const given of ["world.bin", undefined, null, 7, [...bytes], Promise.resolve(bytes), new Response(bytes)]) {
    await assert.rejects(World.load(given), refusal(/takes the bytes/));
  }
  assert.throws(() => new World(), refusal(/World\.create/));
});

test("a bad argument is refused by name, and changes nothing", () => {
  const world = rack.copy();
  const numbers = [Number.NaN, Infinity, -Infinity, 1e300, "1", 1n, {}, [], true, Symbol(), () => 1];
  const vectors = [...numbers.map((it) => [0, it, 0]), ...numbers, [1, 2], [1, 2, 3, 4], "abc", Array(3), 0];
  const names = ["nobody", "__proto__", "length", 0, 1, -1, 1e9, {}, [["cue"]], Symbol(), Object.create(null)];
  const options = [{ typo: 1 }, [0, 0, 1], "cue", 3, null, new Map()];
  const up = [0, 0, 1];
  const cases = [
    [/dt/, [...numbers, -1, undefined, null], (it) => world.advance(it)],
    [/until/, [...numbers, -1, null, "landing"], (it) => world.run(it, { stopAt: "cue" })],
    [/stopAt/, names, (it) => world.advance(1, { stopAt: it })],
    [/stopAt/, names, (it) => world.run("rest", { stopAt: ["cue", it] })],
    [/velocity/, [...vectors, undefined, null], (it) => world.kick("cue", it)],
    [/spin/, vectors, (it) => world.kick("cue", up, { spin: it })],
    [/velocity/, vectors, (it) => world.move("cushion", it)],
    [/spin/, vectors, (it) => world.turn("cushion", it)],
    [/pivot/, vectors, (it) => world.turn("cushion", up, { pivot: it })],
    [/byDeg/, [...numbers, -1], (it) => world.turn("cushion", up, { byDeg: it })],
    [/position/, vectors, (it) => world.add("pool", { position: it })],
    [/point/, vectors, (it) => world.pose("cushion").apply(it)],
    [/name/, ["cue", 7, {}], (it) => world.add("pool", { position: up }, { name: it })],
    [/inside "cue"/, [world.state("cue").position], (it) => world.add("pool", { position: it })],
    [/inside "ground"/, [[0, 0, 0]], (it) => world.add("pool", { position: it })],
    [/gravity/, [...numbers, -1, null, [0, Number.NaN, 0]], (it) => world.set({ gravity: it })],
    [/density/, [...numbers, -1], (it) => world.set({ gravity: 1, air: { density: it } })],
    [/viscosity/, [...numbers, 0], (it) => world.set({ air: { viscosity: it } })],
    [/wind/, vectors, (it) => world.set({ air: { wind: it } })],
    [/air/, [false, 1, up, { typo: 1 }], (it) => world.set({ air: it })],
    [/surroundings/, options, (it) => world.set(it)],
    [/launch/, options, (it) => world.add("pool", it)],
    [/options/, options, (it) => world.kick("cue", up, it)],
    [/options/, options, (it) => world.advance(1, it)],
    [
      /kind of ball/,
      [...names.filter((it) => typeof it !== "object"), "gulf"],
      (it) => world.add(it, { position: up }),
    ],
    ...["state", "ball", "kick"].map((member) => [/Unknown ball/, names, (it) => world[member](it, up)]),
    ...["pose", "move", "turn"].map((member) => [/Unknown solid/, names, (it) => world[member](it, up)]),
    ...["remove", "move", "turn"].map((member) => [/ground can't/, ["ground"], (it) => world[member](it, up)]),
    [/Unknown ball, solid or sensor/, names, (it) => world.remove(it)],
  ];
  for (const [pattern, values, call] of cases) {
    for (const value of values) assert.throws(() => call(value), refusal(pattern), String(call));
  }
  assert.equal(future(world), unharmed);
});

test("what a world hands out is not its own memory", () => {
  const world = rack.copy();
  const [positions, before] = [world.positions, [...world.positions]];
  world.spins.fill(Number.NaN);
  world.state("cue").position.fill(Number.NaN);
  world.air?.wind.fill(Number.NaN);
  assert.throws(() => world.names.pop(), TypeError);
  assert.throws(() => Object.assign(world.ball("cue"), { radius: -1 }), TypeError);
  assert.equal(future(world), unharmed);
  assert.deepEqual([...positions], before);
});

test("an argument that uses another world as it is read harms neither", () => {
  const [world, other] = [rack.copy(), rack.copy()];
  const velocity = new Proxy([9, 0.1, 0], { get: (target, key) => other.positions && target[key] });
  world.kick("cue", velocity, { spin: [0, -30, 55] });
  assert.ok(world.run().length > 30);
  assert.equal(future(other), unharmed);
});

test("events keep their names and values when the world goes on", () => {
  const world = rack.copy();
  world.kick("cue", [9, 0, 0]);
  const events = world.run("rest", { stopAt: "1" });
  const told = JSON.stringify(events);
  assert.equal(world.status, "stopped");
  world.remove("cue");
  for (let level = 1; level < 600; level++) world.add("pool", { position: [0, 0, level] });
  world.advance(0.1, { stopAt: "cue" });
  assert.equal(JSON.stringify(events), told);
});

test("a captured ball keeps its state, and can be added again", () => {
  const world = rack.copy();
  world.kick("cue", [0, 5, 3]);
  const { time, position } = world.run().find((event) => event.kind === "enter");
  assert.ok(!world.names.includes("cue"));
  assert.deepEqual([world.state("cue").time, world.state("cue").position], [time, position]);
  assert.throws(() => world.kick("cue", [1, 0, 0]), refusal(/captured/));
  world.add("cue", { position: rack.state("cue").position }, { name: "cue" });
  assert.equal(world.names.at(-1), "cue");
  assert.equal(world.positions.length, rack.positions.length);
});

test("copies need no freeing", () => {
  for (let count = 0; count < 20_000; count++) rack.copy().advance(0);
  assert.ok(process.memoryUsage.rss() < 500e6);
});

test("memory that worlds of other sizes have left serves again", async () => {
  const balls = Array.from({ length: 1500 }, (_, n) => ({ ball: "soccer", position: [n % 40, Math.floor(n / 40), 1] }));
  const world = await World.create({ balls });
  const first = world.copy();
  first.advance(0.01);
  for (let count = 1500; count > 300; count -= 40) {
    const twin = world.copy();
    twin.advance(0.01);
    assert.deepEqual(twin.positions, first.positions.subarray(0, 3 * count));
    (await World.create({ balls: balls.slice(0, count / 2) })).advance(0.01);
    for (const name of world.names.slice(-40)) world.remove(name);
  }
  assert.ok(process.memoryUsage.rss() < 500e6);
});

test("balls of many kinds and layers, added in turns, each keep their own", async () => {
  const world = await World.create({ ground: null, air: null });
  const radii = Array.from({ length: 70 }, (_, n) => 0.1 + n / 1000);
  const kinds = radii.map((radius, n) => world.ball(world.add({ mass: 1, radius }, { position: [n, -1, 0] })));
  for (const [row, count] of [3, 3, 32, 32, 33, 33, 70, 70].entries()) {
    for (let n = 0; n < count; n++) {
      world.add(kinds[n], { position: [n, row, 0] }, { layer: row % 3 ? null : "odd" });
      assert.equal(world.radii.at(-1), radii[n]);
      assert.equal(world.cast([n, row, 1], [0, 0, -1], { ignores: "odd" }) === null, row % 3 === 0);
    }
  }
});
