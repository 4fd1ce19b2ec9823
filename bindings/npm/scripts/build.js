// Builds the module, and puts it and the licences where `npm pack` finds them.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";

const TARGET = "wasm32-unknown-unknown";

const build = ["build", "--locked", "--release", "--target", TARGET, "--target-dir", "target"];
execFileSync("cargo", build, { cwd: "wasm", stdio: "inherit" });

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
copyFileSync(`wasm/target/${TARGET}/release/glslink_wasm.wasm`, "dist/glslink.wasm");
for (const licence of ["LICENSE-MIT", "LICENSE-APACHE"]) {
  copyFileSync(`../../${licence}`, licence);
}
