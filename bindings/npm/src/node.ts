// The entry for Node, whose `fetch` reads no files.

import { readFile } from "node:fs/promises";
import { load as loadAnywhere } from "./index.js";
import type { Glslink, WasmSource } from "./types.js";

export async function load(wasm: WasmSource = new URL("./glslink.wasm", import.meta.url)): Promise<Glslink> {
  const address = typeof wasm === "string" && URL.canParse(wasm) ? new URL(wasm) : wasm;
  const isFile = address instanceof URL && address.protocol === "file:";
  return loadAnywhere(isFile ? await readFile(address) : wasm);
}
