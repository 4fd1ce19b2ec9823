// The installed package in Node, as its users call it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Failure, Include, Shader, Success } from "glslink";
import { serve } from "./browser.js";
import { install } from "./installed.js";

const { folder, load } = await install();
const glslink = await load();

function fragment(text: string): Shader {
  return { stage: "fragment", source: `#version 330\n${text}`, file: "a.frag" };
}

function codes(result: Success | Failure): string[] {
  return result.diagnostics.map((diagnostic) => diagnostic.code);
}

const VERTEX: Shader = {
  stage: "vertex",
  source: "#version 330\nin vec4 at;\nout vec2 uv;\nvoid main() { uv = at.xy; gl_Position = at; }",
};
const GOOD = [VERTEX, fragment("in vec2 uv; uniform vec4 tint; out vec4 c; void main() { c = tint * uv.x; }")];
const INCLUDING = [fragment('#include "red.glsl"\nout vec4 c; void main() { c = RED; }')];
const RED = "const vec4 RED = vec4(1, 0, 0, 1);";

test("a link error names both declarations", () => {
  const result = glslink.check([VERTEX, fragment("in vec3 uv; out vec4 c; void main() { c = uv.xyzz; }")]);
  assert.deepEqual(result, {
    target: "core",
    status: "link-error",
    diagnostics: [
      {
        severity: "error",
        code: "varying-type-mismatch",
        message: "input `uv` is `vec3` here, but `vec2` in the vertex shader",
        file: "a.frag",
        line: 2,
        column: 9,
        related: [{ message: "the other declaration", file: "<vertex>", line: 3, column: 10 }],
      },
    ],
  });
});

test("SPIR-V comes as words", () => {
  const result = glslink.toSpirv(GOOD);
  assert.ok(result.status === "ok");
  assert.deepEqual(result.stages[0]?.words.subarray(0, 2), Uint32Array.of(0x07230203, 0x00010500));
});

test("what a version cannot express is a diagnostic", () => {
  const source = "#version 400\nuniform dvec2 d; out vec4 c; void main() { c = vec4(d, d); }";
  const result = glslink.toGlsl([{ stage: "fragment", source }], { version: "300 es" });
  assert.equal(result.status, "link-error");
  assert.deepEqual(codes(result), ["inexpressible"]);
  assert.equal(result.diagnostics[0]?.line, 2);
});

test("defines are strings or numbers", () => {
  const shaders = [fragment("uniform TYPE u[COUNT]; out vec4 c; void main() { c = u[COUNT - 1]; }")];
  const result = glslink.reflect(shaders, { defines: { TYPE: "vec4", COUNT: 3, UNSET: undefined } });
  assert.ok(result.status === "ok");
  assert.equal(result.resources.uniform?.[0]?.array_size, 3);
});

test("feedback captures outputs", () => {
  const result = glslink.reflect([VERTEX], { feedback: ["uv"] });
  assert.ok(result.status === "ok");
  assert.equal(result.resources.transform_feedback_varying?.[0]?.name, "uv");
});

test("warnings can be denied and allowed", () => {
  const text = "out vec4 c; void main() { c = vec4(1); } uniform float u;";
  assert.deepEqual(codes(glslink.check([fragment(text)])), ["unused-uniform"]);
  assert.deepEqual(codes(glslink.check([fragment(text)], { allow: ["unused-uniform"] })), []);
  assert.deepEqual(codes(glslink.check([fragment(`${text} // glslink: allow(unused-uniform)`)])), []);
  const denied = glslink.reflect([fragment(text)], { deny: ["unused-uniform"] });
  assert.equal(denied.status, "link-error");
  assert.ok(!("resources" in denied));
});

test("line ends, tabs, accents and broken characters change nothing", () => {
  const file = 'shaders\\été "1" 😀.frag';
  const source = "#version 330\r\n// é \uD800\r\nvoid main() {\t/* 😀 */ x; }\r\n";
  const [diagnostic, ...others] = glslink.check([{ stage: "fragment", source, file }]).diagnostics;
  assert.deepEqual(others, []);
  assert.deepEqual([diagnostic?.code, diagnostic?.file], ["undeclared", file]);
  assert.deepEqual([diagnostic?.line, diagnostic?.column], [3, 23]);
});

test("an include is asked for once, with the file that names it", () => {
  const asked: string[][] = [];
  const include: Include = (path, from) => {
    asked.push([path, from]);
    return path === "red.glsl" ? { file: "lib/red.glsl", source: "#include <inner>" } : `${RED}\nint i = x;`;
  };
  const [diagnostic] = glslink.check(INCLUDING, { include }).diagnostics;
  assert.deepEqual(asked, [
    ["red.glsl", "a.frag"],
    ["inner", "lib/red.glsl"],
  ]);
  assert.deepEqual([diagnostic?.code, diagnostic?.file, diagnostic?.line], ["undeclared", "inner", 2]);
  assert.deepEqual(
    diagnostic?.related.map((other) => other.file),
    ["lib/red.glsl", "a.frag"],
  );
});

test("an include that is missing, circular or endless is a diagnostic", () => {
  assert.deepEqual(codes(glslink.check(INCLUDING)), ["include"]);
  assert.deepEqual(codes(glslink.check(INCLUDING, { include: () => undefined })), ["include"]);
  assert.deepEqual(codes(glslink.check(INCLUDING, { include: () => null })), ["include"]);
  assert.deepEqual(codes(glslink.check(INCLUDING, { include: () => '#include "red.glsl"' })), ["include-cycle"]);
  assert.deepEqual(codes(glslink.check(INCLUDING, { include: (path) => `#include "x${path}"` })), ["too-complex"]);
});

test("an empty include is not a missing one", () => {
  assert.deepEqual(codes(glslink.check(INCLUDING, { include: () => "" })), ["undeclared"]);
});

test("a callback's exception reaches the caller, and later calls work", () => {
  const thrown = new Error("no disk");
  const include = () => {
    throw thrown;
  };
  // Often enough to use up the module's stack, if each exception left some of it behind.
  for (let round = 0; round < 1000; round++) {
    assert.throws(
      () => glslink.check(INCLUDING, { include }),
      (error) => error === thrown,
    );
  }
  assert.equal(glslink.check(INCLUDING, { include: () => RED }).status, "ok");
});

test("a callback may call glslink", () => {
  const include = () => (glslink.check(INCLUDING, { include: () => RED }).status === "ok" ? RED : undefined);
  assert.equal(glslink.check(INCLUDING, { include }).status, "ok");
});

const WRONG_CALLS: [method: keyof typeof glslink, shaders: unknown, options: unknown, message: RegExp][] = [
  ["check", undefined, {}, /^shaders: expected an array/],
  ["check", VERTEX, {}, /^shaders: expected an array/],
  ["check", [], {}, /^shaders: a program needs at least one/],
  ["check", ["void main() {}"], {}, /^shaders\[0\]: .*expected an object with `stage` and `source`/],
  ["check", [{ stage: "vertex" }], {}, /^shaders\[0\]: missing field `source`/],
  ["check", [{ stage: "pixel", source: "" }], {}, /^shaders\[0\]\.stage: .*fragment/],
  ["check", [{ stage: "vertex", source: 1 }], {}, /^shaders\[0\]\.source: .*expected a string/],
  ["check", [{ stage: "vertex", source: Promise.resolve("") }], {}, /^source: expected plain data, not Promise/],
  ["check", GOOD, "webgl2", /^options: expected an object/],
  ["check", GOOD, { traget: "webgl2" }, /unknown field `traget`/],
  ["check", GOOD, { target: "webgl3" }, /^options\.target: there is no target `webgl3`; name one of .*webgl2/],
  ["check", GOOD, { target: () => "webgl2" }, /^target: expected plain data/],
  ["check", GOOD, { defines: new Map([["A", 1]]) }, /^defines: expected plain data, not Map/],
  ["check", GOOD, { defines: { A: Number.NaN } }, /^options\.defines\.A: expected a string or a number/],
  ["check", GOOD, { deny: ["no-such-code"] }, /^options\.deny\[0\]: .*no-such-code/],
  ["check", GOOD, { include: {} }, /^options\.include: expected a function/],
  ["check", INCLUDING, { include: async () => RED }, /^options\.include: .*not Promise/],
  ["check", GOOD, { version: "330" }, /only `toGlsl` takes/],
  ["toGlsl", GOOD, undefined, /^options\.version: name the GLSL to write/],
  ["toGlsl", GOOD, { version: "100" }, /^options\.version: .*not GLSL ES 1\.00/],
  ["toGlsl", GOOD, { version: "330", vulkan: "1.0" }, /only `toSpirv` takes/],
  ["toSpirv", GOOD, { vulkan: "2.0" }, /^options\.vulkan: expected "1\.0"/],
  ["toSpirv", GOOD, { layout: "flat" }, /^options\.layout: expected "per-stage"/],
];

test("wrong arguments throw a TypeError that names them", () => {
  for (const [method, shaders, options, message] of WRONG_CALLS) {
    assert.throws(() => glslink[method](shaders as never, options as never), { name: "TypeError", message });
  }
  assert.equal(glslink.check(GOOD).status, "ok");
});

test("the module can be given as an address, as bytes or compiled", async () => {
  const path = "node_modules/glslink/dist/glslink.wasm";
  const bytes = readFileSync(join(folder, path));
  const file = pathToFileURL(join(folder, path));
  const origin = await serve(folder);
  for (const wasm of [file, file.href, `${origin}/${path}`, bytes, await WebAssembly.compile(bytes)]) {
    assert.equal((await load(wasm)).check(GOOD).status, "ok");
  }
  await assert.rejects(load(`${origin}/missing.wasm`), /cannot fetch .*missing\.wasm: status 404/);
});
