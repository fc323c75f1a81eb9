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

/** Going by way of Blob and Response takes twice as long. @param {Uint8Array<ArrayBuffer>} bytes */
export async function inflate(bytes) {
  const { writable, readable } = new DecompressionStream("deflate");
  const [writer, reader] = [writable.getWriter(), readable.getReader()];
  const chunks = [];
  Promise.allSettled([writer.write(bytes), writer.close()]); // the reader is told of any fault too
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let place = 0;
  for (const chunk of chunks) {
    whole.set(chunk, place);
    place += chunk.length;
  }
  return whole;
}

/** From zlib in base 64. @param {string} text */
export async function unpacked(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  return inflate(bytes);
}

/** The module that compiler/streams.py has split. @param {Uint8Array} parts */
export function woven(parts) {
  const header = new Uint32Array(parts.buffer, 256, 256); // a width and a start for each stream
  const module = new Uint8Array(parts.length - header[1]);
  for (let place = 0, next = header[1]; place < module.length; next++) {
    const stream = 2 * parts[parts[next]];
    module[place++] = parts[next];
    for (let left = header[stream]; left > 0; left--) module[place++] = parts[header[stream + 1]++];
  }
  return module;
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
