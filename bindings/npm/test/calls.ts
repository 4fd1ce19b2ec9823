// Calls as plain data, so that Node, a browser and the native command can each be given the same ones.

import type { Diagnostic, Glslink, GlslOptions, Shader, SpirvOptions } from "glslink";

export interface Call {
  /** What a failed test shows. */
  name: string;
  method: keyof Glslink;
  shaders: (Shader & { file: string })[];
  options: Partial<GlslOptions & SpirvOptions>;
}

/** A result after a trip through JSON. */
export interface Result {
  status: string;
  diagnostics: Diagnostic[];
  [field: string]: unknown;
}

/** Makes the calls with the package at `entry`. A browser gets this function as text, so it uses nothing outside it. */
export async function makeCalls({ entry, calls }: { entry: string; calls: string }): Promise<string> {
  const { load }: typeof import("glslink") = await import(entry);
  const glslink = await load();
  const results = (JSON.parse(calls) as Call[]).map(({ name, method, shaders, options }) => {
    try {
      return glslink[method](shaders, options as GlslOptions);
    } catch (error) {
      throw new Error(`${name}, ${method}: ${error}`);
    }
  });
  return JSON.stringify(results, (_, value) => (value instanceof Uint32Array ? Array.from(value) : value));
}
