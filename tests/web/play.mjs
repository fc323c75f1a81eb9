/** node play.mjs FOLDER makes the calls in the folder's calls.json on its world, and prints what each one gives. */

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const folder = process.argv[2];
const { World, CaromError } = await import(pathToFileURL(`${folder}/carom.mjs`));

function outcome(world, [member, ...given]) {
  try {
    const value = typeof world[member] === "function" ? world[member](...given) : world[member];
    return value instanceof Float64Array ? [...value] : (value ?? null);
  } catch (error) {
    if (error instanceof CaromError) return "refused";
    throw error;
  }
}

const results = [];
for (const [place, calls] of JSON.parse(readFileSync(`${folder}/calls.json`, "utf8")).entries()) {
  const world = await World.load(readFileSync(`${folder}/${place}.bin`));
  // A copy takes turns with it, and so must leave it alone and give the same.
  const twin = world.copy();
  results.push(calls.map((call) => [outcome(world, call), outcome(twin, call)]));
}
console.log(JSON.stringify(results));
