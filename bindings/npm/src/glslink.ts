// The methods, over a compiled module.

import { Instance } from "./instance.js";
import { type Method, makeRequest } from "./request.js";
import type { Failure, Glslink, Options, Shader, SpirvOptions, SpirvTranslation } from "./types.js";

/** An instance's memory never shrinks, so one that a huge shader has grown past this is let go. */
const MOST_IDLE_BYTES = 128 << 20;

export function glslinkOf(module: WebAssembly.Module): Glslink {
  let idle: Instance | undefined = new Instance(module);

  function call<Result>(method: Method, shaders: readonly Shader[], options: Options | undefined): Result {
    const request = makeRequest(method, shaders, options);
    // The instance is put back only after a call that ended well. So a call after an exception gets a new one, and so
    // does a call from inside the `include` callback.
    const instance = idle ?? new Instance(module);
    idle = undefined;
    const json = instance.run(request.json, request.answer);
    if (instance.memoryBytes <= MOST_IDLE_BYTES) {
      idle = instance;
    }
    const response: { result: Result } | { error: string } = JSON.parse(json);
    if ("error" in response) {
      throw new TypeError(response.error);
    }
    return response.result;
  }

  function toSpirv(shaders: readonly Shader[], options?: SpirvOptions): SpirvTranslation | Failure {
    const result = call<SpirvTranslation | Failure>("spirv", shaders, options);
    if (result.status === "ok") {
      for (const stage of result.stages) {
        // JSON gave a plain array.
        stage.words = Uint32Array.from(stage.words);
      }
    }
    return result;
  }

  return {
    check: (shaders, options) => call("check", shaders, options),
    reflect: (shaders, options) => call("reflect", shaders, options),
    toGlsl: (shaders, options) => call("glsl", shaders, options),
    toSpirv,
  };
}
