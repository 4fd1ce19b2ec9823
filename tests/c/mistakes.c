/* What a real driver would crash on, or has no counterpart for: null pointers, no context, and two threads. */
#include <assert.h>
#include <pthread.h>
#include <stdio.h>

#include "glslink.h"

#define GL(name, ...) ((int (*)())glslink_get_proc_address("gl" #name))(__VA_ARGS__)
#define ERROR() ((int (*)(void))glslink_get_proc_address("glGetError"))()

enum { FRAGMENT = 0x8B30, LINK_STATUS = 0x8B82, INVALID_ENUM = 0x500, INVALID_VALUE, INVALID_OPERATION };

static const char *const SOURCE = "#version 430\nlayout(location = 0) uniform ivec2 n; out ivec2 o; void main() { o = n; }";

static void every_uniform_setter_exists(void) {
    const char *forms[] = {"glUniform", "glProgramUniform"}, *types[] = {"f", "d", "i", "ui", "fv", "dv", "iv", "uiv"};
    const char *shapes[] = {"2", "3", "4", "2x3", "2x4", "3x2", "3x4", "4x2", "4x3"};
    char name[64];
    for (int form = 0; form < 2; form++) {
        for (int i = 0; i < 32; i++) {
            snprintf(name, sizeof name, "%s%d%s", forms[form], i % 4 + 1, types[i / 4]);
            assert(glslink_get_proc_address(name));
        }
        for (int i = 0; i < 18; i++) {
            snprintf(name, sizeof name, "%sMatrix%s%s", forms[form], shapes[i / 2], types[4 + i % 2]);
            assert(glslink_get_proc_address(name));
        }
    }
    assert(!glslink_get_proc_address("glUniform5f") && !glslink_get_proc_address("glUniformMatrix"));
    assert(!glslink_get_proc_address("glDrawArrays") && !glslink_get_proc_address(NULL));
}

static void null_pointers(void) {
    assert(!glslink_context_create("vulkan") && !glslink_context_create(NULL) && !glslink_set_limit(NULL, NULL, 0));
    assert(GL(CreateShader, FRAGMENT) == 0);
    glslink_context *context = glslink_context_create("core");
    glslink_make_current(context);
    int program = GL(CreateShaderProgramv, FRAGMENT, 1, &SOURCE);
    GL(GetProgramiv, program, LINK_STATUS, NULL);
    GL(GetProgramInfoLog, program, 100, NULL, NULL);
    assert(glslink_fetch_storage(context, program, NULL) && ERROR() == 0);
    assert(GL(GetUniformLocation, program, NULL) == -1 && ERROR() == INVALID_VALUE);
    GL(ProgramUniform2iv, program, 0, 1, NULL);
    assert(ERROR() == INVALID_VALUE);
    assert(!glslink_set_limit(context, "GL_MAX_NOTHING", 1) && ERROR() == INVALID_ENUM);
    assert(glslink_stage_binding(context, FRAGMENT, 0x1702, 0) == -1 && ERROR() == INVALID_OPERATION);
    glslink_context_destroy(context);
    glslink_context_destroy(NULL);
    assert(GL(CreateShader, FRAGMENT) == 0);
}

/* Each thread's context gives the same names, and keeps its own values. */
static void *own_context(void *argument) {
    int mine = *(int *)argument, read[2];
    glslink_context *context = glslink_context_create("core");
    glslink_make_current(context);
    assert(GL(CreateShaderProgramv, FRAGMENT, 1, &SOURCE) == 2);
    for (int i = 0; i < 1000; i++) {
        GL(ProgramUniform2i, 2, 0, mine, i);
        GL(GetUniformiv, 2, 0, read);
        assert(read[0] == mine && read[1] == i);
    }
    glslink_context_destroy(context);
    return NULL;
}

int main(void) {
    every_uniform_setter_exists();
    null_pointers();
    pthread_t threads[2];
    int values[] = {10, 20};
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, own_context, &values[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    return 0;
}
