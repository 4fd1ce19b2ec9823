// Programs to compare on: the project's own test shaders, and some of the corpus.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import type { Stage } from "glslink";
import type { Call } from "./calls.js";
import { CHECKOUT, temporaryFolder } from "./installed.js";

export type Program = Omit<Call, "method">;

const STAGES: { stage: Stage; extension: string; section: string }[] = [
  { stage: "vertex", extension: "vert", section: "vertex shader" },
  { stage: "tess_control", extension: "tesc", section: "tessellation control shader" },
  { stage: "tess_evaluation", extension: "tese", section: "tessellation evaluation shader" },
  { stage: "geometry", extension: "geom", section: "geometry shader" },
  { stage: "fragment", extension: "frag", section: "fragment shader" },
  { stage: "compute", extension: "comp", section: "compute shader" },
];

/** The cases on which WebAssembly rightly differs. */
const LEFT_OUT = [
  // These need a thread.
  "limits.test: a type nests 64 deep",
  "values.test: loops that nest too deeply to follow",
  // The sign of a folded NaN is the maths library's choice.
  "operations.test: constants",
];

export function ownPrograms(): Program[] {
  const files = filesIn(join(CHECKOUT, "tests"));
  const cases = files.filter((file) => file.endsWith(".test")).flatMap(casesOf);
  const draws = files.filter((file) => file.endsWith(".shader_test")).map(programOf);
  const kept = cases.filter(({ name }) => !LEFT_OUT.some((end) => name.endsWith(end)));
  return [...kept, ...draws].filter((program) => program.shaders.length > 0);
}

/** Every fortieth program of the corpus, or `undefined` if it is not beside the checkout and none is named. */
export function corpusPrograms(): Program[] | undefined {
  const named = process.env.GLSLINK_CORPUS;
  const archive = join(named ?? join(CHECKOUT, "../shared/corpus"), "cases.tar.xz");
  if (named === undefined && !existsSync(archive)) {
    return undefined;
  }
  const folder = temporaryFolder();
  execFileSync("tar", ["-xf", archive, "-C", folder]);
  const every = Number(process.env.GLSLINK_EVERY ?? 40);
  const files = filesIn(folder).filter((_, index) => index % every === 0);
  return files.map(programOf).filter((program) => program.shaders.length > 0);
}

function filesIn(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => /\.(test|shader_test|vert|tesc|tese|geom|frag|comp)$/.test(path));
  return files.sort().map((file) => join(folder, file));
}

/** A `.shader_test`, or one stage's file. */
function programOf(file: string): Program {
  const text = readFileSync(file, "utf8");
  const sections = file.endsWith(".shader_test") ? text : `[${extname(file).slice(1)}]\n${text}`;
  return { name: file, shaders: shadersOf(sections), options: {} };
}

/** The programs of a file test, whose format `tests/files.rs` describes. */
function casesOf(file: string): Program[] {
  const [head = "", ...cases] = readFileSync(file, "utf8").split("\n=== ");
  const defaultWords = head.match(/^#!(.*)/m)?.[1] ?? "";
  return cases.map((text) => {
    const [heading = "", ...lines] = text.replace(/\n---.*/s, "").split("\n");
    const [title, words = defaultWords] = heading.split(" | ");
    const stage = STAGES.find(({ extension }) => words.split(" ").includes(extension));
    const body = lines.join("\n");
    const sections = stage && !body.startsWith("[") ? `[${stage.extension}]\n${body}` : body;
    const options = {
      target: words.match(/--target (\S+)/)?.[1],
      separable: words.includes("--separable"),
      warn: words.includes("--warn all") ? ["all"] : undefined,
    };
    return { name: `${file}: ${title}`, shaders: shadersOf(sections), options };
  });
}

function shadersOf(text: string): Program["shaders"] {
  const shaders: Program["shaders"] = [];
  for (const section of text.split(/^\[/m).slice(1)) {
    const [, heading, source = ""] = section.match(/^([^\]]*)\][^\n]*\n(.*)/s) ?? [];
    const kind = STAGES.find((kind) => heading === kind.extension || heading === kind.section);
    if (kind) {
      shaders.push({ stage: kind.stage, source, file: `shader${shaders.length}.${kind.extension}` });
    }
  }
  return shaders;
}
