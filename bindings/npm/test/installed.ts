// The package as its users get it: packed, and installed into an empty folder outside the checkout.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The tests run from `build/test`. */
export const PACKAGE = fileURLToPath(new URL("../../", import.meta.url));
export const CHECKOUT = join(PACKAGE, "../..");

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "glslink-npm-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function install(): Promise<{ folder: string; load: typeof import("glslink").load }> {
  const folder = temporaryFolder();
  const pack = ["pack", "--silent", "--pack-destination", folder];
  const packed = execFileSync("npm", pack, { cwd: PACKAGE, encoding: "utf8" }).trim();
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  execFileSync("npm", ["install", "--offline", "--no-audit", `./${packed}`], { cwd: folder });

  // Through a file in that folder, so that Node resolves the package's name and `exports` as it does for a user.
  const entry = join(folder, "entry.js");
  writeFileSync(entry, 'export * from "glslink";');
  const { load }: typeof import("glslink") = await import(pathToFileURL(entry).href);
  return { folder, load };
}
