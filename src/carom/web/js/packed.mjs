/** zlib, base 64 and CRC-32, as saves and world.bin use them. */

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let sum = byte;
  for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  return sum;
});
const LONGEST_BLOCK = 65535;

/** The numbers of a list or of a table. Array's own `flat` takes ten times as long. @param {any[]} rows */
export function flat(rows) {
  if (typeof rows[0] === "number") return new Float64Array(rows);
  const numbers = new Float64Array(rows.length * rows[0].length);
  let place = 0;
  for (const row of rows) for (const cell of row) numbers[place++] = cell;
  return numbers;
}

/** @param {Uint8Array} bytes */
export function crc32(bytes, start = 0) {
  let sum = ~start;
  for (let place = 0; place < bytes.length; place++) sum = CRC_TABLE[(sum ^ bytes[place]) & 255] ^ (sum >>> 8);
  return ~sum >>> 0;
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
export function inflate(bytes) {
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/** From zlib in base 64. @param {string} text */
export async function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  return inflate(bytes);
}

/** To zlib in base 64. Its blocks are stored as they are, as browsers compress only asynchronously. @param {Uint8Array} bytes */
export function packed(bytes) {
  let [text, low, high] = ["\x78\x01", 1, 0];
  for (let start = 0; start < bytes.length; start += LONGEST_BLOCK) {
    const block = bytes.subarray(start, start + LONGEST_BLOCK);
    const size = block.length;
    const isLast = Number(start + size === bytes.length);
    text += String.fromCharCode(isLast, size & 255, size >> 8, ~size & 255, (~size >> 8) & 255);
    for (let at = 0; at < size; at += 8192)
      text += Reflect.apply(String.fromCharCode, null, block.subarray(at, at + 8192));
    for (let at = 0; at < size; at++) {
      low += block[at];
      high += low;
    }
    [low, high] = [low % 65521, high % 65521];
  }
  return btoa(text + String.fromCharCode(high >> 8, high & 255, low >> 8, low & 255));
}
