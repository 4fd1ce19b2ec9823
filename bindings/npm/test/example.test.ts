// The example of the package's README, as a user would build it: through TypeScript, and through a bundler.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "vite";
import { newPage, serve } from "./browser.js";
import { install, PACKAGE } from "./installed.js";

const { folder } = await install();
const readme = readFileSync(join(folder, "node_modules/glslink/README.md"), "utf8");
const example = readme.match(/```js\n(.*?)```/s)?.[1];
const output = readme.match(/```text\n(.*?)\n```/s)?.[1];
assert.ok(example && output);
writeFileSync(join(folder, "example.js"), example);

test("it runs in Node", () => {
  assert.equal(execFileSync(process.execPath, ["example.js"], { cwd: folder, encoding: "utf8" }), `${output}\n`);
});

function typeErrors(source: string): string {
  writeFileSync(join(folder, "typed.ts"), source);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts"];
  const tsc = spawnSync(join(PACKAGE, "node_modules/.bin/tsc"), flags, { cwd: folder, encoding: "utf8" });
  return tsc.stdout + tsc.stderr;
}

test("it passes the package's types, and a wrong stage does not", () => {
  assert.equal(typeErrors(example), "");
  assert.match(typeErrors(example.replace('"fragment"', '"pixel"')), /"pixel"' is not assignable/);
});

test("bundled by Vite, it reports the link error in Chromium", async () => {
  writeFileSync(
    join(folder, "index.html"),
    '<link rel="icon" href="data:,"><script type="module" src="/example.js"></script>',
  );
  await build({ root: folder, configFile: false, logLevel: "warn" });
  const origin = await serve(join(folder, "dist"));
  const page = await newPage();
  const [message] = await Promise.all([page.waitForEvent("console"), page.goto(`${origin}/index.html`)]);
  assert.equal(message.text(), output);
});
