// The entry for browsers, workers and bundlers.

import { glslinkOf } from "./glslink.js";
import type { Glslink, WasmSource } from "./types.js";

export type * from "./types.js";

/** Compiles `glslink.wasm`, by default the one in this package. Call it once, and keep the result. */
export async function load(wasm: WasmSource = new URL("./glslink.wasm", import.meta.url)): Promise<Glslink> {
  if (wasm instanceof WebAssembly.Module) {
    return glslinkOf(wasm);
  }
  const bytes = typeof wasm === "string" || wasm instanceof URL ? await download(wasm) : wasm;
  return glslinkOf(await WebAssembly.compile(bytes as BufferSource));
}

// Not `compileStreaming`, which fails on the many servers that do not know the type of a .wasm file.
async function download(address: string | URL): Promise<ArrayBuffer> {
  const response = await fetch(address);
  if (!response.ok) {
    throw new Error(`cannot fetch ${address}: status ${response.status}`);
  }
  return response.arrayBuffer();
}
