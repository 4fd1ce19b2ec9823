/* Four threads, each with a context of one share group, link and draw with each other's programs.
 *
 * Nothing here orders them but glslink: the names travel in relaxed atomics, so a race inside it is not hidden.
 * With an argument, all threads use one context, which is a race that a thread checker must find. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "support.h"

enum { THREADS = 4, ROUNDS = 12, SHADER_INCLUDE = 0x8DAE, SPIRV_MAGIC = 0x07230203, COUNTS = 0, OWNER = THREADS };

static const char *const POSITION = "#version 430\nin vec4 at; void main() { gl_Position = at; }";
static const char *const COLOUR =
    "#version 430\n#extension GL_ARB_shading_language_include : require\n#include \"/scale\"\n"
    "layout(location = 0) uniform int counts[4]; layout(location = 4) uniform int owner; uniform int i; out vec4 o;"
    "subroutine float F(); subroutine uniform F f;"
    "layout(index = 0) subroutine(F) float zero() { return 0.0; } layout(index = 1) subroutine(F) float one() { return 1.0; }"
    "void main() { o = vec4(counts[i] + owner) * f() * SCALE; }";

static glslink_share_group *group;
static glslink_context *first;
static bool one_context;
/* No thread links `common` again, and all of them link `relinked`. Each replaces its own entry of `latest`. */
static int common, relinked, vertex, fragment;
static atomic_int latest[THREADS];

static void draw(glslink_context *context, int program, int choice) {
    glslink_key key = {.size = sizeof key, .flags = choice ? GLSLINK_KEY_CLAMP_FRAGMENT_COLOR : 0};
    glslink_module module;
    glslink_storage storage;
    int chosen = -1;
    GL(UniformSubroutinesuiv, FRAGMENT, 1, &choice);
    GL(GetUniformSubroutineuiv, FRAGMENT, 0, &chosen);
    /* Another thread's link resets the choice. */
    assert(chosen == choice || program == relinked);
    assert(glslink_check_draw(context, TRIANGLES));
    assert(glslink_fetch_module(context, &key, FRAGMENT, &module) && glslink_fetch_storage(context, program, &storage));
    /* What was fetched stays readable, whatever the other threads do to the program. */
    sched_yield();
    uint8_t copy[256];
    assert(module.words[0] == SPIRV_MAGIC && storage.size <= sizeof copy);
    memcpy(copy, storage.bytes, storage.size);
}

static int link_shared_shaders(void) {
    int program = GL0(CreateProgram);
    GL(AttachShader, program, vertex);
    GL(AttachShader, program, fragment);
    GL(LinkProgram, program);
    return program;
}

static void *work(void *argument) {
    int me = *(int *)argument;
    glslink_context *context = one_context ? first : glslink_context_create_shared("core", group);
    glslink_make_current(context);
    for (int round = 1; round <= ROUNDS; round++) {
        GL(NamedStringARB, SHADER_INCLUDE, -1, "/scale", -1, round & 1 ? "#define SCALE 2.0" : "#define SCALE 3.0");
        GL(CompileShader, fragment);
        GL(LinkProgram, relinked);
        int own = link_shared_shaders();
        while (!of_program(own, COMPLETION_STATUS)) sched_yield();
        GL(ProgramUniform1i, own, OWNER, me);
        glslink_flush(context);
        GL(DeleteProgram, atomic_exchange_explicit(&latest[me], own, memory_order_relaxed));

        GL(UseProgram, common);
        GL(Uniform1i, COUNTS + me, round);
        draw(context, common, me & 1);
        GL(UseProgram, relinked);
        draw(context, relinked, me & 1);
        assert(ERROR() == 0);

        /* Its owner may delete the neighbour's program at any moment. Once it is current, it stays. */
        int neighbour = (me + 1) % THREADS, theirs = atomic_load_explicit(&latest[neighbour], memory_order_relaxed);
        GL(UseProgram, theirs);
        if (ERROR() == 0 && theirs) {
            int owner = -1;
            draw(context, theirs, 0);
            GL(GetUniformiv, theirs, OWNER, &owner);
            assert(owner == neighbour && ERROR() == 0);
        }
    }
    if (!one_context) glslink_context_destroy(context);
    return NULL;
}

int main(int count, char **arguments) {
    one_context = count > 1 && arguments[1];
    group = glslink_share_group_create();
    glslink_make_current(first = glslink_context_create_shared("core", group));
    GL(NamedStringARB, SHADER_INCLUDE, -1, "/scale", -1, "#define SCALE 1.0");
    vertex = shader(VERTEX, POSITION), fragment = shader(FRAGMENT, COLOUR);
    common = link_shared_shaders(), relinked = link_shared_shaders();

    pthread_t threads[THREADS];
    int numbers[THREADS] = {0, 1, 2, 3};
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, &numbers[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    glslink_share_group_destroy(group);

    /* No thread's flush has undone another's, and only the last program of each is left. */
    for (int i = 0; i < THREADS; i++) {
        int value = -1;
        GL(GetUniformiv, common, COUNTS + i, &value);
        assert(value == ROUNDS);
    }
    int programs = 0;
    for (int name = GL0(CreateProgram) - 1; name > 0; name--) programs += GL(IsProgram, name) & 1;
    assert(programs == 2 + THREADS && ERROR() == 0);
    glslink_context_destroy(first);
    return 0;
}
