/* glslink's C interface. Generated from src/capi: `BLESS=1 cargo test --test c` updates it.
 *
 * A context may be used by one thread at a time; different contexts are independent. Strings are terminated UTF-8.
 * Any pointer may be NULL. A function that fails returns false, and sets its context's glGetError. */

#ifndef GLSLINK_H
#define GLSLINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// GL_CLAMP_VERTEX_COLOR
#define GLSLINK_KEY_CLAMP_VERTEX_COLOR 1

// GL_CLAMP_FRAGMENT_COLOR
#define GLSLINK_KEY_CLAMP_FRAGMENT_COLOR (1 << 1)

// GL_VERTEX_PROGRAM_TWO_SIDE
#define GLSLINK_KEY_TWO_SIDED_COLOR (1 << 2)

// glShadeModel(GL_FLAT)
#define GLSLINK_KEY_FLAT_SHADING (1 << 3)

// The shader computes the distances to the planes in `clip_planes`.
#define GLSLINK_KEY_CLIP_PLANES (1 << 4)

// The shader writes glPointSize's value.
#define GLSLINK_KEY_STATE_POINT_SIZE (1 << 5)

// The shader writes its own point size, or else glPointSize's.
#define GLSLINK_KEY_PROGRAM_POINT_SIZE (1 << 6)

// The framebuffer may hold its top row first.
#define GLSLINK_KEY_FLIP (1 << 7)

// GL_SAMPLE_SHADING
#define GLSLINK_KEY_SAMPLE_SHADING (1 << 8)

// The fragment shader serves glDrawPixels.
#define GLSLINK_KEY_DRAW_PIXELS (1 << 9)

// It applies the pixel scale and bias.
#define GLSLINK_KEY_PIXEL_SCALE_AND_BIAS (1 << 10)

// It applies the pixel maps.
#define GLSLINK_KEY_PIXEL_MAPS (1 << 11)

// The stages that a draw needs and the programs lack are generated.
#define GLSLINK_KEY_GENERATE_STAGES (1 << 12)

// Multisampling is off: the shader drops gl_SampleMask, and interpolates at the centre for any sample.
#define GLSLINK_KEY_SINGLE_SAMPLED (1 << 13)

// The triangles are the halves of quads, and gl_PrimitiveID counts the quads.
#define GLSLINK_KEY_TRIANGULATED_QUADS (1 << 14)

// The triangles are the parts of one polygon, so gl_PrimitiveID is 0. With the bit above it is GL_INVALID_VALUE.
#define GLSLINK_KEY_TRIANGULATED_POLYGON (1 << 15)

// A context, with what only C needs of it.
typedef struct glslink_context glslink_context;

// A program's default uniform block, and what has changed since it was last fetched.
typedef struct glslink_storage {
  // The block, laid out as std140. It stays valid until the program is linked again or deleted.
  const uint8_t *bytes;
  // Its size.
  size_t size;
  // The first byte that changed.
  size_t dirty_start;
  // One past the last; equal to `dirty_start` if none did.
  size_t dirty_end;
  // Whether a sampler's or image's unit, or a block's binding, changed.
  bool bindings_changed;
} glslink_storage;

// The state of the textures that one stage's first 32 samplers read, with a bit for each sampler.
typedef struct glslink_texture_key {
  // For s, t and r, those that wrap by GL_CLAMP.
  uint32_t clamp[3];
  // Those that hold YUV.
  uint32_t yuv;
  // Those whose GL_DEPTH_TEXTURE_MODE is GL_INTENSITY. The default is GL_LUMINANCE.
  uint32_t depth_intensity;
  // Those for which it is GL_ALPHA.
  uint32_t depth_alpha;
  // Those for which it is GL_RED.
  uint32_t depth_red;
} glslink_texture_key;

// The OpenGL state that picks a variant. Zero it, and set `size` and what you need.
typedef struct glslink_key {
  // sizeof(glslink_key), so that a later release can add fields at the end.
  uint32_t size;
  // Any of the GLSLINK_KEY_ bits.
  uint32_t flags;
  // The alpha test's function, such as GL_GREATER; 0 for no test.
  uint32_t alpha_test;
  // With GLSLINK_KEY_CLIP_PLANES, a bit for each enabled plane.
  uint32_t clip_planes;
  // How many draw buffers gl_FragColor reaches, if more than one.
  uint32_t draw_buffers;
  // GL_PATCH_VERTICES, for a generated control stage.
  uint32_t patch_vertices;
  // For the vertex, control, evaluation, geometry, fragment and compute stages.
  struct glslink_texture_key textures[6];
} glslink_key;

// One stage of a variant. It stays valid until one of the programs that were in use is linked again or deleted.
typedef struct glslink_module {
  // The SPIR-V; NULL if the variant has no such stage.
  const uint32_t *words;
  // The number of words.
  size_t word_count;
  // Where each resource went, and the state values that the stage needs, as JSON.
  const char *binding_map;
} glslink_module;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a context for a built-in target, such as "core". Returns NULL for an unknown one.
struct glslink_context *glslink_context_create(const char *target);

// Destroys a context and all its objects. It must not be current on another thread.
void glslink_context_destroy(struct glslink_context *context);

// Makes a context the one that this thread's OpenGL calls go to; NULL for none.
void glslink_make_current(struct glslink_context *context);

// Returns an OpenGL entry point, such as "glLinkProgram", or NULL. The address suits every context and thread.
void *glslink_get_proc_address(const char *name);

// Sets a limit, such as "GL_MAX_VERTEX_ATTRIBS", for what is compiled and linked from now on.
bool glslink_set_limit(struct glslink_context *context, const char *name, int32_t value);

// Says whether shaders may enable an extension, such as "GL_ARB_gpu_shader5".
bool glslink_set_extension(struct glslink_context *context, const char *name, bool supported);

// Keeps about `capacity` bytes of compiled and linked results in a folder, which other processes may share.
bool glslink_set_cache(struct glslink_context *context, const char *folder, uint64_t capacity);

// Fetches a program's uniform storage, and marks it clean.
bool glslink_fetch_storage(struct glslink_context *context, uint32_t program, struct glslink_storage *storage);

// Returns the program that a draw would run for a stage, such as GL_VERTEX_SHADER, or 0.
uint32_t glslink_stage_program(struct glslink_context *context, uint32_t shader_type);

// Returns the unit or binding point that a stage in use reads one of its descriptors from, or -1. `kind` is
// GL_TEXTURE, GL_IMAGE_BINDING_NAME, GL_UNIFORM_BLOCK, GL_SHADER_STORAGE_BLOCK or GL_ATOMIC_COUNTER_BUFFER, and
// `index` is the binding map's `index` plus the array element.
int32_t glslink_stage_binding(struct glslink_context *context, uint32_t shader_type, uint32_t kind, uint32_t index);

// Fetches one stage, such as GL_VERTEX_SHADER, of the variant of the programs in use. A variant is built once and
// kept. A NULL key is the one that changes nothing.
bool glslink_fetch_module(struct glslink_context *context,
                          const struct glslink_key *key,
                          uint32_t shader_type,
                          struct glslink_module *module);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GLSLINK_H */
