/* The bits of glslink_key that change gl_SampleMask and gl_PrimitiveID, or that blend, reach the module. */
#include <assert.h>

#include "glslink.h"

#define GL(name, ...) ((int (*)())glslink_get_proc_address("gl" #name))(__VA_ARGS__)

enum { FRAGMENT = 0x8B30, INVALID_ENUM = 0x500, INVALID_VALUE = 0x501 };
enum { VERTEX = 0x8B31, COMPUTE = 0x91B9, FUNC_ADD = 0x8006, MULTIPLY = 0x9294 };
enum { OP_DECORATE = 71, BUILT_IN = 11, PRIMITIVE_ID = 7, SAMPLE_MASK = 20, HEADER_WORDS = 5 };

static const char *const SOURCE = "#version 430\nout int o; void main() { o = gl_PrimitiveID; gl_SampleMask[0] = 1; }";

static glslink_module fetch(glslink_context *context, uint32_t flags) {
    glslink_key key = {.size = sizeof key, .flags = flags};
    glslink_module module;
    assert(glslink_fetch_module(context, &key, FRAGMENT, &module) && module.words);
    return module;
}

static bool has_builtin(glslink_module module, uint32_t builtin) {
    for (size_t at = HEADER_WORDS; at < module.word_count; at += module.words[at] >> 16) {
        const uint32_t *instruction = module.words + at;
        if ((instruction[0] & 0xFFFF) == OP_DECORATE && instruction[2] == BUILT_IN && instruction[3] == builtin) {
            return true;
        }
    }
    return false;
}

static void use(int stage, const char *source) {
    GL(UseProgram, GL(CreateShaderProgramv, stage, 1, &source));
}

/* What extensions ask of a draw, and the key that blends. */
static void check_extensions(glslink_context *context) {
    assert(glslink_view_count(context) == 1 && !glslink_has_variable_group_size(context) && !glslink_writes_yuv(context));
    use(VERTEX, "#version 310 es\n#extension GL_OVR_multiview : require\nlayout(num_views = 3) in; void main() {}");
    assert(glslink_view_count(context) == 3);
    use(COMPUTE, "#version 430\n#extension GL_ARB_compute_variable_group_size : require\n"
                 "layout(local_size_variable) in; void main() {}");
    assert(glslink_has_variable_group_size(context));
    use(FRAGMENT, "#version 310 es\n#extension GL_EXT_YUV_target : require\n"
                  "layout(yuv) out lowp vec4 color; void main() { color = vec4(0.5); }");
    assert(glslink_writes_yuv(context));

    glslink_key key = {.size = sizeof key, .blend_equation = MULTIPLY};
    glslink_module blended;
    assert(glslink_fetch_module(context, &key, FRAGMENT, &blended));
    assert(blended.word_count > fetch(context, 0).word_count);
}

int main(void) {
    glslink_context *context = glslink_context_create("core");
    glslink_make_current(context);
    GL(UseProgram, GL(CreateShaderProgramv, FRAGMENT, 1, &SOURCE));

    glslink_module plain = fetch(context, 0);
    assert(has_builtin(plain, SAMPLE_MASK) && has_builtin(plain, PRIMITIVE_ID));

    glslink_module single = fetch(context, GLSLINK_KEY_SINGLE_SAMPLED);
    assert(!has_builtin(single, SAMPLE_MASK) && has_builtin(single, PRIMITIVE_ID));

    glslink_module quads = fetch(context, GLSLINK_KEY_TRIANGULATED_QUADS);
    assert(has_builtin(quads, PRIMITIVE_ID) && quads.word_count > plain.word_count);

    glslink_module polygon = fetch(context, GLSLINK_KEY_TRIANGULATED_POLYGON);
    assert(has_builtin(polygon, SAMPLE_MASK) && !has_builtin(polygon, PRIMITIVE_ID));

    glslink_key both = {.size = sizeof both, .flags = GLSLINK_KEY_TRIANGULATED_QUADS | GLSLINK_KEY_TRIANGULATED_POLYGON};
    assert(!glslink_fetch_module(context, &both, FRAGMENT, &polygon));
    assert(((int (*)(void))glslink_get_proc_address("glGetError"))() == INVALID_VALUE);

    glslink_key blending = {.size = sizeof blending, .blend_equation = FUNC_ADD};
    assert(!glslink_fetch_module(context, &blending, FRAGMENT, &polygon));
    assert(((int (*)(void))glslink_get_proc_address("glGetError"))() == INVALID_ENUM);

    /* A module stays where it is while others are built. */
    assert(fetch(context, 0).words == plain.words && fetch(context, 0).binding_map == plain.binding_map);
    check_extensions(context);
    glslink_context_destroy(context);
    return 0;
}
