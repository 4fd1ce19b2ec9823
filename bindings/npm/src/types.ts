// The arguments and results. Results have the fields of `glslink --format json`, and later releases may add more.

export type Stage = "vertex" | "tess_control" | "tess_evaluation" | "geometry" | "fragment" | "compute";

/** One shader of a program. A stage may have several. */
export interface Shader {
  stage: Stage;
  source: string;
  /** What diagnostics call it. The default is the stage in angle brackets, such as `<vertex>`. */
  file?: string | undefined;
}

/** An included text. One file must always get one name, since `#pragma once` and the search for cycles go by it. */
export interface Included {
  file: string;
  source: string;
}

/**
 * Finds what the file `from` includes as `path`. A string is the text of a file whose name is `path`.
 * `undefined` or `null` gives a diagnostic. An exception ends the call, and reaches its caller.
 */
export type Include = (path: string, from: string) => string | Included | undefined | null;

export interface Options {
  /** What to link for, such as `webgl2`, `webgl1+OES_standard_derivatives` or `gl33`. By default `#version` picks. */
  target?: string | undefined;
  /** Macros for every shader. A number is written as JSON writes it, so give a whole float as a string: `"1.0"`. */
  defines?: Readonly<Record<string, string | number | undefined>> | undefined;
  /** Without it, `#include` is an error. */
  include?: Include | undefined;
  /** The codes of warnings that fail the program. */
  deny?: readonly string[] | undefined;
  /** The codes of warnings to silence. */
  allow?: readonly string[] | undefined;
  /** The codes of warnings to show although they are off by default. `all` stands for each. */
  warn?: readonly string[] | undefined;
  /** Whether to link a separable program. */
  separable?: boolean | undefined;
  /** The outputs to capture by transform feedback, interleaved. */
  feedback?: readonly string[] | undefined;
}

export interface GlslOptions extends Options {
  /** The GLSL to write: `330` to `460`, the same with ` compatibility`, or `300 es` to `320 es`. */
  version: string;
  /** Whether to use short names and leave out blanks. */
  minify?: boolean | undefined;
}

export interface SpirvOptions extends Options {
  /** The oldest Vulkan that must take the modules. The default is `1.2`. */
  vulkan?: "1.0" | "1.1" | "1.2" | undefined;
  /** `portable` gives a resource one binding and one declaration in all stages. The default is `per-stage`. */
  layout?: "per-stage" | "portable" | undefined;
}

/** Lines and columns count from 1, and columns count Unicode code points. */
export interface Place {
  file: string;
  line: number;
  column: number;
}

/** A second place that explains a diagnostic, such as the other declaration of a mismatch. */
export interface Related extends Place {
  message: string;
}

/** Replaces the text `old`, which starts at this place. */
export interface Edit extends Place {
  old: string;
  new: string;
}

export interface Diagnostic {
  severity: "error" | "warning";
  /** The rule, such as `varying-type-mismatch`. Codes are kept, but messages may be reworded. */
  code: string;
  message: string;
  /** Only a fault of no one source lacks a place. */
  file: string | null;
  line: number | null;
  column: number | null;
  related: Related[];
  help?: string;
  /** Changes that mend it and keep the shader's meaning. */
  fix?: Edit[];
}

export interface Success {
  /** The target that the program was linked for. */
  target: string;
  status: "ok";
  /** Warnings. */
  diagnostics: Diagnostic[];
}

export interface Failure {
  target: string;
  status: "compile-error" | "link-error";
  diagnostics: Diagnostic[];
}

/** The properties of `glGetProgramResourceiv` in lower case, with OpenGL's values. Each interface has some of them. */
export interface Resource {
  name?: string;
  type?: number;
  /** The type as GLSL writes it. */
  type_name?: string;
  array_size?: number;
  location?: number;
  location_component?: number;
  location_index?: number;
  is_per_patch?: number;
  block_index?: number;
  offset?: number;
  array_stride?: number;
  matrix_stride?: number;
  is_row_major?: number;
  top_level_array_size?: number;
  top_level_array_stride?: number;
  atomic_counter_buffer_index?: number;
  buffer_binding?: number;
  buffer_data_size?: number;
  num_active_variables?: number;
  num_compatible_subroutines?: number;
  transform_feedback_buffer_index?: number;
  transform_feedback_buffer_stride?: number;
  referenced_by?: Stage[];
  /** For a member of a block, the stages that use this very member. */
  used_by?: Stage[];
}

/** OpenGL's program interfaces, in lower case. */
export type ProgramInterface =
  | "uniform"
  | "uniform_block"
  | "program_input"
  | "program_output"
  | "buffer_variable"
  | "shader_storage_block"
  | "atomic_counter_buffer"
  | "transform_feedback_varying"
  | "transform_feedback_buffer"
  | `${Stage}_subroutine`
  | `${Stage}_subroutine_uniform`;

/** How much of one of the target's limits the program uses. */
export interface LimitUse {
  what: string;
  /** OpenGL's name of the limit. */
  limit: string;
  used: number;
  allowed: number;
}

export interface Reflection extends Success {
  /** An interface without resources is left out. */
  resources: Partial<Record<ProgramInterface, Resource[]>>;
  limits: LimitUse[];
}

/** One `vec4` of OpenGL's state, such as a column of `ModelView`. */
export interface StateValue {
  state: string;
  element: number;
  column: number;
}

/** What the caller must supply because the version lacks it. Names are those of the translation. */
export interface GlslMap {
  /** The uniforms to fill with OpenGL's state. */
  state: { name: string; type_name: string; values: StateValue[]; component: number }[];
  /** The attributes that stand for built-in ones. */
  attributes: { name: string; builtin: string }[];
  /** The resources whose names the version reserves. */
  renamed: { from: string; to: string }[];
  /** The units of samplers and images, and the bindings of blocks, to set after linking. */
  bindings: { name: string; value: number }[];
  /** The locations that the source gives to uniforms. */
  locations: { name: string; value: number }[];
  /** The values of uniforms to set after linking. One that is not finite is `null`. */
  initial_values: { name: string; type_name: string; values: (number | null)[] }[];
  /** The `uint` uniforms that stand for subroutine uniforms. */
  subroutine_uniforms: { name: string; stage: Stage; source_name: string }[];
  /** The names to give to `transformFeedbackVaryings`. */
  feedback_varyings: string[];
  /** The 1D and rectangle samplers and images that became 2D ones. */
  two_dimensional: string[];
}

export interface GlslTranslation extends Success {
  /** In pipeline order. Varyings are the linker's own, so use all of them together. */
  stages: { stage: Stage; source: string }[];
  map: GlslMap;
}

/** A descriptor, or an array of them. */
export interface SpirvBinding {
  name: string;
  kind: string;
  set: number;
  binding: number;
  index: number;
  count: number;
  size: number | null;
  texture: { dim: string; arrayed: boolean; shadow: boolean; texel: string } | null;
}

/** An input or output of a module. */
export interface SpirvLocation {
  name: string;
  /** OpenGL's location, or a built-in and which of its `vec4`s. */
  slot: { Generic: number } | { Patch: number } | { Builtin: [string, number] };
  index: number;
  location: number;
  scalar: string;
}

/** Where a module's resources went. */
export interface SpirvMap {
  bindings: SpirvBinding[];
  uniforms: { name: string; type_name: string; offset: number }[];
  state: StateValue[];
  inputs: SpirvLocation[];
  outputs: SpirvLocation[];
}

export interface SpirvTranslation extends Success {
  /** In pipeline order. Each entry point is `main`. */
  stages: { stage: Stage; words: Uint32Array; map: SpirvMap }[];
}

/** Each method takes the shaders of one program. Wrong arguments throw a `TypeError`; wrong shaders do not throw. */
export interface Glslink {
  /** Tells whether the program links, and why not. */
  check(shaders: readonly Shader[], options?: Options): Success | Failure;
  /** Also lists its resources, and its use of each limit. */
  reflect(shaders: readonly Shader[], options?: Options): Reflection | Failure;
  /** Writes the linked program in another version of GLSL or GLSL ES. */
  toGlsl(shaders: readonly Shader[], options: GlslOptions): GlslTranslation | Failure;
  /** Writes the linked program as SPIR-V for Vulkan. */
  toSpirv(shaders: readonly Shader[], options?: SpirvOptions): SpirvTranslation | Failure;
}

/** `glslink.wasm`: its address, its bytes, or the compiled module. */
export type WasmSource = string | URL | ArrayBuffer | Uint8Array | WebAssembly.Module;
