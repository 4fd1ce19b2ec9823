// The installed package gives the native command's results: in Node, in a page, and in a worker, whose stack is smaller.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import { newPage, serve } from "./browser.js";
import { type Call, makeCalls, type Result } from "./calls.js";
import { longPrograms, nestedPrograms, runawayPrograms } from "./deep.js";
import { install } from "./installed.js";
import { nativeResult } from "./native.js";
import { corpusPrograms, ownPrograms, type Program } from "./sample.js";

const { folder } = await install();
writeFileSync(join(folder, "index.html"), '<script>globalThis.worker = new Worker("worker.js")</script>');
writeFileSync(join(folder, "worker.js"), "");
const origin = await serve(folder);
const page = await newPage();
const [worker] = await Promise.all([page.waitForEvent("worker"), page.goto(`${origin}/index.html`)]);
const served = `${origin}/node_modules/glslink/dist/index.js`;

const HOSTS: Record<string, (calls: string) => Promise<string>> = {
  Node: (calls) => makeCalls({ entry: pathToFileURL(join(folder, "entry.js")).href, calls }),
  "a page": (calls) => page.evaluate(makeCalls, { entry: served, calls }),
  "a worker": (calls) => worker.evaluate(makeCalls, { entry: served, calls }),
};

/** Few enough that their results fit in a message from the browser. */
const BATCH = 500;

/** Makes the calls in each host, and hands each result to `verify`. */
async function inEachHost<T extends Call>(calls: T[], verify: (call: T, result: Result, label: string) => void) {
  assert.notEqual(calls.length, 0);
  for (let start = 0; start < calls.length; start += BATCH) {
    const batch = calls.slice(start, start + BATCH);
    const json = JSON.stringify(batch, (key, value) => (key === "expected" ? undefined : value));
    for (const [host, run] of Object.entries(HOSTS)) {
      const results: Result[] = JSON.parse(await run(json));
      assert.equal(results.length, batch.length);
      for (const [index, call] of batch.entries()) {
        verify(call, results[index] as Result, `${call.name}, ${call.method} in ${host}`);
      }
    }
  }
}

type Expectation = Call & { expected: Result };

function expectation(program: Program, method: Call["method"], options: Call["options"] = {}): Expectation {
  const call = { ...program, method, options: { ...program.options, ...options } };
  return { ...call, expected: nativeResult(call) };
}

/** Each method, with options that alternate. A program that fails would only fail again in the back ends. */
function expectationsOf(program: Program, index: number): Expectation[] {
  const checked = expectation(program, "check");
  if (checked.expected.status !== "ok") {
    return [checked];
  }
  const isEven = index % 2 === 0;
  return [
    checked,
    expectation(program, "reflect"),
    expectation(program, "toGlsl", isEven ? { version: "300 es" } : { version: "460", minify: true }),
    expectation(program, "toSpirv", isEven ? {} : { vulkan: "1.0", layout: "portable" }),
  ];
}

/** Compares whole results, and gives the statuses that `check` had. */
async function compare(context: TestContext, programs: Program[]): Promise<Set<string>> {
  const calls = programs.flatMap(expectationsOf);
  await inEachHost(calls, ({ expected }, result, label) => {
    assert.deepEqual({ label, ...result }, { label, ...expected });
  });
  context.diagnostic(`${programs.length} programs, ${calls.length} calls`);
  return new Set(calls.filter((call) => call.method === "check").map((call) => call.expected.status));
}

const EACH_STATUS = new Set(["ok", "compile-error", "link-error"]);

test("the project's own shaders", async (context) => {
  assert.deepEqual(await compare(context, ownPrograms()), EACH_STATUS);
});

test("a sample of the corpus", async (context) => {
  const programs = corpusPrograms();
  if (programs === undefined) {
    return context.skip("there is no corpus");
  }
  assert.deepEqual(await compare(context, programs), EACH_STATUS);
});

test("long chains link", async (context) => {
  assert.deepEqual(await compare(context, longPrograms()), new Set(["ok"]));
});

test("runaway shaders are refused", async (context) => {
  assert.ok(!(await compare(context, runawayPrograms())).has("ok"));
});

test("nesting of 20 links", async (context) => {
  assert.deepEqual(await compare(context, nestedPrograms(20)), new Set(["ok"]));
});

function isTooComplex({ status, diagnostics }: Result): boolean {
  return status === "compile-error" && diagnostics.some(({ code, line }) => code === "too-complex" && line !== null);
}

test("nesting near the limit links or is too complex", async () => {
  const calls = [30, 31, 32, 60, 61, 62, 63, 64].flatMap(nestedPrograms).flatMap(expectationsOf);
  await inEachHost(calls, ({ expected }, result, label) => {
    if (!isTooComplex(result)) {
      assert.deepEqual({ label, ...result }, { label, ...expected });
    }
  });
});

test("nesting that would need a thread is too complex", async () => {
  const programs = [65, 2000, 60_000].flatMap(nestedPrograms);
  const calls = programs.map((program): Call => ({ ...program, method: "reflect" }));
  await inEachHost(calls, (_, result, label) => assert.ok(isTooComplex(result), label));
});
