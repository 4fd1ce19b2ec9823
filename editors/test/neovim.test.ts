import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attach } from "neovim";
import { checkout, eventually, LINK_ERROR, scratchFolder } from "./support.js";

test("Neovim, set up as the manual says, shows a link error and renames across stages", async (context) => {
  const folder = scratchFolder();
  const setup = readFileSync(join(checkout, "docs/editors.md"), "utf8").match(/```lua\n([^`]*)```/)?.[1];
  assert.ok(setup);
  writeFileSync(join(folder, "init.lua"), setup);
  const editor = spawn("nvim", ["--headless", "--embed", "-n", "-i", "NONE", "-u", "init.lua"], {
    cwd: folder,
    env: { ...process.env, XDG_STATE_HOME: folder },
  });
  context.after(() => editor.kill());
  const nvim = attach({ proc: editor });
  const messages = () => nvim.lua("return vim.tbl_map(function(it) return it.message end, vim.diagnostic.get(0))");

  await nvim.command("edit shaders/lit.frag");
  await nvim.command("%s/in vec2 uv/in vec3 uv/ | %s/albedo, uv/albedo, uv.xy/");
  await eventually(async () => assert.deepEqual(await messages(), [LINK_ERROR]));
  assert.match(readFileSync(join(folder, "shaders/lit.frag"), "utf8"), /in vec2 uv/);

  await nvim.command("%s/in vec3 uv/in vec2 uv/");
  await eventually(async () => assert.deepEqual(await messages(), []));

  await nvim.call("search", ["uv;"]);
  await nvim.lua("vim.lsp.buf.rename('st')");
  const vertex = async () => String(await nvim.eval("getbufline('lit.vert', 1, '$')"));
  await eventually(async () => assert.match(await vertex(), /out vec2 st;.* st = coordinates;/));
});
