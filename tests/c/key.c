/* The bits of glslink_key that change gl_SampleMask and gl_PrimitiveID reach the module. */
#include <assert.h>

#include "glslink.h"

#define GL(name, ...) ((int (*)())glslink_get_proc_address("gl" #name))(__VA_ARGS__)

enum { FRAGMENT = 0x8B30, INVALID_VALUE = 0x501 };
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

    /* A module stays where it is while others are built. */
    assert(fetch(context, 0).words == plain.words && fetch(context, 0).binding_map == plain.binding_map);
    glslink_context_destroy(context);
    return 0;
}
