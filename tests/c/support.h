/* What the C tests share: OpenGL's calls without its headers. */
#include <assert.h>
#include <string.h>

#include "glslink.h"

/* These calls pass only integers and pointers, so one unprototyped function type serves them all. */
#define GL(name, ...) ((int (*)())glslink_get_proc_address("gl" #name))(__VA_ARGS__)
#define GL0(name) ((int (*)(void))glslink_get_proc_address("gl" #name))()
#define TEXT(name, ...) ((const char *(*)())glslink_get_proc_address("gl" #name))(__VA_ARGS__)
#define ERROR() GL0(GetError)
#define FAILS(error, name, ...) (GL(name, __VA_ARGS__), assert(ERROR() == (error)))

enum {
    INVALID_ENUM = 0x500, INVALID_VALUE, INVALID_OPERATION, FRAGMENT = 0x8B30, VERTEX, GEOMETRY = 0x8DD9,
    COMPUTE = 0x91B9, COMPILE_STATUS = 0x8B81, LINK_STATUS, COMPLETION_STATUS = 0x91B1, POINTS = 0, TRIANGLES = 4,
};

static inline int shader(int stage, const char *text) {
    int name = GL(CreateShader, stage);
    GL(ShaderSource, name, 1, &text, NULL);
    GL(CompileShader, name);
    return name;
}

static inline int attach(const char *vertex, const char *fragment) {
    int name = GL0(CreateProgram);
    GL(AttachShader, name, shader(VERTEX, vertex));
    GL(AttachShader, name, shader(FRAGMENT, fragment));
    return name;
}

static inline int integer(int name) {
    int value = -1;
    GL(GetIntegerv, name, &value);
    return value;
}

static inline int of_shader(int name, int parameter) {
    int value = -1;
    GL(GetShaderiv, name, parameter, &value);
    return value;
}

static inline int of_program(int name, int parameter) {
    int value = -1;
    GL(GetProgramiv, name, parameter, &value);
    return value;
}

static inline int use(const char *vertex, const char *fragment) {
    int name = attach(vertex, fragment);
    GL(LinkProgram, name);
    GL(UseProgram, name);
    assert(ERROR() == 0);
    return name;
}
