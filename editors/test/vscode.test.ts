// With SCREENSHOT set to a path, this also takes the manual's picture.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { chromium, type Page } from "playwright-core";
import { checkout, eventually, findCommand, LINK_ERROR, scratchFolder } from "./support.js";

// The extension gets the PATH of a login shell, and not this one. A remote window takes this only from the machine.
const MACHINE_SETTINGS = { "glslink.path": findCommand("glslink") };

const USER_SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "files.autoSave": "off",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
};

/** Installs the packed extension into a fresh code-server, and gives that server's address. */
async function startServer(context: TestContext, folder: string): Promise<string> {
  for (const [scope, settings] of Object.entries({ Machine: MACHINE_SETTINGS, User: USER_SETTINGS })) {
    mkdirSync(join(folder, "data", scope), { recursive: true });
    writeFileSync(join(folder, "data", scope, "settings.json"), JSON.stringify(settings));
  }
  const own = ["--config", join(folder, "config.yaml"), "--user-data-dir", join(folder, "data")];
  own.push("--extensions-dir", join(folder, "extensions"));
  // Without a gallery, it looks for no updates of extensions.
  const env = { ...process.env, EXTENSIONS_GALLERY: "{}" };
  execFileSync("code-server", [...own, "--install-extension", join(checkout, "editors/vscode/glslink.vsix")], { env });

  const local = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
  const server = spawn("code-server", [...own, ...local, "--disable-workspace-trust"], { env, detached: true });
  const group = server.pid;
  assert.ok(group);
  context.after(() => process.kill(-group));
  let log = "";
  server.stdout.on("data", (text: Buffer) => {
    log += text.toString();
  });
  const address = /listening on (http:\S+)/;
  await eventually(async () => assert.match(log, address));
  return String(log.match(address)?.[1]);
}

/** Types into the quick-open box, and takes the first entry once that has a text. */
async function choose(page: Page, typed: string, entry: string): Promise<void> {
  await page.keyboard.press("Control+P");
  await page.locator(".quick-input-box input").fill(typed);
  await page.locator(".quick-input-list .monaco-list-row.focused", { hasText: entry }).waitFor();
  await page.keyboard.press("Enter");
}

test("VS Code shows a link error from an unsaved edit", async (context) => {
  const folder = scratchFolder();
  const shaders = join(folder, "shaders");
  const address = await startServer(context, folder);
  const browser = await chromium.launch({ executablePath: findCommand("chromium") });
  context.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1140, height: 520 } });
  page.setDefaultTimeout(120_000);
  await page.route(
    (url) => url.protocol.startsWith("http") && url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  await page.goto(`${address}?folder=${encodeURIComponent(shaders)}`);

  await page.getByRole("treeitem", { name: "lit.frag" }).dblclick();
  await page.locator(".view-line", { hasText: "#version" }).waitFor();
  await choose(page, ":32:32", "32");
  await page.keyboard.insertText(".xy");
  await choose(page, ":15:8", "15");
  await page.keyboard.press("Backspace");
  await page.keyboard.insertText("3");

  await choose(page, ">View: Focus Problems", "Focus Problems");
  const problem = page.locator(".markers-panel .monaco-list-row", { hasText: LINK_ERROR });
  await problem.waitFor();
  assert.match(readFileSync(join(shaders, "lit.frag"), "utf8"), /in vec2 uv/);

  await problem.click();
  await choose(page, ">View: Toggle Panel Visibility", "Toggle Panel");
  await page.keyboard.press("F8");
  await page.locator(".marker-widget", { hasText: "the other declaration" }).waitFor();
  if (process.env.SCREENSHOT !== undefined) {
    await page.screenshot({ path: process.env.SCREENSHOT });
  }
});
