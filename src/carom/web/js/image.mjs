/** Reads the files that carom/web/images.py writes. */

import { BUILD_ID } from "./binary.mjs";
import { CaromError, shown } from "./checks.mjs";
import { MAGIC } from "./kernel.mjs";
import { crc32, inflate } from "./packed.mjs";

/** @import { Bytes } from "./carom.d.mts" */

/** A copy, which the caller can't change after it has been checked. @param {Bytes} given */
function bytesOf(given) {
  if (ArrayBuffer.isView(given)) return new Uint8Array(given.buffer, given.byteOffset, given.byteLength).slice();
  if (Object.prototype.toString.call(given) === "[object ArrayBuffer]") return new Uint8Array(given).slice();
  throw new CaromError(
    `load takes the bytes of a world.bin or the text of a save, but was given ${shown(given)}. Try: await (await fetch(url)).arrayBuffer()`,
  );
}

/** What goes with a save, its text, and its snapshot. A save's own bytes will do for a world. @param {Bytes} given @param {"world" | "launcher"} use @returns {Promise<[any, string, Uint8Array?]>} */
export async function readImage(given, use) {
  const bytes = bytesOf(given);
  const text = (/** @type {Uint8Array} */ part) => new TextDecoder().decode(part);
  const start = text(bytes.subarray(0, MAGIC.length));
  if (use === "world" && start.trimStart().startsWith("{")) return [{}, text(bytes)];
  if (start !== MAGIC) {
    throw new CaromError("These bytes are not a world.bin. `carom export` makes one from a scene or a saved world.");
  }
  const checked = bytes.subarray(MAGIC.length + 4);
  if (!checked.length || new DataView(bytes.buffer).getUint32(MAGIC.length, true) !== crc32(checked)) {
    throw new CaromError("This world.bin is damaged or cut short. Copy it again as binary, or export it again.");
  }
  if (text(checked.subarray(0, BUILD_ID.length)) !== BUILD_ID) {
    throw new CaromError("This world.bin and carom.mjs come from different versions of Carom. Export both again.");
  }
  const body = await inflate(checked.subarray(BUILD_ID.length));
  const end = body.indexOf(0);
  const contents = JSON.parse(text(body.subarray(0, end)));
  if (contents.use !== use) throw new CaromError(`These bytes hold a ${contents.use}, not a ${use}.`);
  const last = body.indexOf(0, end + 1);
  return [contents, text(body.subarray(end + 1, last)), body.subarray(last + 1)];
}
