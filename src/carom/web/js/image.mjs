/** Reads the files that carom/web/images.py writes. */

import { BUILD_ID } from "./binary.mjs";
import { CaromError, shown } from "./checks.mjs";
import { MAGIC } from "./kernel.mjs";

/** @import { Ball, Bytes, Vector, WorldStatus } from "./carom.d.mts" */
/** @import { Medium } from "./checks.mjs" */

/**
 * A sort of ball, and where its struct is.
 * @typedef {{ ball: Ball, address: number, home: Vector }} Kind
 */

/**
 * What the kernel's memory doesn't hold.
 * @typedef {object} Contents
 * @property {"world" | "launcher"} use
 * @property {number} world The address of its struct.
 * @property {number} shared How many slots at the start never change.
 * @property {number} shapes
 * @property {Kind[]} kinds
 * @property {[name: string, index: number][]} fixtures
 * @property {number} ground Its fixture, or NONE.
 * @property {Medium} medium
 * @property {[name: string, slot: number, kind: number][]} balls From here on, only a world has them.
 * @property {[name: string, kind: number][]} kindNames
 * @property {string[]} gone
 * @property {WorldStatus} status
 * @property {number} namesMade
 */

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let sum = byte;
  for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  return sum;
});

/** @param {Uint8Array} bytes */
function crc32(bytes) {
  let sum = -1;
  for (let place = 0; place < bytes.length; place++) sum = CRC_TABLE[(sum ^ bytes[place]) & 255] ^ (sum >>> 8);
  return ~sum >>> 0;
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
export function inflate(bytes) {
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/** A copy, which the caller can't change after it has been checked. @param {Bytes} given */
function bytesOf(given) {
  if (ArrayBuffer.isView(given)) return new Uint8Array(given.buffer, given.byteOffset, given.byteLength).slice();
  if (Object.prototype.toString.call(given) === "[object ArrayBuffer]") return new Uint8Array(given).slice();
  throw new CaromError(
    `load takes the bytes of a world.bin, but was given ${shown(given)}. Try: await (await fetch(url)).arrayBuffer()`,
  );
}

/** @param {Bytes} given @param {Contents["use"]} use @returns {Promise<[Contents, Uint8Array]>} */
export async function readImage(given, use) {
  const bytes = bytesOf(given);
  const text = (/** @type {Uint8Array} */ part) => new TextDecoder().decode(part);
  if (text(bytes.subarray(0, MAGIC.length)) !== MAGIC) {
    throw new CaromError("These bytes are not a world.bin. `carom export` makes one from a scene or a saved world.");
  }
  const checked = bytes.subarray(MAGIC.length + 4);
  if (!checked.length || new DataView(bytes.buffer).getUint32(MAGIC.length, true) !== crc32(checked)) {
    throw new CaromError("This world.bin is damaged or cut short. Copy it again as binary, or export it again.");
  }
  if (text(checked.subarray(0, BUILD_ID.length)) !== BUILD_ID) {
    throw new CaromError("This world.bin and carom.mjs come from different versions of Carom. Export both again.");
  }
  const body = new Uint8Array(await inflate(checked.subarray(BUILD_ID.length)));
  const end = body.indexOf(0);
  /** @type {Contents} */
  const contents = JSON.parse(text(body.subarray(0, end)));
  if (contents.use !== use) throw new CaromError(`These bytes hold a ${contents.use}, not a ${use}.`);
  for (const kind of contents.kinds) Object.freeze(kind.ball);
  return [contents, body.subarray(end + 1)];
}
