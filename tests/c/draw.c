/* What a driver asks at a draw: validity, binding maps, fixed-function state, options and transform feedback. */
#include "support.h"

enum { TEXTURE_CUBE_MAP = 0x8513, FLOAT = 0x1406, INTERLEAVED = 0x8C8C, MULTIPLY = 0x9294, SCREEN, PATCHES = 0xE };

static const char *const POSITION = "#version 430\nin vec4 at; void main() { gl_Position = at; }";
static const char *const WHITE = "#version 430\nout vec4 o; void main() { o = vec4(1); }";
static glslink_context *context;

static glslink_module fetch(int stage, uint32_t flags) {
    glslink_module module;
    assert(glslink_fetch_module(context, &(glslink_key){.size = sizeof(glslink_key), .flags = flags}, stage, &module));
    return module;
}

static void validity(void) {
    int program = use(POSITION, "#version 430\nuniform sampler2D a; uniform samplerCube b; out vec4 o;"
                                "void main() { o = texture(a, vec2(0)) + texture(b, vec3(1)); }");
    assert(!glslink_check_draw(context, TRIANGLES) && ERROR() == INVALID_OPERATION);
    assert(strstr(glslink_last_message(context), "both use texture unit 0"));
    GL(Uniform1i, GL(GetUniformLocation, program, "b"), 5);
    assert(glslink_check_draw(context, TRIANGLES));
    assert(!glslink_check_draw(context, PATCHES) && ERROR() == INVALID_OPERATION);
    assert(!glslink_check_draw(context, 0xF) && ERROR() == INVALID_ENUM);
    assert(!glslink_check_dispatch(context) && ERROR() == INVALID_OPERATION);

    const glslink_binding_map *map = glslink_fetch_binding_map(context, NULL, FRAGMENT);
    assert(map->binding_count == 2);
    const glslink_binding *b = &map->bindings[strcmp(map->bindings[0].name, "b") != 0];
    assert(b->kind == GLSLINK_BINDING_SAMPLER && b->texture_target == TEXTURE_CUBE_MAP && b->texel_type == FLOAT);
    assert(glslink_stage_binding(context, FRAGMENT, b->kind, b->index) == 5);
    assert(map->output_count == 1 && !strcmp(map->outputs[0].name, "o") && !map->outputs[0].builtin);
    assert(!glslink_fetch_binding_map(context, NULL, GEOMETRY) && ERROR() == 0);

    use(POSITION, "#version 430\n#extension GL_KHR_blend_equation_advanced : require\n"
                  "layout(blend_support_multiply) out; out vec4 o; void main() { o = vec4(1); }");
    assert(glslink_supports_blend_equation(context, MULTIPLY) && !glslink_supports_blend_equation(context, SCREEN));
}

static void fixed_state(void) {
    use("void main() { gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex; }", "void main() { gl_FragColor = vec4(1); }");
    float scale[16] = {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1}, values[4][4];
    assert(glslink_set_state(context, GLSLINK_STATE_MODEL_VIEW, 0, 4, scale));
    assert(glslink_set_state(context, GLSLINK_STATE_PROJECTION, 0, 4, scale));
    const glslink_binding_map *map = glslink_fetch_binding_map(context, NULL, VERTEX);
    assert(map->state_count == 4);
    assert(map->input_count == 1 && !strcmp(map->inputs[0].builtin, "gl_Vertex"));
    assert(glslink_read_state(context, map->state, 4, values[0]));
    for (int i = 0; i < 4; i++) {
        uint32_t column = map->state[i].column;
        assert(map->state[i].state == GLSLINK_STATE_MODEL_VIEW_PROJECTION && values[i][column] == (column < 3 ? 4 : 1));
    }
    assert(glslink_set_framebuffer(context, 480, 1, true));
    assert(glslink_read_state(context, &(glslink_state_entry){.state = GLSLINK_STATE_WINDOW_TRANSFORM}, 1, values[0]));
    assert(values[0][0] == -1 && values[0][1] == 480);
    assert(!glslink_set_state(context, 999, 0, 1, scale) && ERROR() == INVALID_ENUM);
    assert(!glslink_set_state(context, GLSLINK_STATE_FOG, 0, 5, scale) && ERROR() == INVALID_VALUE);
}

static void keys_and_options(void) {
    use("#version 460\nvoid main() { gl_Position = vec4(gl_BaseVertex, gl_VertexID, gl_InstanceID, 1); }",
        "#version 460\nuniform sampler2D maps[4]; uniform int i; out vec4 o; void main() { o = texture(maps[i], vec2(0)); }");
    size_t plain = fetch(VERTEX, 0).word_count, unconverted = fetch(VERTEX, GLSLINK_KEY_DEPTH_ZERO_TO_ONE).word_count;
    size_t indexed = fetch(FRAGMENT, 0).word_count;
    assert(unconverted < plain && fetch(VERTEX, GLSLINK_KEY_WITHOUT_INDICES).word_count < plain);

    /* A key from a release with fewer fields, and one from a release with more. */
    struct { glslink_key key; uint32_t later; } keys = {{.size = 8, .flags = GLSLINK_KEY_DEPTH_ZERO_TO_ONE, .alpha_test = 1}, 7};
    glslink_module module;
    assert(glslink_fetch_module(context, &keys.key, VERTEX, &module) && module.word_count == unconverted);
    keys.key.size = sizeof keys, keys.key.alpha_test = 0;
    assert(glslink_fetch_module(context, &keys.key, VERTEX, &module) && module.word_count == unconverted);

    glslink_spirv_options options = {.size = sizeof options, .flags = GLSLINK_SPIRV_DEPTH_CLIP_CONTROL,
                                     .no_indexing = GLSLINK_NO_INDEXING_SAMPLERS};
    assert(glslink_set_spirv_options(context, &options));
    assert(fetch(VERTEX, 0).word_count == unconverted && fetch(FRAGMENT, 0).word_count > indexed);
    options.vulkan_version = 2 << 22;
    assert(!glslink_set_spirv_options(context, &options) && ERROR() == INVALID_VALUE);
    assert(glslink_set_spirv_options(context, NULL) && fetch(VERTEX, 0).word_count == plain);
}

static void glsl(void) {
    int program = use("void main() { gl_Position = ftransform(); }",
                      "#version 120\nuniform mat3 smooth[2]; uniform float gain = 2.0;"
                      "void main() { float level = smooth[1][0].x * gain; gl_FragColor = vec4(level * level); }");
    assert(!glslink_fetch_glsl(context, NULL, program) && ERROR() == INVALID_OPERATION);
    assert(!glslink_set_glsl_options(context, "120", 0) && ERROR() == INVALID_VALUE);
    assert(glslink_set_glsl_options(context, "300 es", GLSLINK_GLSL_KEEP_NAMES));
    const glslink_translation *plain = glslink_fetch_glsl(context, NULL, program);
    assert(plain->shader_count == 2 && plain->shaders[1].shader_type == FRAGMENT);
    assert(strstr(plain->shaders[1].text, "#version 300 es") && !strstr(plain->shaders[1].text, "discard"));
    assert(plain->attribute_count == 1 && !strcmp(plain->attributes[0].from, "gl_Vertex"));
    assert(plain->state_count == 1 && plain->state[0].values[3].state == GLSLINK_STATE_MODEL_VIEW_PROJECTION);
    assert(plain->initial_value_count == 1 && plain->initial_values[0].values[0] == 2);
    const glslink_glsl_uniform *matrices = &plain->uniforms[0];
    assert(plain->renamed_count == 1 && !strcmp(matrices->name, plain->renamed[0].to));
    assert(matrices->elements == 2 && matrices->columns == 3 && matrices->array_stride == 48);

    const glslink_translation *tested = glslink_fetch_glsl(context, &(glslink_key){.size = 12, .alpha_test = 0x204}, program);
    assert(strstr(tested->shaders[1].text, "discard") && tested->id != plain->id);
    assert(glslink_fetch_glsl(context, NULL, program) == plain && !strstr(plain->shaders[1].text, "level"));
    GL(LinkProgram, program);
    assert(strstr(glslink_fetch_glsl(context, NULL, program)->shaders[1].text, "level"));

    program = use(POSITION, "#version 430\nout vec4 o;\nuniform double d; void main() { o = vec4(d); }");
    assert(!glslink_fetch_glsl(context, NULL, program) && ERROR() == INVALID_OPERATION);
    assert(strstr(glslink_last_message(context), "fragment:3:"));
    program = use(POSITION, "#version 430\n#extension GL_KHR_blend_equation_advanced : require\n"
                            "layout(blend_support_screen) out; out vec4 o; void main() { o = vec4(1); }");
    assert(strstr(glslink_fetch_glsl(context, NULL, program)->shaders[1].text, "layout(blend_support_screen) out;"));
}

static void feedback(void) {
    int other = use(POSITION, WHITE), program = attach(POSITION, WHITE);
    assert(!glslink_begin_feedback(context) && ERROR() == INVALID_OPERATION);
    GL(TransformFeedbackVaryings, program, 1, (const char *[]){"gl_Position"}, INTERLEAVED);
    GL(LinkProgram, program);
    GL(UseProgram, program);
    assert(glslink_begin_feedback(context));
    FAILS(INVALID_OPERATION, UseProgram, other);
    assert(!glslink_bind_feedback(context, 1) && ERROR() == INVALID_OPERATION);
    assert(glslink_pause_feedback(context) && glslink_bind_feedback(context, 1));
    FAILS(0, UseProgram, other);
    FAILS(INVALID_OPERATION, LinkProgram, program);
    assert(glslink_bind_feedback(context, 0) && !glslink_resume_feedback(context) && ERROR() == INVALID_OPERATION);
    FAILS(0, UseProgram, program);
    assert(glslink_resume_feedback(context) && glslink_end_feedback(context));
    FAILS(0, LinkProgram, program);
}

static void device(void) {
    assert(!glslink_context_create_for_device(GLSLINK_API_ES, 3, 3, NULL) && !glslink_context_create_for_device(0, 3, 3, NULL));
    glslink_context *own = glslink_context_create_for_device(GLSLINK_API_COMPATIBILITY, 3, 1, NULL);
    glslink_make_current(own);
    assert(!strncmp(TEXT(GetString, 0x1F02), "3.1 ", 4));
    FAILS(INVALID_ENUM, CreateShader, GEOMETRY);
    assert(of_shader(shader(FRAGMENT, "float f = 1.0f;"), COMPILE_STATUS));
    const char *faulty = "#define A 1\n#define A 2u\nuint n = A;\n#extension all : warn\n";
    assert(!of_shader(shader(FRAGMENT, faulty), COMPILE_STATUS));
    assert(glslink_set_workarounds(own, GLSLINK_WORKAROUND_LATE_EXTENSION | GLSLINK_WORKAROUND_MACRO_REDEFINITION));
    assert(glslink_force_version(own, "130") && of_shader(shader(FRAGMENT, faulty), COMPILE_STATUS));
    assert(glslink_force_version(own, NULL) && !of_shader(shader(FRAGMENT, faulty), COMPILE_STATUS));
    assert(!glslink_force_version(own, "131") && ERROR() == INVALID_VALUE);
    glslink_context_destroy(own);
}

int main(void) {
    glslink_make_current(context = glslink_context_create("compat"));
    validity();
    fixed_state();
    keys_and_options();
    glsl();
    feedback();
    assert(ERROR() == 0);
    glslink_context_destroy(context);
    device();
    return 0;
}
