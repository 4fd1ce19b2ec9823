/* glslink's C interface. Generated from src/capi: `BLESS=1 cargo test --test c` updates it.
 *
 * A context may be used by one thread at a time. Different contexts may be used at once, even in one share group.
 * Strings are terminated UTF-8. Any pointer may be NULL. A structure that starts with `size` has that many bytes.
 * A function that fails returns false or NULL, and sets its context's glGetError. */

#ifndef GLSLINK_H
#define GLSLINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A uniform buffer with the program's default block. This is GL_UNIFORM.
#define GLSLINK_BINDING_UNIFORMS 37601

// A uniform buffer with the map's `state`.
#define GLSLINK_BINDING_STATE 1

// A uniform buffer. This and the next four are kinds that glslink_stage_binding takes.
#define GLSLINK_BINDING_UNIFORM_BLOCK 37602

// A storage buffer.
#define GLSLINK_BINDING_STORAGE_BLOCK 37606

// A storage buffer with atomic counters.
#define GLSLINK_BINDING_COUNTER_BUFFER 37568

// A combined image and sampler, or for a buffer texture a uniform texel buffer.
#define GLSLINK_BINDING_SAMPLER 5890

// A storage image, or for a buffer texture a storage texel buffer.
#define GLSLINK_BINDING_IMAGE 36666

// An input attachment: the draw buffer that the shader reads back. This is GL_FRAMEBUFFER.
#define GLSLINK_BINDING_FRAMEBUFFER 36160

// A read-only storage buffer with a default block that passes the options' max_uniform_buffer_range.
#define GLSLINK_BINDING_STORAGE_UNIFORMS 2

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

// The draw has no indices, so gl_BaseVertex is 0 although the device gives the first vertex.
#define GLSLINK_KEY_WITHOUT_INDICES (1 << 16)

// glClipControl with GL_ZERO_TO_ONE: the shader's depth already runs from 0 to w, and is not converted.
#define GLSLINK_KEY_DEPTH_ZERO_TO_ONE (1 << 17)

// The pipeline uses VK_EXT_depth_clip_control, so that positions stay as the shader wrote them.
#define GLSLINK_SPIRV_DEPTH_CLIP_CONTROL 1

// The rasterizer gives a pixel's corner as gl_FragCoord, and not its centre.
#define GLSLINK_SPIRV_INTEGER_PIXEL_CENTERS (1 << 1)

// Texel offsets are added to the coordinate.
#define GLSLINK_SPIRV_LOWER_OFFSETS (1 << 2)

// Gradients become a level, except on cube maps.
#define GLSLINK_SPIRV_LOWER_GRADIENTS (1 << 3)

// A resource has one binding, and a block one declaration without gaps, in every stage and variant of a program.
#define GLSLINK_SPIRV_PORTABLE_LAYOUT (1 << 4)

// The device has shaderSignedZeroInfNanPreserveFloat32, which a stage with `precise` arithmetic then asks for.
#define GLSLINK_SPIRV_PRESERVE_FLOAT32 (1 << 5)

// The same for shaderSignedZeroInfNanPreserveFloat64.
#define GLSLINK_SPIRV_PRESERVE_FLOAT64 (1 << 6)

// The device cannot index an array of samplers, so that the choice becomes branches.
#define GLSLINK_NO_INDEXING_SAMPLERS (1 << 1)

// The same for images.
#define GLSLINK_NO_INDEXING_IMAGES (1 << 2)

// The same for uniform and storage blocks.
#define GLSLINK_NO_INDEXING_BUFFERS (1 << 3)

// No input or output is indexed dynamically, and none is an aggregate.
#define GLSLINK_FORM_DIRECT_IO 1

// Each load of an input and each store of an output has one lane.
#define GLSLINK_FORM_SCALAR_IO (1 << 1)

// Phis have one lane, where their sources allow.
#define GLSLINK_FORM_SCALAR_PHIS (1 << 2)

// No local is indexed dynamically.
#define GLSLINK_FORM_DIRECT_LOCALS (1 << 3)

// Each access chain stands in the block of its use.
#define GLSLINK_FORM_LOCAL_DEREFS (1 << 4)

// Variables of the function stand for phis.
#define GLSLINK_FORM_REGISTERS (1 << 5)

// gl_ModelViewMatrix
#define GLSLINK_STATE_MODEL_VIEW 0

// gl_ModelViewMatrixInverse
#define GLSLINK_STATE_MODEL_VIEW_INVERSE 1

// gl_ModelViewMatrixTranspose
#define GLSLINK_STATE_MODEL_VIEW_TRANSPOSE 2

// gl_ModelViewMatrixInverseTranspose
#define GLSLINK_STATE_MODEL_VIEW_INVERSE_TRANSPOSE 3

// gl_ProjectionMatrix
#define GLSLINK_STATE_PROJECTION 4

// gl_ProjectionMatrixInverse
#define GLSLINK_STATE_PROJECTION_INVERSE 5

// gl_ProjectionMatrixTranspose
#define GLSLINK_STATE_PROJECTION_TRANSPOSE 6

// gl_ProjectionMatrixInverseTranspose
#define GLSLINK_STATE_PROJECTION_INVERSE_TRANSPOSE 7

// gl_ModelViewProjectionMatrix
#define GLSLINK_STATE_MODEL_VIEW_PROJECTION 8

// gl_ModelViewProjectionMatrixInverse
#define GLSLINK_STATE_MODEL_VIEW_PROJECTION_INVERSE 9

// gl_ModelViewProjectionMatrixTranspose
#define GLSLINK_STATE_MODEL_VIEW_PROJECTION_TRANSPOSE 10

// gl_ModelViewProjectionMatrixInverseTranspose
#define GLSLINK_STATE_MODEL_VIEW_PROJECTION_INVERSE_TRANSPOSE 11

// gl_TextureMatrix
#define GLSLINK_STATE_TEXTURE_MATRIX 12

// gl_TextureMatrixInverse
#define GLSLINK_STATE_TEXTURE_MATRIX_INVERSE 13

// gl_TextureMatrixTranspose
#define GLSLINK_STATE_TEXTURE_MATRIX_TRANSPOSE 14

// gl_TextureMatrixInverseTranspose
#define GLSLINK_STATE_TEXTURE_MATRIX_INVERSE_TRANSPOSE 15

// gl_NormalMatrix
#define GLSLINK_STATE_NORMAL_MATRIX 16

// gl_NormalScale
#define GLSLINK_STATE_NORMAL_SCALE 17

// gl_DepthRange: near, far, diff
#define GLSLINK_STATE_DEPTH_RANGE 18

// gl_NumSamples
#define GLSLINK_STATE_NUM_SAMPLES 19

// gl_ClipPlane
#define GLSLINK_STATE_CLIP_PLANE 20

// gl_Point: size, sizeMin, sizeMax, fadeThresholdSize
#define GLSLINK_STATE_POINT_SIZE 21

// gl_Point: distanceConstantAttenuation, distanceLinearAttenuation, distanceQuadraticAttenuation
#define GLSLINK_STATE_POINT_ATTENUATION 22

// gl_FrontMaterial.emission
#define GLSLINK_STATE_FRONT_EMISSION 23

// gl_FrontMaterial.ambient
#define GLSLINK_STATE_FRONT_AMBIENT 24

// gl_FrontMaterial.diffuse
#define GLSLINK_STATE_FRONT_DIFFUSE 25

// gl_FrontMaterial.specular
#define GLSLINK_STATE_FRONT_SPECULAR 26

// gl_FrontMaterial.shininess
#define GLSLINK_STATE_FRONT_SHININESS 27

// gl_BackMaterial.emission
#define GLSLINK_STATE_BACK_EMISSION 28

// gl_BackMaterial.ambient
#define GLSLINK_STATE_BACK_AMBIENT 29

// gl_BackMaterial.diffuse
#define GLSLINK_STATE_BACK_DIFFUSE 30

// gl_BackMaterial.specular
#define GLSLINK_STATE_BACK_SPECULAR 31

// gl_BackMaterial.shininess
#define GLSLINK_STATE_BACK_SHININESS 32

// gl_LightSource.ambient
#define GLSLINK_STATE_LIGHT_AMBIENT 33

// gl_LightSource.diffuse
#define GLSLINK_STATE_LIGHT_DIFFUSE 34

// gl_LightSource.specular
#define GLSLINK_STATE_LIGHT_SPECULAR 35

// gl_LightSource.position
#define GLSLINK_STATE_LIGHT_POSITION 36

// gl_LightSource.halfVector
#define GLSLINK_STATE_LIGHT_HALF_VECTOR 37

// gl_LightSource: spotDirection, spotCosCutoff
#define GLSLINK_STATE_LIGHT_SPOT 38

// gl_LightSource.spotCutoff
#define GLSLINK_STATE_LIGHT_SPOT_CUTOFF 39

// gl_LightSource: constantAttenuation, linearAttenuation, quadraticAttenuation, spotExponent
#define GLSLINK_STATE_LIGHT_ATTENUATION 40

// gl_LightModel.ambient
#define GLSLINK_STATE_LIGHT_MODEL_AMBIENT 41

// gl_FrontLightModelProduct.sceneColor
#define GLSLINK_STATE_FRONT_SCENE_COLOR 42

// gl_BackLightModelProduct.sceneColor
#define GLSLINK_STATE_BACK_SCENE_COLOR 43

// gl_FrontLightProduct.ambient
#define GLSLINK_STATE_FRONT_AMBIENT_PRODUCT 44

// gl_FrontLightProduct.diffuse
#define GLSLINK_STATE_FRONT_DIFFUSE_PRODUCT 45

// gl_FrontLightProduct.specular
#define GLSLINK_STATE_FRONT_SPECULAR_PRODUCT 46

// gl_BackLightProduct.ambient
#define GLSLINK_STATE_BACK_AMBIENT_PRODUCT 47

// gl_BackLightProduct.diffuse
#define GLSLINK_STATE_BACK_DIFFUSE_PRODUCT 48

// gl_BackLightProduct.specular
#define GLSLINK_STATE_BACK_SPECULAR_PRODUCT 49

// gl_TextureEnvColor
#define GLSLINK_STATE_TEXTURE_ENV_COLOR 50

// gl_EyePlaneS
#define GLSLINK_STATE_EYE_PLANE_S 51

// gl_EyePlaneT
#define GLSLINK_STATE_EYE_PLANE_T 52

// gl_EyePlaneR
#define GLSLINK_STATE_EYE_PLANE_R 53

// gl_EyePlaneQ
#define GLSLINK_STATE_EYE_PLANE_Q 54

// gl_ObjectPlaneS
#define GLSLINK_STATE_OBJECT_PLANE_S 55

// gl_ObjectPlaneT
#define GLSLINK_STATE_OBJECT_PLANE_T 56

// gl_ObjectPlaneR
#define GLSLINK_STATE_OBJECT_PLANE_R 57

// gl_ObjectPlaneQ
#define GLSLINK_STATE_OBJECT_PLANE_Q 58

// gl_Fog.color
#define GLSLINK_STATE_FOG_COLOR 59

// gl_Fog: density, start, end, scale
#define GLSLINK_STATE_FOG 60

// The alpha test's reference value.
#define GLSLINK_STATE_ALPHA_REFERENCE 61

// The scale and offset from a row to y: for a lower-left origin, then for an upper-left one.
#define GLSLINK_STATE_WINDOW_TRANSFORM 62

// What glDrawPixels multiplies colours by.
#define GLSLINK_STATE_PIXEL_SCALE 63

// What glDrawPixels then adds.
#define GLSLINK_STATE_PIXEL_BIAS 64

// The raster position's first texture coordinate.
#define GLSLINK_STATE_RASTER_TEX_COORD 65

// GL_PATCH_DEFAULT_OUTER_LEVEL
#define GLSLINK_STATE_DEFAULT_OUTER_LEVELS 66

// GL_PATCH_DEFAULT_INNER_LEVEL
#define GLSLINK_STATE_DEFAULT_INNER_LEVELS 67

// The draw's first instance, as an integer, where the module cannot ask the device.
#define GLSLINK_STATE_BASE_INSTANCE 68

// Desktop OpenGL's compatibility profile, and every version before 3.1.
#define GLSLINK_API_COMPATIBILITY 1

// Desktop OpenGL's core profile.
#define GLSLINK_API_CORE 2

// OpenGL ES.
#define GLSLINK_API_ES 3

// An #extension after code is only a warning.
#define GLSLINK_WORKAROUND_LATE_EXTENSION 1

// A macro that is defined again is only a warning, and the later definition holds.
#define GLSLINK_WORKAROUND_MACRO_REDEFINITION (1 << 1)

// Variables without an initialiser start at zero.
#define GLSLINK_WORKAROUND_ZERO_VARIABLES (1 << 2)

// Names are short, and blanks are left out.
#define GLSLINK_GLSL_MINIFY 1

// What is linked from now on keeps the names of its locals. That costs time, and bypasses the disk cache of links.
#define GLSLINK_GLSL_KEEP_NAMES (1 << 1)

// The shaders, programs and named strings that some contexts share. Any thread may use it at any time.
typedef struct glslink_share_group glslink_share_group;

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

// One vec4 of state. All hold floats, except that GLSLINK_STATE_NUM_SAMPLES and GLSLINK_STATE_BASE_INSTANCE are integers.
typedef struct glslink_state_entry {
  // One of the GLSLINK_STATE_ numbers.
  uint32_t state;
  // Which light, plane or texture unit.
  uint32_t element;
  // Which column of a matrix.
  uint32_t column;
} glslink_state_entry;

// One stage as GLSL.
typedef struct glslink_glsl_shader {
  // The stage, such as GL_VERTEX_SHADER.
  uint32_t shader_type;
  // The source, from its #version on.
  const char *text;
  // The extensions that the text requires.
  const char *const *extensions;
  // How many there are.
  size_t extension_count;
} glslink_glsl_shader;

// A uniform whose values glslink holds, for the driver to pass on.
typedef struct glslink_glsl_uniform {
  // The name in the translation, as glGetUniformLocation takes it.
  const char *name;
  // glslink's location of its first element. The others follow.
  int32_t location;
  // The number of elements.
  uint32_t elements;
  // The type of its components, such as GL_FLOAT; GL_INT for a sampler or an image.
  uint32_t scalar_type;
  // 1, except in a matrix.
  uint32_t columns;
  // The components of a vector, or of a matrix's column.
  uint32_t rows;
  // Where it starts in the bytes of glslink_storage; -1 for a sampler or an image, which takes no room there.
  int32_t offset;
  // The bytes between its elements there; 0 if it is not an array.
  uint32_t array_stride;
  // The bytes between a matrix's columns there; 0 if it is not a matrix.
  uint32_t matrix_stride;
} glslink_glsl_uniform;

// A uniform that holds OpenGL's state.
typedef struct glslink_state_uniform {
  // The name, as glGetUniformLocation takes it.
  const char *name;
  // The type as GLSL writes it, without an array's length.
  const char *type_name;
  // The state of each column of each element, for glslink_read_state.
  const struct glslink_state_entry *values;
  // How many there are.
  size_t value_count;
  // The first of each value's four components that the uniform takes.
  uint32_t component;
} glslink_state_uniform;

// Something that has another name in the translation.
typedef struct glslink_renamed {
  // The name in the resource list.
  const char *from;
  // The name in the translation.
  const char *to;
} glslink_renamed;

// A binding or location that the version cannot state.
typedef struct glslink_setting {
  // The uniform or block.
  const char *name;
  // The number of its first element. The others follow.
  uint32_t value;
} glslink_setting;

// A uniform's initialiser, where the version has none.
typedef struct glslink_initial_value {
  // The name, as glGetUniformLocation takes it.
  const char *name;
  // The type as GLSL writes it, without an array's length.
  const char *type_name;
  // Each scalar of each element, column by column. A boolean is 0 or 1.
  const double *values;
  // How many there are.
  size_t value_count;
} glslink_initial_value;

// A uniform that holds the index of a subroutine.
typedef struct glslink_subroutine_uniform {
  // The name.
  const char *name;
  // The stage, such as GL_VERTEX_SHADER.
  uint32_t shader_type;
  // The name in the source.
  const char *source_name;
} glslink_subroutine_uniform;

// A whole program as GLSL, and what the driver must supply because the version lacks it. It stays valid until the
// program is linked again or deleted.
typedef struct glslink_translation {
  // A number that no other translation has had, under which to keep what the device made of this one.
  uint64_t id;
  // The stages, in pipeline order.
  const struct glslink_glsl_shader *shaders;
  // How many there are.
  size_t shader_count;
  // The uniforms that have a location.
  const struct glslink_glsl_uniform *uniforms;
  // How many there are.
  size_t uniform_count;
  // The uniforms to fill with OpenGL's state before a draw.
  const struct glslink_state_uniform *state;
  // How many there are.
  size_t state_count;
  // The attributes that stand for built-in ones, such as "gl_Vertex".
  const struct glslink_renamed *attributes;
  // How many there are.
  size_t attribute_count;
  // The resources whose names the version reserves.
  const struct glslink_renamed *renamed;
  // How many there are.
  size_t renamed_count;
  // The units of samplers and images, and the bindings of blocks, to set after linking.
  const struct glslink_setting *bindings;
  // How many there are.
  size_t binding_count;
  // The locations that the source gives to uniforms, and the text cannot.
  const struct glslink_setting *locations;
  // How many there are.
  size_t location_count;
  // The values of uniforms to set after linking. A driver that uploads from glslink needs none of them.
  const struct glslink_initial_value *initial_values;
  // How many there are.
  size_t initial_value_count;
  // The uint uniforms that stand for subroutine uniforms.
  const struct glslink_subroutine_uniform *subroutine_uniforms;
  // How many there are.
  size_t subroutine_uniform_count;
  // The names to give to glTransformFeedbackVaryings, in the program's own mode.
  const char *const *feedback_varyings;
  // How many there are.
  size_t feedback_varying_count;
  // The 1D and rectangle samplers and images that became 2D ones. A 1D texture must have one row.
  const char *const *two_dimensional;
  // How many there are.
  size_t two_dimensional_count;
} glslink_translation;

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
  // An advanced equation, such as GL_MULTIPLY, that the fragment shader blends by itself; 0 for none.
  uint32_t blend_equation;
} glslink_key;

// What the SPIR-V is for. Zero it, and set `size` and what you need.
typedef struct glslink_spirv_options {
  // sizeof(glslink_spirv_options), so that a later release can add fields at the end.
  uint32_t size;
  // Any of the GLSLINK_SPIRV_ bits.
  uint32_t flags;
  // Any of the GLSLINK_NO_INDEXING_ bits.
  uint32_t no_indexing;
  // Any of the GLSLINK_FORM_ bits.
  uint32_t form;
  // The number of locations between stages, or 0 for enough. Patches that do not fit start again at 0.
  uint32_t locations;
  // The device's apiVersion, such as VK_API_VERSION_1_0, or 0 for Vulkan 1.2.
  uint32_t vulkan_version;
  // The device's maxUniformBufferRange, or 0 for no limit. A default block that is larger goes into a storage buffer.
  uint32_t max_uniform_buffer_range;
} glslink_spirv_options;

// One stage of a variant. It stays valid until one of the programs that were in use is linked again or deleted.
typedef struct glslink_module {
  // The SPIR-V; NULL if the variant has no such stage.
  const uint32_t *words;
  // The number of words.
  size_t word_count;
  // Where each resource went, and the state values that the stage needs, as JSON.
  const char *binding_map;
} glslink_module;

// A descriptor, or an array of them.
typedef struct glslink_binding {
  // The name of the block or uniform.
  const char *name;
  // One of the GLSLINK_BINDING_ kinds.
  uint32_t kind;
  // The descriptor set.
  uint32_t set;
  // The binding number.
  uint32_t binding;
  // The first descriptor's index for glslink_stage_binding.
  uint32_t index;
  // The number of descriptors.
  uint32_t count;
  // The bytes that a uniform buffer must have; 0 for anything else.
  uint32_t size;
  // The target of a sampler's or image's texture, such as GL_TEXTURE_2D_ARRAY; GL_NONE for anything else.
  uint32_t texture_target;
  // The type of its texels: GL_FLOAT, GL_INT or GL_UNSIGNED_INT; GL_NONE for anything else.
  uint32_t texel_type;
  // Whether a sampler compares depths.
  bool shadow;
} glslink_binding;

// A uniform of the default block.
typedef struct glslink_uniform {
  // The name.
  const char *name;
  // The type as GLSL writes it.
  const char *type_name;
  // The offset in bytes.
  uint32_t offset;
} glslink_uniform;

// An input or output location.
typedef struct glslink_location {
  // The name of the first variable in it.
  const char *name;
  // The built-in that it holds, such as "gl_Color"; NULL for any other variable.
  const char *builtin;
  // OpenGL's location, or which of a built-in's vec4s it is.
  uint32_t slot;
  // 1 for the second source of blending, and for the upper half of a 64-bit attribute; a geometry output's stream.
  uint32_t index;
  // The location in the module.
  uint32_t location;
  // The type of its first component, such as GL_FLOAT. A 64-bit one travels as two unsigned integers.
  uint32_t scalar_type;
  // Whether it is per patch.
  bool patch;
} glslink_location;

// Where a module's resources went. It stays valid as long as the module.
typedef struct glslink_binding_map {
  // A number that no other module has had, under which to keep what the device made of this one.
  uint64_t id;
  // The descriptors that it uses.
  const struct glslink_binding *bindings;
  // How many there are.
  size_t binding_count;
  // The stage's uniforms in the GLSLINK_BINDING_UNIFORMS buffer.
  const struct glslink_uniform *uniforms;
  // How many there are.
  size_t uniform_count;
  // The contents of the GLSLINK_BINDING_STATE buffer, for glslink_read_state.
  const struct glslink_state_entry *state;
  // How many there are.
  size_t state_count;
  // The inputs that have locations.
  const struct glslink_location *inputs;
  // How many there are.
  size_t input_count;
  // The outputs that have locations.
  const struct glslink_location *outputs;
  // How many there are.
  size_t output_count;
} glslink_binding_map;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a share group without contexts.
struct glslink_share_group *glslink_share_group_create(void);

// Gives up the pointer to a share group. Its objects last until its last context is destroyed.
void glslink_share_group_destroy(struct glslink_share_group *group);

// Makes a context for a built-in target, such as "core". Returns NULL for an unknown one.
struct glslink_context *glslink_context_create(const char *target);

// The same in a share group. With NULL for that, the context shares nothing.
struct glslink_context *glslink_context_create_shared(const char *target, const struct glslink_share_group *group);

// Makes a context for a device with one version of a GLSLINK_API_, in a share group or with NULL in none. It lets pass
// what real drivers do, and starts with generous limits and no extension. Returns NULL if there is no such version.
struct glslink_context *glslink_context_create_for_device(uint32_t api,
                                                          uint32_t major,
                                                          uint32_t minor,
                                                          const struct glslink_share_group *group);

// Destroys a context, and with the last one of a share group all the objects. It must not be current on another thread.
void glslink_context_destroy(struct glslink_context *context);

// Makes a context the one that this thread's OpenGL calls go to; NULL for none.
void glslink_make_current(struct glslink_context *context);

// Returns an OpenGL entry point, such as "glLinkProgram", or NULL. The address suits every context and thread.
void *glslink_get_proc_address(const char *name);

// Offers the uniform values and block bindings that were set in a context to the others of its share group. Call it at
// glFlush, glFinish and glFenceSync, and when the context stops being current.
bool glslink_flush(struct glslink_context *context);

// Sets a limit, such as "GL_MAX_VERTEX_ATTRIBS", for what is compiled and linked from now on.
bool glslink_set_limit(struct glslink_context *context, const char *name, int32_t value);

// Says whether shaders may enable an extension, such as "GL_ARB_gpu_shader5".
bool glslink_set_extension(struct glslink_context *context, const char *name, bool supported);

// Keeps about `capacity` bytes of compiled and linked results in a folder, which other processes may share.
bool glslink_set_cache(struct glslink_context *context, const char *folder, uint64_t capacity);

// Turns on these GLSLINK_WORKAROUND_ bits, and the others off, for what is compiled and linked from now on.
bool glslink_set_workarounds(struct glslink_context *context, uint32_t bits);

// Compiles every shader of one language as one version, such as "130" or "300 es", whatever it states. NULL ends that.
bool glslink_force_version(struct glslink_context *context, const char *version);

// Says whether linking optimises, as it does at first. Without that more resources stay active.
bool glslink_set_optimize(struct glslink_context *context, bool optimize);

// Says whether the programs in use can draw primitives of a mode, such as GL_TRIANGLES. If not, the error is
// GL_INVALID_OPERATION, and glslink_last_message says why.
bool glslink_check_draw(struct glslink_context *context, uint32_t mode);

// The same for glDispatchCompute.
bool glslink_check_dispatch(struct glslink_context *context);

// Says whether the fragment shader in use declares an advanced blend equation, such as GL_MULTIPLY. If not, a draw with
// that equation must fail. It sets no error.
bool glslink_supports_blend_equation(struct glslink_context *context, uint32_t equation);

// The `num_views` of the vertex shader in use, or 1 if it states none. A draw must fail unless the framebuffer has as
// many views. It sets no error.
uint32_t glslink_view_count(struct glslink_context *context);

// Says whether the compute shader in use has `local_size_variable`. If so, only glDispatchComputeGroupSizeARB may run
// it, and if not, that call must fail. It sets no error.
bool glslink_has_variable_group_size(struct glslink_context *context);

// Says whether the fragment shader in use has a `yuv` output. A draw must fail unless the draw buffer agrees. It sets
// no error.
bool glslink_writes_yuv(struct glslink_context *context);

// Says why a check of a draw, or a fetch of code, last set GL_INVALID_OPERATION. The text lasts until the next one does.
const char *glslink_last_message(struct glslink_context *context);

// Fetches a program's uniform storage, and marks it clean.
bool glslink_fetch_storage(struct glslink_context *context, uint32_t program, struct glslink_storage *storage);

// Returns the program that a draw would run for a stage, such as GL_VERTEX_SHADER, or 0.
uint32_t glslink_stage_program(struct glslink_context *context, uint32_t shader_type);

// Returns the unit or binding point that a stage in use reads one of its descriptors from, or -1. `kind` is
// GL_TEXTURE, GL_IMAGE_BINDING_NAME, GL_UNIFORM_BLOCK, GL_SHADER_STORAGE_BLOCK or GL_ATOMIC_COUNTER_BUFFER, and
// `index` is the binding map's `index` plus the array element.
int32_t glslink_stage_binding(struct glslink_context *context, uint32_t shader_type, uint32_t kind, uint32_t index);

// Reports glBindTransformFeedback. The objects are the driver's; glslink follows only what the rules on programs need.
bool glslink_bind_feedback(struct glslink_context *context, uint32_t name);

// Reports glBeginTransformFeedback. Until the end, glLinkProgram and glProgramBinary refuse the program in every context.
// Unless it is paused, glUseProgram, glBindProgramPipeline and glUseProgramStages fail in this one.
bool glslink_begin_feedback(struct glslink_context *context);

// Reports glPauseTransformFeedback.
bool glslink_pause_feedback(struct glslink_context *context);

// Reports glResumeTransformFeedback. It fails unless the program that began it is in use.
bool glslink_resume_feedback(struct glslink_context *context);

// Reports glEndTransformFeedback.
bool glslink_end_feedback(struct glslink_context *context);

// Sets a GLSLINK_STATE_ of one light, plane or texture unit, or with 0 one that has no elements. `columns` is 4 for a
// matrix and otherwise 1, and `values` has four floats for each. Positions, directions and planes are in eye
// coordinates. What is never set has OpenGL's first value, or is derived, as inverses, transposes and products are.
bool glslink_set_state(struct glslink_context *context,
                       uint32_t state,
                       uint32_t element,
                       uint32_t columns,
                       const float *values);

// Describes the draw framebuffer. It is `flipped` if it holds its top row first.
bool glslink_set_framebuffer(struct glslink_context *context, uint32_t height, uint32_t samples, bool flipped);

// Sets the draw's first instance, for a module that lists GLSLINK_STATE_BASE_INSTANCE.
bool glslink_set_base_instance(struct glslink_context *context, uint32_t first);

// Writes four floats for each of `count` entries, such as those of a binding map: the contents of a state buffer.
bool glslink_read_state(struct glslink_context *context,
                        const struct glslink_state_entry *entries,
                        size_t count,
                        float *values);

// Says which GLSL to write: "330" to "460", the same with " compatibility", "300 es", "310 es" or "320 es". `flags` has
// any of the GLSLINK_GLSL_ bits. All translations that were fetched before become invalid.
bool glslink_set_glsl_options(struct glslink_context *context, const char *version, uint32_t flags);

// Returns a program as GLSL with the state of a key built in, or NULL. It need not be in use. A translation is made once
// and kept. A NULL key is the one that changes nothing.
const struct glslink_translation *glslink_fetch_glsl(struct glslink_context *context,
                                                     const struct glslink_key *key,
                                                     uint32_t program);

// Says what the SPIR-V is for; NULL is the default. All modules that were fetched before become invalid.
bool glslink_set_spirv_options(struct glslink_context *context, const struct glslink_spirv_options *options);

// Fetches one stage, such as GL_VERTEX_SHADER, of the variant of the programs in use. A variant is built once and
// kept. A NULL key is the one that changes nothing.
bool glslink_fetch_module(struct glslink_context *context,
                          const struct glslink_key *key,
                          uint32_t shader_type,
                          struct glslink_module *module);

// Returns the binding map of that module as structures. Returns NULL without an error if the variant has no such stage.
const struct glslink_binding_map *glslink_fetch_binding_map(struct glslink_context *context,
                                                            const struct glslink_key *key,
                                                            uint32_t shader_type);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GLSLINK_H */
