// What the tests share. They need `glslink`, `nvim`, `code-server` and `chromium` on the PATH.

import { cpSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const checkout = fileURLToPath(new URL("../..", import.meta.url));
export const LINK_ERROR = "input `uv` is `vec3` here, but `vec2` in the vertex shader";

/** A fresh folder, with the example program in `shaders`. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "glslink-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  cpSync(join(checkout, "examples/shaders"), join(folder, "shaders"), { recursive: true });
  return folder;
}

export function findCommand(name: string): string {
  const paths = process.env.PATH?.split(delimiter).map((folder) => join(folder, name));
  const found = paths?.find(existsSync);
  if (found === undefined) {
    throw new Error(`the tests need ${name} on the PATH`);
  }
  return found;
}

/** Tries a check until it passes, for two minutes at most. */
export async function eventually(check: () => Promise<void>): Promise<void> {
  const deadline = Date.now() + 120_000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) {
        throw error;
      }
      await setTimeout(100);
    }
  }
}
