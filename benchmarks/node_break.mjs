/** node node_break.mjs FOLDER KICKS prints the median time of a break in seconds, and how many events there were. */

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { World } = await import(pathToFileURL(`${process.argv[2]}/carom.mjs`));
const rack = await World.load(readFileSync(`${process.argv[2]}/world.bin`));

function breaks() {
  let events = 0;
  const times = JSON.parse(process.argv[3]).map((velocity) => {
    const world = rack.copy();
    world.kick("cue", velocity);
    const start = performance.now();
    events += world.run().length;
    return (performance.now() - start) / 1000;
  });
  return [times.sort((a, b) => a - b)[times.length >> 1], events];
}

const [first] = breaks();
await new Promise((resume) => setTimeout(resume, 500)); // Node optimises busy code on another thread
breaks();
console.log(JSON.stringify([first, ...breaks()]));
