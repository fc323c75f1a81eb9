/**
 * The kernel and its memory, which all worlds share. Addresses and sizes count 8-byte slots.
 *
 * JavaScript can't tell when a world is dropped in a busy loop. So now and then the worlds are all moved out, into
 * ordinary arrays that need no freeing, and each comes back when it is next used.
 */

import { WASM } from "./binary.mjs";
import { CaromError } from "./checks.mjs";
import { Kernel, MOST_SEARCHES, SLOT, WORLD } from "./kernel.mjs";
import { unpacked, woven } from "./packed.mjs";

const PAGE = 65536;
const LARGE = 4 * PAGE;
const DESK = 1024;
const FEW_SEARCHES = 2;
const NOTHING = new Float64Array();
const MOST_BYTES = 2 ** 31;
const BYTES_BETWEEN_SWEEPS = 2 ** 24;
const BYTES_BETWEEN_PAUSES = 2 ** 25;

class Machine {
  floats = new Float64Array();
  ints = new Int32Array();
  bytes = new Uint8Array();
  kernel = new Kernel(null);
  /** The bytes that are in use. */
  used = 0;
  #memory = new WebAssembly.Memory({ initial: 0 });
  /** Past it, memory has never been used. */
  #end = 0;
  /** The start and end of each free stretch, in order. Large blocks go back to these, as worlds come in all sizes. @type {number[][]} */
  #gaps = [];
  /** Small freed blocks, by their size. @type {Map<number, number[]>} */
  #spare = new Map();
  /** @type {number[]} */
  #borrowed = [];
  /** @type {Promise<void> | undefined} */
  #started;
  #desk = 0;
  #pauseAt = BYTES_BETWEEN_PAUSES;

  async start() {
    this.#started ??= (async () => {
      const host = { allocate: this.#allocate.bind(this), free: this.#free.bind(this) };
      const { exports } = (await WebAssembly.instantiate(woven(await unpacked(WASM)), { host })).instance;
      this.kernel = new Kernel(exports);
      this.#memory = /** @type {WebAssembly.Memory} */ (exports.memory);
      this.#end = Math.ceil(/** @type {WebAssembly.Global} */ (exports.__heap_base).value / SLOT) * SLOT;
      this.#gaps.push([this.#end, Infinity]);
      this.#reach(this.#end);
      this.#desk = this.#allocate(DESK * SLOT) / SLOT;
    })();
    await this.#started;
    if (this.used < this.#pauseAt) return;
    // The shapes of dropped worlds are freed only between tasks, which a loop that awaits its shots never lets come.
    await new Promise((resume) => setTimeout(resume));
    this.#pauseAt = this.used + BYTES_BETWEEN_PAUSES;
  }

  /** @param {number} end */
  #reach(end) {
    if (end <= this.bytes.length) return true;
    try {
      const had = this.#memory.buffer.byteLength;
      if (end >= MOST_BYTES) return false;
      this.#memory.grow(Math.ceil((Math.max(end, Math.min(1.25 * had, MOST_BYTES)) - had) / PAGE));
    } catch {
      return false;
    }
    const { buffer } = this.#memory;
    [this.floats, this.ints, this.bytes] = [new Float64Array(buffer), new Int32Array(buffer), new Uint8Array(buffer)];
    return true;
  }

  /** The byte address of zeros, or 0. Sizes go up in eighths, so that freed blocks fit again. @param {number} wanted */
  #allocate(wanted) {
    if (wanted >= MOST_BYTES) return 0;
    const step = 1 << Math.max(28 - Math.clz32(wanted), 4);
    const size = Math.ceil((wanted || 1) / step) * step;
    let address = this.#spare.get(size)?.pop() ?? 0;
    if (!address) {
      const gap = this.#gaps.find(([start, end]) => start + SLOT + size <= end);
      if (!gap || !this.#reach(gap[0] + SLOT + size)) return 0;
      address = gap[0] + SLOT;
      gap[0] = address + size;
      if (gap[0] === gap[1]) this.#gaps.splice(this.#gaps.indexOf(gap), 1);
      this.floats[address / SLOT - 1] = size;
    }
    this.bytes.fill(0, address, Math.min(address + wanted, this.#end));
    this.#end = Math.max(this.#end, address + size);
    this.used += size;
    return address;
  }

  /** @param {number} address */
  #free(address) {
    const size = this.floats[address / SLOT - 1];
    this.used -= size;
    if (size < LARGE) {
      if (!this.#spare.get(size)?.push(address)) this.#spare.set(size, [address]);
      return;
    }
    const [gaps, gap] = [this.#gaps, [address - SLOT, address + size]];
    let place = gaps.findIndex(([start]) => start > address);
    if (gaps[place][0] === gap[1]) gap[1] = gaps.splice(place, 1)[0][1];
    if (gaps[place - 1]?.[1] === gap[0]) gap[0] = gaps.splice(--place, 1)[0][0];
    gaps.splice(place, 0, gap);
  }

  /** Zeros that last until the next `tidy`. It may replace the arrays. @param {number} size */
  borrow(size) {
    const address = this.#allocate(size * SLOT);
    if (!address) throw new CaromError(`This needs ${Math.ceil((size * SLOT) / 1e6)} MB more memory than there is.`);
    this.#borrowed.push(address);
    return address / SLOT;
  }

  /** The same for one struct or list that is filled whole and used at once. It isn't cleared. @param {number} size */
  desk(size) {
    return size <= DESK ? this.#desk : this.borrow(size);
  }

  /** What is borrowed meanwhile lasts until it is dropped. @param {() => number} write */
  keep(write) {
    const count = this.#borrowed.length;
    const address = write();
    const blocks = this.#borrowed.splice(count);
    return { address, drop: () => this.#borrowed.push(...blocks) };
  }

  tidy() {
    while (this.#borrowed.length) this.#free(/** @type {number} */ (this.#borrowed.pop()));
  }

  /** @param {number} address */
  int(address) {
    return (this.ints[2 * address] >>> 0) + this.ints[2 * address + 1] * 2 ** 32;
  }

  /** @param {number} address @param {number} value */
  setInt(address, value) {
    this.ints[2 * address] = value;
    this.ints[2 * address + 1] = Math.floor(value / 2 ** 32);
  }

  /** @param {number} span @param {number} target @param {number} count */
  link(span, target, count) {
    this.setInt(span, target * SLOT);
    this.setInt(span + 1, count);
  }

  /** A copy of so many slots from where a span points. @param {number} span @param {number} size */
  copyOf(span, size) {
    const first = this.int(span) / SLOT;
    return this.floats.slice(first, first + size);
  }
}

export const machine = new Machine();
/** @type {Set<Core>} */
const residents = new Set();
const libraries = new FinalizationRegistry((/** @type {number} */ library) => machine.kernel.dropLibrary(library));
/** The fewest bytes in use since the last sweep, and those of the worlds that have come back since. */
let [fewest, returned] = [0, 0];

/** One of the kernel's worlds. */
export class Core {
  #address = 0;
  #library = 0;
  /** Its struct and its arena, while it is moved out. */
  #away = NOTHING;

  /** @param {number} made What the kernel gave, in bytes. */
  constructor(made) {
    this.#admit(made);
    fewest = Math.min(fewest, machine.used);
    // A world that came back is in use, and needs working memory of many times its size.
    if (machine.used < fewest + BYTES_BETWEEN_SWEEPS + Math.min(16 * returned, MOST_BYTES / 8)) return;
    for (const core of residents) if (core !== this) core.#leave();
    [fewest, returned] = [machine.used, 0];
  }

  /** @param {number} made */
  #admit(made) {
    if (!made) throw new CaromError("There is not enough memory for another world.");
    this.#address = made / SLOT;
    // Searching lent caches is slow here, so a world that is worked on soon takes its own.
    machine.setInt(this.#address + WORLD.searches, MOST_SEARCHES - FEW_SEARCHES);
    residents.add(this);
  }

  #leave() {
    const { kernel } = machine;
    const address = this.#address;
    const arena = machine.int(address + WORLD.arena) / SLOT;
    const size = kernel.arenaMoved(address, arena * SLOT);
    this.#away = new Float64Array(WORLD.size + size);
    this.#away.set(machine.floats.subarray(address, address + WORLD.size));
    this.#away.set(machine.floats.subarray(arena, arena + size), WORLD.size);
    this.#library = kernel.holdLibrary(address) / SLOT;
    libraries.register(this, this.#library, this);
    this.free();
  }

  /** It is good until another world is made. */
  get address() {
    if (this.#address) return this.#address;
    const { kernel } = machine;
    const image = machine.borrow(this.#away.length);
    machine.floats.set(this.#away, image);
    kernel.arenaMoved(image, (image + WORLD.size) * SLOT);
    this.#admit(kernel.worldCopy(image));
    libraries.unregister(this);
    kernel.dropLibrary(this.#library);
    returned += this.#away.byteLength;
    this.#away = NOTHING;
    return this.#address;
  }

  copy() {
    return new Core(machine.kernel.worldCopy(this.address));
  }

  /** For one that is known to be done with. */
  free() {
    if (residents.delete(this)) machine.kernel.worldFree(this.#address);
    this.#address = 0;
  }
}
