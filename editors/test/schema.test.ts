import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Ajv } from "ajv";
import { parse } from "smol-toml";
import { checkout } from "./support.js";

const read = (path: string) => readFileSync(join(checkout, path), "utf8");
const isValid = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read("editors/glslink.schema.json")));

test("the schema takes the manual's examples", () => {
  const pages = ["trees", "recipes", "sweeps"].map((name) => read(`docs/${name}.md`)).join("\n");
  const examples = [...pages.matchAll(/```toml\n([\s\S]*?)```/g)].map((found) => String(found[1]));
  assert.ok(examples.length > 5);
  for (const example of examples) {
    assert.ok(isValid(parse(example)), `${example}${JSON.stringify(isValid.errors)}`);
  }
});

test("the schema refuses slips", () => {
  for (const slip of ["tarjets = []", "deny = ['unusd-uniform']", "[source.fragment]\nprelude = 'a.glsl'"]) {
    assert.ok(!isValid(parse(slip)), slip);
  }
});
