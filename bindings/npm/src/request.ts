// Turns arguments into JSON. The module checks them, so only what JSON would lose or change is checked here.

import type { Answer } from "./instance.js";
import type { Include, Included, Options, Shader } from "./types.js";

export type Method = "check" | "reflect" | "glsl" | "spirv";

export interface Request {
  json: string;
  answer: Answer | undefined;
}

export function makeRequest(method: Method, shaders: readonly Shader[], options: Options = {}): Request {
  if (!Array.isArray(shaders)) {
    throw new TypeError(`shaders: expected an array, not ${kindOf(shaders)}`);
  }
  if (kindOf(options) !== "Object") {
    throw new TypeError(`options: expected an object, not ${kindOf(options)}`);
  }
  const { include, ...others } = options;
  if (include !== undefined && typeof include !== "function") {
    throw new TypeError(`options.include: expected a function, not ${kindOf(include)}`);
  }
  return {
    json: toJson({ method, shaders, options: others, has_include: include !== undefined }),
    answer: include && ((question) => answerWith(include, question)),
  };
}

function answerWith(include: Include, question: string): string {
  const { path, from }: { path: string; from: string } = JSON.parse(question);
  return toJson(asIncluded(path, include(path, from)));
}

function asIncluded(path: string, found: ReturnType<Include>): Included | null {
  if (found === undefined || found === null) {
    return null;
  }
  if (typeof found === "string") {
    return { file: path, source: found };
  }
  const { file, source } = found;
  if (typeof file !== "string" || typeof source !== "string") {
    throw new TypeError(`options.include: expected a string, { file, source } or undefined, not ${kindOf(found)}`);
  }
  return { file, source };
}

const JSON_KINDS = new Set(["Object", "Array", "Number", "Boolean", "Null", "Undefined"]);

function toJson(message: unknown): string {
  return JSON.stringify(message, (key, value: unknown) => {
    if (typeof value === "string") {
      // UTF-8 cannot hold half of a surrogate pair.
      return value.toWellFormed();
    }
    // JSON would leave out a function and write a Map as `{}`, so that a wrong option would pass in silence.
    if (!JSON_KINDS.has(kindOf(value))) {
      throw new TypeError(`${key}: expected plain data, not ${kindOf(value)}`);
    }
    return value;
  });
}

/** Such as `Object`, `Array` or `Promise`. */
function kindOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}
