// What the native command says of a call, in the form of the package's results.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Call, Result } from "./calls.js";
import { CHECKOUT, temporaryFolder } from "./installed.js";

const COMMAND = resolve(process.env.GLSLINK ?? join(CHECKOUT, "target/release/glslink"));
const folder = temporaryFolder();

interface Line extends Result {
  stages?: { stage: string; file: string }[];
}

export function nativeResult(call: Call): Result {
  const { target, status, diagnostics, resources, limits, stages } = run(call);
  const result = { target, status, diagnostics };
  if (status !== "ok" || call.method === "check") {
    return result;
  }
  if (call.method === "reflect") {
    return { ...result, resources, limits };
  }
  if (call.method === "toGlsl") {
    const sources = stages?.map(({ stage, file }) => ({ stage, source: read(file).toString() }));
    const stem = call.shaders[0]?.file.replace(/\.\w+$/, "");
    return { ...result, stages: sources, map: readJson(`${stem}.json`) };
  }
  const modules = stages?.map(({ stage, file }) => ({
    stage,
    words: Array.from(new Uint32Array(Uint8Array.from(read(file)).buffer)),
    map: readJson(file.replace(/spv$/, "json")),
  }));
  return { ...result, stages: modules };
}

function run(call: Call): Line {
  for (const { file, source } of call.shaders) {
    writeFileSync(join(folder, file), source);
  }
  const files = call.shaders.map((shader) => shader.file);
  const words = [...commandOf(call), ...flagsOf(call), "--no-config", "--format", "json", "--jobs", "1", ...files];
  const { error, status, stdout, stderr } = spawnSync(COMMAND, words, { cwd: folder, maxBuffer: 1 << 30 });
  if (status !== 0 && status !== 1) {
    throw new Error(`${COMMAND} failed on ${call.name}: ${error ?? stderr}`);
  }
  return JSON.parse(stdout.toString());
}

function commandOf({ method }: Call): string[] {
  const commands = {
    check: ["check"],
    reflect: ["reflect"],
    toGlsl: ["link", "--emit", "glsl"],
    toSpirv: ["link", "--emit", "spirv"],
  };
  return commands[method];
}

function flagsOf({ options }: Call): string[] {
  const flags = [
    options.target && `--target=${options.target}`,
    options.warn && `--warn=${options.warn}`,
    options.separable && "--separable",
    options.version && `--glsl-version=${options.version}`,
    options.minify && "--minify",
    options.vulkan && `--vulkan=${options.vulkan}`,
    options.layout && `--layout=${options.layout}`,
  ];
  return flags.filter((flag) => typeof flag === "string");
}

function read(file: string): Buffer {
  return readFileSync(join(folder, file));
}

function readJson(file: string): unknown {
  return JSON.parse(read(file).toString());
}
