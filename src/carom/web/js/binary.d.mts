/** What `carom.web.bundle` supplies from the compiled engine. */

/** The WebAssembly module, as compiler/streams.py packs it, and in base 64. */
export const WASM: string;
/** What a file must carry to be read by this module. */
export const BUILD_ID: string;
