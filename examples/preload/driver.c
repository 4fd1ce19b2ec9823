/* A driver that runs unchanged programs: glslink takes their shader and uniform calls, and the system's driver gets
 * only the GLSL that glslink writes.
 *
 *   LD_PRELOAD=target/examples/libglslink-preload.so glmark2 --validate
 *
 * This file has what every driver does: describe the device, route the entry points, and prepare each draw. twin.c is
 * its back end, and loader.c gets the calls here. It serves no program pipelines and no subroutines. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

#define COUNT(array) (sizeof array / sizeof *array)

static __thread Driver *current;

/* One group serves the whole process. That is harmless, since each context links its own twins. */
static glslink_share_group *group;
__attribute__((constructor)) static void create_group(void) { group = glslink_share_group_create(); }

static GLint system_integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

/* 1. Describe the device: the system's context that is current. */
Driver *driver_create(void) {
    bool is_es = strstr((const char *)glGetString(GL_VERSION), "OpenGL ES");
    bool is_core = !is_es && system_integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT;
    int major = system_integer(GL_MAJOR_VERSION), minor = system_integer(GL_MINOR_VERSION);
    uint32_t api = is_es ? GLSLINK_API_ES : is_core ? GLSLINK_API_CORE : GLSLINK_API_COMPATIBILITY;
    glslink_context *glslink = glslink_context_create_for_device(api, major, minor, group);

    /* In the system's own profile, fixed-function state stays with the system, and no key is needed. */
    char version[40];
    snprintf(version, sizeof version, "%d%d0%s", major, minor, is_es ? " es" : is_core ? "" : " compatibility");
    Driver *driver = calloc(1, sizeof *driver);
    if (!driver || !glslink_set_glsl_options(glslink, version, 0)) {
        fprintf(stderr, "glslink-preload: the system needs OpenGL 3.3 or OpenGL ES 3.0\n");
        abort();
    }
    for (GLint i = 0; i < system_integer(GL_NUM_EXTENSIONS); i++) {
        glslink_set_extension(glslink, (const char *)glGetStringi(GL_EXTENSIONS, i), true);
    }
#define COPY_LIMIT(name) glslink_set_limit(glslink, #name, system_integer(name))
    COPY_LIMIT(GL_MAX_VERTEX_ATTRIBS), COPY_LIMIT(GL_MAX_DRAW_BUFFERS), COPY_LIMIT(GL_MAX_VARYING_COMPONENTS);
    COPY_LIMIT(GL_MAX_TEXTURE_IMAGE_UNITS), COPY_LIMIT(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS);
    COPY_LIMIT(GL_MAX_VERTEX_UNIFORM_COMPONENTS), COPY_LIMIT(GL_MAX_FRAGMENT_UNIFORM_COMPONENTS);

    *driver = (Driver){.glslink = glslink, .is_es = is_es};
    driver_make_current(driver);
    /* glslink has refused the extensions that are no matter for shaders. */
    OURS(glGetError)();
    return driver;
}

void driver_make_current(Driver *driver) {
    if (current) glslink_flush(current->glslink);
    current = driver;
    glslink_make_current(driver ? driver->glslink : NULL);
}

/* The twins' programs go with the system's context. */
void driver_destroy(Driver *driver) {
    for (size_t name = 0; name < driver->twin_count; name++) free(driver->twins[name].locations);
    glslink_context_destroy(driver->glslink);
    free(driver->twins);
    free(driver);
}

static Twin *twin_of(GLuint program) {
    if (program >= current->twin_count) {
        size_t count = 2 * (size_t)program;
        if (!(current->twins = realloc(current->twins, count * sizeof(Twin)))) abort();
        memset(current->twins + current->twin_count, 0, (count - current->twin_count) * sizeof(Twin));
        current->twin_count = count;
    }
    return &current->twins[program];
}

static bool refuse(const char *reason) {
    fprintf(stderr, "glslink-preload: %s\n", reason);
    current->error = GL_INVALID_OPERATION;
    return false;
}

static void bind(GLuint system_program) {
    if (current->bound != system_program) glUseProgram(current->bound = system_program);
}

/* 2. At a draw: fetch the code of the program in use, compile it if it is new, and upload what has changed. */
static bool prepare(void) {
    GLint program = 0, pipeline = 0;
    OURS(glGetIntegerv)(GL_CURRENT_PROGRAM, &program);
    if (!program) {
        bind(0);
        OURS(glGetIntegerv)(GL_PROGRAM_PIPELINE_BINDING, &pipeline);
        return !pipeline || refuse("this example serves no program pipelines");
    }
    const glslink_translation *glsl = glslink_fetch_glsl(current->glslink, NULL, program);
    if (!glsl) return refuse(glslink_last_message(current->glslink));
    if (glsl->subroutine_uniform_count) return refuse("this example serves no subroutines");
    if (glsl->state_count) return refuse("this example does not follow fixed-function state");

    glslink_storage changes;
    glslink_fetch_storage(current->glslink, program, &changes);
    Twin *twin = twin_of(program);
    if (twin->translation != glsl->id) {
        twin_link(twin, program, glsl, current->is_es);
        changes = (glslink_storage){.dirty_end = changes.size, .bindings_changed = true};
    }
    if (!twin->program) return refuse("the system's driver has refused the program");
    bind(twin->program);
    twin_upload(twin, program, glsl, &changes);
    return true;
}

/* 3. The entry points that need both glslink and the system. */

#define DRAWS(X) \
    X(glBegin, (GLenum mode), (mode)) \
    X(glDrawArrays, (GLenum mode, GLint first, GLsizei n), (mode, first, n)) \
    X(glDrawArraysInstanced, (GLenum mode, GLint first, GLsizei n, GLsizei copies), (mode, first, n, copies)) \
    X(glDrawArraysIndirect, (GLenum mode, const void *command), (mode, command)) \
    X(glMultiDrawArrays, (GLenum mode, const GLint *firsts, const GLsizei *ns, GLsizei draws), (mode, firsts, ns, draws)) \
    X(glDrawElements, (GLenum mode, GLsizei n, GLenum type, const void *at), (mode, n, type, at)) \
    X(glDrawElementsInstanced, (GLenum mode, GLsizei n, GLenum type, const void *at, GLsizei copies), (mode, n, type, at, copies)) \
    X(glDrawElementsBaseVertex, (GLenum mode, GLsizei n, GLenum type, const void *at, GLint base), (mode, n, type, at, base)) \
    X(glDrawElementsIndirect, (GLenum mode, GLenum type, const void *command), (mode, type, command)) \
    X(glDrawRangeElements, (GLenum mode, GLuint low, GLuint high, GLsizei n, GLenum type, const void *at), (mode, low, high, n, type, at))

#define DEFINE_DRAW(name, parameters, arguments) \
    static void own_##name parameters { \
        if (glslink_check_draw(current->glslink, mode) && prepare()) name arguments; \
    }
DRAWS(DEFINE_DRAW)

static void own_glDispatchCompute(GLuint x, GLuint y, GLuint z) {
    if (glslink_check_dispatch(current->glslink) && prepare()) glDispatchCompute(x, y, z);
}

static void own_glBindTransformFeedback(GLenum target, GLuint name) {
    if (glslink_bind_feedback(current->glslink, name)) glBindTransformFeedback(target, name);
}

static void own_glBeginTransformFeedback(GLenum mode) {
    if (prepare() && glslink_begin_feedback(current->glslink)) glBeginTransformFeedback(mode);
}

static void own_glPauseTransformFeedback(void) {
    if (glslink_pause_feedback(current->glslink)) glPauseTransformFeedback();
}

static void own_glResumeTransformFeedback(void) {
    if (glslink_resume_feedback(current->glslink) && prepare()) glResumeTransformFeedback();
}

static void own_glEndTransformFeedback(void) {
    if (glslink_end_feedback(current->glslink)) glEndTransformFeedback();
}

static void own_glDeleteProgram(GLuint program) {
    if (program < current->twin_count) twin_clear(twin_of(program));
    OURS(glDeleteProgram)(program);
}

static void own_glFlush(void) { glslink_flush(current->glslink), glFlush(); }
static void own_glFinish(void) { glslink_flush(current->glslink), glFinish(); }
static GLsync own_glFenceSync(GLenum when, GLbitfield flags) { return glslink_flush(current->glslink), glFenceSync(when, flags); }

static GLenum own_glGetError(void) {
    GLenum errors[] = {OURS(glGetError)(), current ? current->error : 0, glGetError()};
    if (current) current->error = 0;
    return errors[0] ? errors[0] : errors[1] ? errors[1] : errors[2];
}

static void own_glGetIntegerv(GLenum name, GLint *values) {
    bool is_ours = name == GL_CURRENT_PROGRAM || name == GL_PROGRAM_PIPELINE_BINDING
        || name == GL_NUM_PROGRAM_BINARY_FORMATS || name == GL_PROGRAM_BINARY_FORMATS;
    (is_ours ? OURS(glGetIntegerv) : glGetIntegerv)(name, values);
}

/* Returns what the application must call for a name, or NULL if that is the system's own function. */
void *driver_entry_point(const char *name) {
#define OWN(name, ...) {#name, own_##name},
    static const struct { const char *name; void *address; } own[] = {
        DRAWS(OWN) OWN(glDispatchCompute) OWN(glBindTransformFeedback) OWN(glBeginTransformFeedback)
        OWN(glPauseTransformFeedback) OWN(glResumeTransformFeedback) OWN(glEndTransformFeedback) OWN(glDeleteProgram)
        OWN(glFlush) OWN(glFinish) OWN(glFenceSync) OWN(glGetError) OWN(glGetIntegerv)
    };
    /* The system knows more of the state than glslink, and most of the objects that can have a label. */
    static const char *const systems[] = {"glGetString", "glGetBoolean", "glGetInteger", "glGetFloat", "glGetDouble", "Label"};
    for (size_t i = 0; i < COUNT(own); i++) {
        /* An extension's name for a call adds three capitals. */
        size_t length = strlen(own[i].name);
        if (strncmp(name, own[i].name, length)) continue;
        if (!name[length] || !strcmp(name + length, "ARB") || !strcmp(name + length, "EXT")) return own[i].address;
    }
    for (size_t i = 0; i < COUNT(systems); i++) {
        if (strstr(name, systems[i])) return NULL;
    }
    return glslink_get_proc_address(name);
}
