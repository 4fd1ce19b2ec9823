/* The back end: links glslink's GLSL on the system's driver, and passes on the values that the application has set. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

enum { NAME_SIZE = 1024, LOG_SIZE = 4096 };

static GLint resource_count(GLuint program, GLenum interface) {
    GLint count = 0;
    OURS(glGetProgramInterfaceiv)(program, interface, GL_ACTIVE_RESOURCES, &count);
    return count;
}

static GLint property(GLuint program, GLenum interface, GLint index, GLenum name) {
    GLint value = -1;
    OURS(glGetProgramResourceiv)(program, interface, index, 1, &name, 1, NULL, &value);
    return value;
}

/* A resource's name in the GLSL, where the version may have reserved the application's. */
static const char *name_of(GLuint program, const glslink_translation *glsl, GLenum interface, GLint index, char *name) {
    OURS(glGetProgramResourceName)(program, interface, index, NAME_SIZE, NULL, name);
    for (size_t i = 0; i < glsl->renamed_count; i++) {
        if (!strcmp(name, glsl->renamed[i].from)) snprintf(name, NAME_SIZE, "%s", glsl->renamed[i].to);
    }
    return name;
}

/* The application has glslink's locations of attributes and colours, so the system must use the same. */
static void bind_locations(GLuint twin, GLuint program, const glslink_translation *glsl, GLenum interface) {
    char name[NAME_SIZE];
    for (GLint index = 0; index < resource_count(program, interface); index++) {
        GLint location = property(program, interface, index, GL_LOCATION);
        if (location < 0) continue;
        name[strcspn(name_of(program, glsl, interface, index, name), "[")] = 0;
        if (interface == GL_PROGRAM_INPUT) {
            glBindAttribLocation(twin, location, name);
        } else if (property(program, interface, index, GL_REFERENCED_BY_FRAGMENT_SHADER)) {
            glBindFragDataLocationIndexed(twin, location, property(program, interface, index, GL_LOCATION_INDEX), name);
        }
    }
}

static void attach(GLuint twin, const glslink_glsl_shader *source) {
    GLuint shader = glCreateShader(source->shader_type);
    GLint is_compiled = 0;
    glShaderSource(shader, 1, &source->text, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        char log[LOG_SIZE];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        fprintf(stderr, "glslink-preload: %s\n%s", log, source->text);
    }
    glAttachShader(twin, shader);
    glDeleteShader(shader);
}

void twin_link(Twin *twin, GLuint program, const glslink_translation *glsl, bool is_es) {
    twin_clear(twin);
    GLuint made = glCreateProgram();
    GLint feedback_mode = 0, is_linked = 0;
    for (size_t i = 0; i < glsl->shader_count; i++) attach(made, &glsl->shaders[i]);
    bind_locations(made, program, glsl, GL_PROGRAM_INPUT);
    if (!is_es) bind_locations(made, program, glsl, GL_PROGRAM_OUTPUT);
    OURS(glGetProgramiv)(program, GL_TRANSFORM_FEEDBACK_BUFFER_MODE, &feedback_mode);
    glTransformFeedbackVaryings(made, glsl->feedback_varying_count, glsl->feedback_varyings, feedback_mode);
    glLinkProgram(made);
    glGetProgramiv(made, GL_LINK_STATUS, &is_linked);
    twin->translation = glsl->id;
    if (!is_linked) {
        char log[LOG_SIZE];
        glGetProgramInfoLog(made, sizeof log, NULL, log);
        fprintf(stderr, "glslink-preload: %s\n", log);
        glDeleteProgram(made);
        return;
    }
    twin->program = made;
    if (!(twin->locations = calloc(glsl->uniform_count + 1, sizeof(GLint)))) abort();
    for (size_t i = 0; i < glsl->uniform_count; i++) twin->locations[i] = glGetUniformLocation(made, glsl->uniforms[i].name);
}

void twin_clear(Twin *twin) {
    glDeleteProgram(twin->program);
    free(twin->locations);
    *twin = (Twin){0};
}

/* Sets a whole uniform of the system's current program, from glslink's value of each element. */
#define COPY(type, suffix) do { \
    type *values = calloc(uniform->elements * size, sizeof *values); \
    if (!values) abort(); \
    for (GLuint i = 0; i < uniform->elements; i++) OURS(glGetUniform##suffix)(program, uniform->location + i, values + i * size); \
    __typeof__(&glUniform1##suffix) vectors[] = {glUniform1##suffix, glUniform2##suffix, glUniform3##suffix, glUniform4##suffix}; \
    if (uniform->columns == 1) vectors[uniform->rows - 1](location, uniform->elements, values); \
    else set_matrices(uniform, location, values); \
    free(values); \
} while (0)

#define MATRICES(suffix) { \
    {glUniformMatrix2##suffix, glUniformMatrix2x3##suffix, glUniformMatrix2x4##suffix}, \
    {glUniformMatrix3x2##suffix, glUniformMatrix3##suffix, glUniformMatrix3x4##suffix}, \
    {glUniformMatrix4x2##suffix, glUniformMatrix4x3##suffix, glUniformMatrix4##suffix}, \
}

static void set_matrices(const glslink_glsl_uniform *uniform, GLint location, const void *values) {
    static const PFNGLUNIFORMMATRIX2FVPROC floats[3][3] = MATRICES(fv);
    static const PFNGLUNIFORMMATRIX2DVPROC doubles[3][3] = MATRICES(dv);
    GLuint column = uniform->columns - 2, row = uniform->rows - 2;
    if (uniform->scalar_type == GL_FLOAT) floats[column][row](location, uniform->elements, GL_FALSE, values);
    else doubles[column][row](location, uniform->elements, GL_FALSE, values);
}

static void copy_uniform(GLuint program, const glslink_glsl_uniform *uniform, GLint location) {
    size_t size = uniform->columns * uniform->rows;
    switch (uniform->scalar_type) {
    case GL_FLOAT: COPY(GLfloat, fv); break;
    case GL_DOUBLE: COPY(GLdouble, dv); break;
    case GL_UNSIGNED_INT: COPY(GLuint, uiv); break;
    case GL_INT: case GL_BOOL: COPY(GLint, iv); break;
    default: fprintf(stderr, "glslink-preload: this example cannot set the 64-bit integer `%s`\n", uniform->name);
    }
}

static bool has_changed(const Twin *twin, GLuint program, const glslink_glsl_uniform *uniform, GLint location,
                        const glslink_storage *changes) {
    if (uniform->offset >= 0) {
        /* No value without a stride is larger than a dmat4. */
        size_t start = uniform->offset, size = uniform->array_stride ? uniform->array_stride * uniform->elements : 128;
        return start < changes->dirty_end && changes->dirty_start < start + size;
    }
    /* OpenGL ES refuses to set an image's unit, so only units that differ are passed on. */
    for (GLuint i = 0; changes->bindings_changed && i < uniform->elements; i++) {
        GLint ours = 0, theirs = 0;
        char name[NAME_SIZE];
        if (i > 0) {
            snprintf(name, sizeof name, "%.*s[%u]", (int)strlen(uniform->name) - 3, uniform->name, i);
            if ((location = glGetUniformLocation(twin->program, name)) < 0) break;
        }
        OURS(glGetUniformiv)(program, uniform->location + i, &ours);
        glGetUniformiv(twin->program, location, &theirs);
        if (ours != theirs) return true;
    }
    return false;
}

static void copy_block_bindings(GLuint twin, GLuint program, const glslink_translation *glsl, GLenum interface) {
    char name[NAME_SIZE];
    for (GLint index = 0; index < resource_count(program, interface); index++) {
        GLint ours = property(program, interface, index, GL_BUFFER_BINDING), theirs = -1;
        name_of(program, glsl, interface, index, name);
        if (interface == GL_UNIFORM_BLOCK) {
            GLuint block = glGetUniformBlockIndex(twin, name);
            if (block != GL_INVALID_INDEX) glUniformBlockBinding(twin, block, ours);
            continue;
        }
        /* Nor can it set a storage block's binding. */
        GLuint block = glGetProgramResourceIndex(twin, interface, name);
        if (block == GL_INVALID_INDEX) continue;
        glGetProgramResourceiv(twin, interface, block, 1, &(GLenum){GL_BUFFER_BINDING}, 1, NULL, &theirs);
        if (ours != theirs) glShaderStorageBlockBinding(twin, block, ours);
    }
}

void twin_upload(const Twin *twin, GLuint program, const glslink_translation *glsl, const glslink_storage *changes) {
    if (changes->dirty_start == changes->dirty_end && !changes->bindings_changed) return;
    for (size_t i = 0; i < glsl->uniform_count; i++) {
        const glslink_glsl_uniform *uniform = &glsl->uniforms[i];
        GLint location = twin->locations[i];
        if (location >= 0 && has_changed(twin, program, uniform, location, changes)) copy_uniform(program, uniform, location);
    }
    if (changes->bindings_changed) {
        copy_block_bindings(twin->program, program, glsl, GL_UNIFORM_BLOCK);
        copy_block_bindings(twin->program, program, glsl, GL_SHADER_STORAGE_BLOCK);
    }
}
