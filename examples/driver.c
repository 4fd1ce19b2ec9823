/* A driver's front end in C: it forwards the application's OpenGL calls to glslink, and at a draw fetches SPIR-V and
 * uniform values for its own back end.
 *
 *   cargo build --release
 *   cc -Iinclude examples/driver.c -Ltarget/release -lglslink -Wl,-rpath,target/release -o driver && ./driver */
#include <stdio.h>

#include "glslink.h"

enum { GL_VERTEX_SHADER = 0x8B31, GL_FRAGMENT_SHADER = 0x8B30, GL_LINK_STATUS = 0x8B82, GL_GREATER = 0x0204 };
enum { GL_TEXTURE = 0x1702, GL_TRIANGLES = 0x0004 };

/* A real driver puts these addresses in its dispatch table. */
#define GL(result, name, ...) ((result (*)(__VA_ARGS__))glslink_get_proc_address(#name))

static void add_shader(unsigned program, unsigned type, const char *text) {
    unsigned shader = GL(unsigned, glCreateShader, unsigned)(type);
    GL(void, glShaderSource, unsigned, int, const char **, const int *)(shader, 1, &text, NULL);
    GL(void, glCompileShader, unsigned)(shader);
    GL(void, glAttachShader, unsigned, unsigned)(program, shader);
    GL(void, glDeleteShader, unsigned)(shader);
}

/* What the application does. */
static unsigned set_up(void) {
    unsigned program = GL(unsigned, glCreateProgram, void)();
    add_shader(program, GL_VERTEX_SHADER,
               "#version 330\n in vec4 at; out vec2 uv; void main() { gl_Position = at; uv = at.xy; }");
    add_shader(program, GL_FRAGMENT_SHADER,
               "#version 330\n in vec2 uv; uniform vec4 tint; uniform float gain; uniform sampler2D map; out vec4 colour;"
               "void main() { colour = texture(map, uv) * tint * gain; }");
    GL(void, glLinkProgram, unsigned)(program);
    int linked = 0;
    GL(void, glGetProgramiv, unsigned, unsigned, int *)(program, GL_LINK_STATUS, &linked);
    if (!linked) return 0;
    GL(void, glUseProgram, unsigned)(program);
    GL(void, glUniform1i, int, int)(GL(int, glGetUniformLocation, unsigned, const char *)(program, "map"), 3);
    return program;
}

/* What the driver does at a draw. */
static bool draw(glslink_context *context, const glslink_key *key) {
    glslink_module module;
    glslink_storage storage;
    if (!glslink_check_draw(context, GL_TRIANGLES)) return false;
    if (!glslink_fetch_module(context, key, GL_FRAGMENT_SHADER, &module)) return false;
    if (!glslink_fetch_storage(context, glslink_stage_program(context, GL_FRAGMENT_SHADER), &storage)) return false;
    printf("SPIR-V magic %08x; upload bytes %zu to %zu of %zu; the sampler reads unit %d\n", module.words[0],
           storage.dirty_start, storage.dirty_end, storage.size, glslink_stage_binding(context, GL_FRAGMENT_SHADER, GL_TEXTURE, 0));
    return true;
}

int main(void) {
    glslink_context *context = glslink_context_create("core");
    glslink_set_limit(context, "GL_MAX_TEXTURE_IMAGE_UNITS", 16);
    glslink_set_extension(context, "GL_ARB_gpu_shader_int64", false);
    glslink_make_current(context);

    unsigned program = set_up();
    glslink_key key = {.size = sizeof key};
    bool ok = program && draw(context, &key);

    GL(void, glUniform1f, int, float)(GL(int, glGetUniformLocation, unsigned, const char *)(program, "gain"), 0.5f);
    key.alpha_test = GL_GREATER;
    ok = ok && draw(context, &key) && GL(unsigned, glGetError, void)() == 0;

    glslink_context_destroy(context);
    return !ok;
}
