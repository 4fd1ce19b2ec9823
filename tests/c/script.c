/* One script of OpenGL calls, right and wrong, whose transcript must be the same on glslink and on Mesa.
 *
 *   script glslink | script egl        exit status 77: there is no EGL driver with OpenGL 4.5
 *
 * The transcript leaves out what OpenGL leaves to the implementation: names, the order of resources, implicit
 * locations, and the text of logs. It also leaves out where Mesa departs from the specification: it takes `a[0]`
 * for an attribute that is no array, gives GL_INVALID_OPERATION for an unknown interface or shader type in some
 * queries, and does not list outputs with `xfb_offset` that are never written. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "glslink.h"

static void *(*address)(const char *);

/* Every call passes only integers and pointers, so one unprototyped function type serves them all. */
#define GL(name, ...) ((int (*)())address("gl" #name))(__VA_ARGS__)
#define ERROR() ((int (*)(void))address("glGetError"))()
#define DO(name, ...) (GL(name, __VA_ARGS__), printf("%d: gl" #name " error %x\n", __LINE__, ERROR()))
#define ASK(name, ...) (v[0] = GL(name, __VA_ARGS__), show(__LINE__, "gl" #name, 1))
#define IS(name, ...) (v[0] = GL(name, __VA_ARGS__) & 0xFF, show(__LINE__, "gl" #name, 1))
#define GET(count, name, ...) (memset(v, 0, sizeof v), GL(name, __VA_ARGS__, v), show(__LINE__, "gl" #name, count))
#define COUNT(array) ((int)(sizeof array / sizeof *array))

enum {
    VERTEX = 0x8B31, FRAGMENT = 0x8B30, GEOMETRY = 0x8DD9, COMPUTE = 0x91B9, DELETE_STATUS = 0x8B80,
    COMPILE_STATUS, LINK_STATUS, VALIDATE_STATUS, INFO_LOG_LENGTH, ATTACHED_SHADERS, ACTIVE_UNIFORMS,
    SOURCE_LENGTH = 0x8B88, ACTIVE_ATTRIBUTES, CURRENT_PROGRAM = 0x8B8D, SEPARABLE = 0x8258, ACTIVE_PROGRAM,
    BINARY_LENGTH = 0x8741, INTERLEAVED = 0x8C8C, SEPARATE, UNIFORM = 0x92E1, UNIFORM_BLOCK, INPUT, OUTPUT,
    BUFFER_VARIABLE, STORAGE_BLOCK, FEEDBACK_VARYING = 0x92F4, FEEDBACK_BUFFER = 0x8C8E, COUNTER_BUFFER = 0x92C0,
    ACTIVE_RESOURCES = 0x92F5, MAX_NAME_LENGTH, MAX_VARIABLES, NAME_LENGTH = 0x92F9, TYPE, ARRAY_SIZE, OFFSET,
    ARRAY_STRIDE = 0x92FE, MATRIX_STRIDE, ROW_MAJOR, BINDING = 0x9302, DATA_SIZE, VARIABLES, TOP_SIZE = 0x930C,
    TOP_STRIDE, LOCATION, FEEDBACK_STRIDE = 0x934C, NO_ENUM = 0x1234, NO_NAME = 9999,
};

static int v[32];

static void show(int line, const char *call, int count) {
    int error = ERROR();
    printf("%d: %s error %x:", line, call, error);
    /* What a failed call returns is not specified. */
    for (int i = 0; i < count && !error; i++) printf(" %d", v[i]);
    printf("\n");
}

static int shader(int stage, const char *text) {
    const char *strings[] = {"#version 450\n", text};
    int name = GL(CreateShader, stage);
    GL(ShaderSource, name, 2, strings, NULL);
    GL(CompileShader, name);
    return name;
}

static int create_program(void) { return ((int (*)(void))address("glCreateProgram"))(); }

static int program(const char *vertex, const char *fragment) {
    int name = create_program();
    if (vertex) GL(AttachShader, name, shader(VERTEX, vertex));
    if (fragment) GL(AttachShader, name, shader(FRAGMENT, fragment));
    return name;
}

static void properties(int line, int p, int interface, int index, int count, const int *names) {
    memset(v, 0, sizeof v);
    GL(GetProgramResourceiv, p, interface, index, count, names, COUNT(v), NULL, v);
    show(line, "glGetProgramResourceiv", count);
}

#define AT(p, interface, index, ...) \
    properties(__LINE__, p, interface, index, sizeof((int[]){__VA_ARGS__}) / sizeof(int), (int[]){__VA_ARGS__})
#define NAMED(p, interface, name, ...) AT(p, interface, GL(GetProgramResourceIndex, p, interface, name), __VA_ARGS__)

static const char *const POSITION = "layout(location = 1) in vec4 at; void main() { gl_Position = at; }";
static const char *const WHITE = "out vec4 o; void main() { o = vec4(1); }";

static void objects(void) {
    ASK(CreateShader, NO_ENUM);
    int s = shader(VERTEX, POSITION), bad = shader(FRAGMENT, "void main() { x; }"), p = create_program();
    GET(1, GetShaderiv, s, COMPILE_STATUS); GET(1, GetShaderiv, bad, COMPILE_STATUS); GET(1, GetShaderiv, s, SOURCE_LENGTH);
    GET(1, GetShaderiv, s, NO_ENUM); GET(1, GetShaderiv, p, COMPILE_STATUS); GET(1, GetShaderiv, NO_NAME, COMPILE_STATUS);
    char text[8] = "-------";
    DO(GetShaderSource, s, 5, v, text); printf("%d %s\n", v[0], text);
    DO(GetShaderSource, s, 0, v, text); printf("%d %s\n", v[0], text);
    DO(GetShaderSource, s, -1, v, text); DO(GetShaderInfoLog, bad, -1, v, text); DO(ShaderSource, s, -1, &WHITE, NULL);
    DO(AttachShader, s, p); DO(AttachShader, p, NO_NAME); DO(AttachShader, p, s); DO(AttachShader, p, s);
    DO(DetachShader, p, bad); DO(DetachShader, p, NO_NAME); DO(UseProgram, p); DO(UseProgram, s); DO(LinkProgram, s);
    ASK(GetUniformLocation, p, "x"); ASK(GetAttribLocation, p, "at"); GET(1, GetProgramiv, p, ACTIVE_UNIFORMS);
    DO(DeleteShader, s); IS(IsShader, s); GET(1, GetShaderiv, s, DELETE_STATUS); DO(DeleteShader, 0); DO(DeleteShader, p);
    DO(LinkProgram, p); DO(UseProgram, p); GET(1, GetProgramiv, p, LINK_STATUS); GET(1, GetProgramiv, p, NO_ENUM);
    GET(1, GetProgramiv, p, 0x8916); GET(3, GetProgramiv, p, 0x8267);
    /* A failed relink leaves the program in use. */
    DO(AttachShader, p, bad); DO(LinkProgram, p); GET(1, GetProgramiv, p, LINK_STATUS); GET(1, GetProgramiv, p, ATTACHED_SHADERS);
    GL(GetIntegerv, CURRENT_PROGRAM, v); printf("current %d\n", v[0] == p);
    DO(UseProgram, p); DO(DeleteProgram, p); IS(IsProgram, p); GET(1, GetProgramiv, p, DELETE_STATUS);
    DO(UseProgram, 0); IS(IsProgram, p); IS(IsShader, s); IS(IsShader, bad); DO(DeleteProgram, p);
}

static void bindings(void) {
    int p = program("in vec4 a; in mat2 m; layout(location = 9) in vec4 b[2]; void main() { gl_Position = a + vec4(m) + b[0] + b[1]; }",
                    "out vec4 c, d; void main() { c = d = vec4(1); }");
    DO(BindAttribLocation, p, 5, "a"); DO(BindAttribLocation, p, 2, "m"); DO(BindAttribLocation, p, 0, "b");
    DO(BindAttribLocation, p, 16, "a"); DO(BindAttribLocation, p, 0, "gl_Vertex");
    DO(BindFragDataLocation, p, 0, "c"); DO(BindFragDataLocationIndexed, p, 0, 1, "d");
    DO(BindFragDataLocationIndexed, p, 0, 2, "d"); DO(BindFragDataLocation, p, 8, "c"); DO(LinkProgram, p);
    const char *names[] = {"a", "m", "b", "b[0]", "b[1]", "b[2]", "b[01]", "gl_Position"};
    for (int i = 0; i < COUNT(names); i++) ASK(GetAttribLocation, p, names[i]);
    ASK(GetFragDataLocation, p, "d"); ASK(GetFragDataIndex, p, "d"); ASK(GetFragDataIndex, p, "e");
    GET(1, GetProgramiv, p, ACTIVE_ATTRIBUTES);
    DO(BindAttribLocation, p, 15, "m"); ASK(GetAttribLocation, p, "m"); DO(LinkProgram, p); GET(1, GetProgramiv, p, LINK_STATUS);
}

static void uniforms(void) {
    int p = program(POSITION,
        "layout(location = 0) uniform vec2 a[3]; layout(location = 3) uniform mat2x3 m; layout(location = 4) uniform bvec2 b;"
        "layout(location = 5) uniform int n = 7; layout(location = 6, binding = 2) uniform sampler2D s;"
        "layout(location = 7) uniform samplerCube c; layout(location = 8) uniform float unused; layout(location = 9) uniform double d;"
        "out vec4 o; void main() { o = texture(s, a[n]) + texture(c, m * vec2(b)) + float(d); }");
    float f[] = {1.25f, 2.75f, 3, 4, 0, 6, 7, 8};
    DO(ProgramUniform1i, p, 5, 1); DO(LinkProgram, p); DO(Uniform1i, 5, 1); DO(UseProgram, p);
    GET(1, GetUniformiv, p, 5); GET(1, GetUniformiv, p, 6); GET(1, GetUniformiv, p, -1); GET(1, GetUniformiv, p, 99);
    DO(Uniform2fv, 1, 4, f); GET(2, GetUniformiv, p, 0); GET(2, GetUniformiv, p, 1); GET(2, GetUniformfv, p, 2);
    DO(Uniform3fv, 0, 1, f); DO(Uniform2i, 0, 1, 2); DO(Uniform2fv, 0, -1, f); DO(Uniform1fv, -1, 1, f);
    DO(Uniform1fv, 8, 1, f); DO(Uniform1fv, 99, 1, f); DO(Uniform1fv, -2, 1, f); DO(Uniform1iv, 5, 2, v); DO(Uniform1ui, 5, 1);
    DO(UniformMatrix2x3fv, 3, 1, 1, f); GET(6, GetUniformiv, p, 3); DO(UniformMatrix3x2fv, 3, 1, 0, f); DO(UniformMatrix2fv, 0, 1, 0, f);
    DO(Uniform2fv, 4, 1, f + 3); GET(2, GetUniformiv, p, 4); DO(Uniform2ui, 4, 0, 9); GET(2, GetUniformfv, p, 4);
    DO(Uniform1dv, 9, 1, (double[]){-2.6}); GET(1, GetUniformiv, p, 9); DO(Uniform1fv, 9, 1, f);
    GET(2, GetnUniformiv, p, 1, 4); GET(2, GetnUniformiv, p, 1, 8);
    DO(Uniform1fv, 6, 1, f); DO(Uniform1i, 6, -1); DO(Uniform1i, 6, 100000);
    DO(ValidateProgram, p); GET(1, GetProgramiv, p, VALIDATE_STATUS);
    DO(Uniform1i, 7, 2); DO(ValidateProgram, p); GET(1, GetProgramiv, p, VALIDATE_STATUS);
    ASK(GetUniformLocation, p, "a[2]"); ASK(GetUniformLocation, p, "a[3]"); ASK(GetUniformLocation, p, "unused");
    DO(Uniform1i, 5, 3); DO(LinkProgram, p); GET(1, GetUniformiv, p, 5); DO(UseProgram, 0);
}

static void interfaces(void) {
    int p = program(POSITION,
        "struct S { vec2 v; float k[2]; }; layout(std140, binding = 3) uniform U { layout(row_major) mat3x2 m; S s[2]; } u[2];"
        "layout(std430) buffer B { vec3 head; S tail[]; }; layout(binding = 1, offset = 8) uniform atomic_uint n[2];"
        "out vec4 o; void main() { o = vec4(u[0].s[1].v + u[1].m[0], tail[2].k[1] + head.x, atomicCounterIncrement(n[1])); }");
    GL(LinkProgram, p);
    int kinds[] = {UNIFORM, UNIFORM_BLOCK, INPUT, OUTPUT, BUFFER_VARIABLE, STORAGE_BLOCK, COUNTER_BUFFER};
    for (int i = 0; i < COUNT(kinds); i++)
        for (int name = ACTIVE_RESOURCES; name <= MAX_VARIABLES; name++) GET(1, GetProgramInterfaceiv, p, kinds[i], name);
    NAMED(p, UNIFORM, "U.m", TYPE, OFFSET, MATRIX_STRIDE, ROW_MAJOR, LOCATION, NAME_LENGTH);
    NAMED(p, UNIFORM, "U.s[1].k", ARRAY_SIZE, OFFSET, ARRAY_STRIDE); NAMED(p, UNIFORM, "n[0]", TYPE, OFFSET, ARRAY_STRIDE);
    NAMED(p, UNIFORM_BLOCK, "U[1]", BINDING, DATA_SIZE, VARIABLES); NAMED(p, STORAGE_BLOCK, "B", BINDING, DATA_SIZE, VARIABLES);
    NAMED(p, BUFFER_VARIABLE, "tail[0].k[0]", OFFSET, ARRAY_STRIDE, TOP_SIZE, TOP_STRIDE); AT(p, COUNTER_BUFFER, 0, BINDING, DATA_SIZE);
    AT(p, UNIFORM, 0, BINDING); AT(p, UNIFORM, 0, NO_ENUM); AT(p, UNIFORM, 99, TYPE); AT(p, COUNTER_BUFFER, 0, NAME_LENGTH);
    ASK(GetProgramResourceIndex, p, UNIFORM, "n[1]"); ASK(GetProgramResourceIndex, p, COUNTER_BUFFER, "");
    ASK(GetProgramResourceLocation, p, UNIFORM_BLOCK, "U"); ASK(GetProgramResourceLocation, p, INPUT, "at");
    int block = GL(GetUniformBlockIndex, p, "U[1]");
    DO(UniformBlockBinding, p, block, 7); GET(1, GetActiveUniformBlockiv, p, block, 0x8A3F); GET(1, GetActiveUniformBlockiv, p, block, NO_ENUM);
    DO(UniformBlockBinding, p, 9, 0); DO(UniformBlockBinding, p, block, 100000); DO(ShaderStorageBlockBinding, p, 0, 2);
    NAMED(p, STORAGE_BLOCK, "B", BINDING); GET(1, GetActiveAtomicCounterBufferiv, p, 0, 0x92CB);
    int member = GL(GetProgramResourceIndex, p, UNIFORM, "U.s[0].v");
    GET(1, GetActiveUniformsiv, p, 1, &member, 0x8A3B); GET(1, GetActiveUniformsiv, p, 1, (int[]){99}, 0x8A3B);
}

static void feedback_of(const char *vertex, int mode, int count, const char **names) {
    int p = program(vertex, NULL), type;
    char name[64];
    DO(TransformFeedbackVaryings, p, count, names, mode); GL(LinkProgram, p); GET(1, GetProgramiv, p, LINK_STATUS);
    GET(1, GetProgramInterfaceiv, p, FEEDBACK_VARYING, ACTIVE_RESOURCES);
    for (int i = 0, varyings = v[0]; i < varyings; i++) {
        GL(GetTransformFeedbackVarying, p, i, (int)sizeof name, NULL, v, &type, name);
        printf("%s %x %d\n", name, type, v[0]);
        if (type) AT(p, FEEDBACK_VARYING, i, OFFSET, 0x934B);
    }
    GET(1, GetProgramInterfaceiv, p, FEEDBACK_BUFFER, ACTIVE_RESOURCES);
    for (int i = 0, buffers = v[0]; i < buffers; i++) AT(p, FEEDBACK_BUFFER, i, BINDING, FEEDBACK_STRIDE);
}

#define CAPTURE(vertex, mode, ...) \
    feedback_of(vertex, mode, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *), (const char *[]){__VA_ARGS__})

static void feedback(void) {
    const char *plain = "struct S { vec2 uv; int k; }; out float b[3]; flat out S s[2]; out Data { mat2 m; } data; out vec4 big[40];"
                        "flat out dvec3 d; void main() { d = dvec3(1); b[1] = 1.0; s[1].k = 2; data.m = mat2(1); gl_Position = vec4(0); }";
    CAPTURE(plain, INTERLEAVED, "b[1]", "gl_SkipComponents2", "gl_Position", "gl_NextBuffer", "s[1].k", "Data.m");
    CAPTURE(plain, INTERLEAVED, "d", "b"); CAPTURE(plain, INTERLEAVED, "b[0]", "d"); CAPTURE(plain, SEPARATE, "b", "s[0].uv"); CAPTURE(plain, SEPARATE, "b", "gl_NextBuffer");
    CAPTURE(plain, INTERLEAVED, "b", "b"); CAPTURE(plain, INTERLEAVED, "b[3]"); CAPTURE(plain, INTERLEAVED, "missing");
    CAPTURE(plain, INTERLEAVED, "data.m"); CAPTURE(plain, INTERLEAVED, "big"); CAPTURE(plain, NO_ENUM, "b");
    CAPTURE(plain, SEPARATE, "b[0]", "b[1]", "b[2]", "d", "gl_Position");
    CAPTURE("layout(xfb_buffer = 1, xfb_stride = 64) out; layout(xfb_offset = 16) out dvec3 d; layout(xfb_offset = 0) out float f[2];"
            "layout(xfb_buffer = 2, xfb_offset = 4) out Data { vec2 x; float y; } data;"
            "void main() { d = dvec3(1); f[0] = f[1] = data.y = 1.0; data.x = vec2(1); }", INTERLEAVED, "f");
    CAPTURE("struct S { float k; dvec2 d; }; layout(xfb_offset = 8) out S s; void main() { s.k = 1.0; }", INTERLEAVED, "s");
    CAPTURE("layout(xfb_offset = 0) out vec4 a; layout(xfb_offset = 8) out vec4 b; void main() { a = b = vec4(1); }", INTERLEAVED, "a");
}

static void subroutines(void) {
    int p = program(POSITION,
        "subroutine float F(); subroutine float G(); layout(index = 0) subroutine(F) float zero() { return 0.0; }"
        "layout(index = 1) subroutine(F, G) float one() { return 1.0; } layout(location = 0) subroutine uniform F f[2];"
        "layout(location = 2) subroutine uniform G g; out float o; void main() { o = f[0]() + f[1]() + g(); }");
    GL(LinkProgram, p); DO(UniformSubroutinesuiv, FRAGMENT, 3, (int[]){1, 0, 1}); GL(UseProgram, p);
    ASK(GetSubroutineIndex, p, FRAGMENT, "one"); ASK(GetSubroutineIndex, p, FRAGMENT, "two"); 
    ASK(GetSubroutineUniformLocation, p, FRAGMENT, "f[1]"); GET(1, GetProgramStageiv, p, FRAGMENT, 0x8E47); GET(1, GetProgramStageiv, p, FRAGMENT, 0x8DE5);
    DO(UniformSubroutinesuiv, FRAGMENT, 2, (int[]){1, 0}); DO(UniformSubroutinesuiv, FRAGMENT, 3, (int[]){1, 0, 5});
    DO(UniformSubroutinesuiv, FRAGMENT, 3, (int[]){1, 0, 0}); DO(UniformSubroutinesuiv, FRAGMENT, 3, (int[]){1, 0, 1});
    GET(1, GetUniformSubroutineuiv, FRAGMENT, 0); GET(1, GetUniformSubroutineuiv, FRAGMENT, 1); GET(1, GetUniformSubroutineuiv, FRAGMENT, 3);
    GL(UseProgram, 0);
}

static int separable(int stage, const char *text) {
    return GL(CreateShaderProgramv, stage, 2, (const char *[]){"#version 450\n", text});
}

static void pipelines(void) {
    int pipe, vertex = separable(VERTEX, "out gl_PerVertex { vec4 gl_Position; }; void main() { gl_Position = vec4(0); }");
    int fragment = separable(FRAGMENT, "layout(location = 0) uniform int n; out int o; void main() { o = n; }");
    int geometry = separable(GEOMETRY, "layout(lines, invocations = 2) in; layout(line_strip, max_vertices = 5) out; void main() {}");
    int whole = program(POSITION, WHITE), broken = separable(FRAGMENT, "?");
    GL(LinkProgram, whole);
    GET(1, GetProgramiv, broken, LINK_STATUS); GET(1, GetProgramiv, vertex, SEPARABLE); GET(1, GetProgramiv, vertex, ATTACHED_SHADERS);
    for (int name = 0x8916; name <= 0x8918; name++) GET(1, GetProgramiv, geometry, name);
    DO(GenProgramPipelines, -1, &pipe); DO(GenProgramPipelines, 1, &pipe); IS(IsProgramPipeline, pipe);
    DO(BindProgramPipeline, NO_NAME); DO(BindProgramPipeline, pipe); IS(IsProgramPipeline, pipe);
    DO(ValidateProgramPipeline, pipe); GET(1, GetProgramPipelineiv, pipe, VALIDATE_STATUS); GET(1, GetProgramPipelineiv, pipe, NO_ENUM);
    DO(UseProgramStages, pipe, 1, whole); DO(UseProgramStages, pipe, 2, broken); DO(UseProgramStages, pipe, 0x4000, vertex);
    DO(UseProgramStages, pipe, 4, geometry); DO(UseProgramStages, pipe, 2, fragment);
    DO(ValidateProgramPipeline, pipe); GET(1, GetProgramPipelineiv, pipe, VALIDATE_STATUS);
    DO(UseProgramStages, pipe, 5, vertex); GET(1, GetProgramPipelineiv, pipe, GEOMETRY);
    DO(ValidateProgramPipeline, pipe); GET(1, GetProgramPipelineiv, pipe, VALIDATE_STATUS);
    DO(Uniform1i, 0, 4); DO(ActiveShaderProgram, pipe, broken); DO(ActiveShaderProgram, pipe, fragment); DO(Uniform1i, 0, 4);
    GET(1, GetUniformiv, fragment, 0); DO(DeleteProgram, fragment); IS(IsProgram, fragment);
    DO(DeleteProgramPipelines, 1, &pipe); IS(IsProgram, fragment); IS(IsProgramPipeline, pipe);
    DO(ProgramParameteri, whole, SEPARABLE, 2); DO(ProgramParameteri, whole, NO_ENUM, 1);
}

static void binaries(void) {
    static char bytes[1 << 20];
    int p = program(POSITION, "layout(location = 4) uniform int n = 6; out int o; void main() { o = n; }"), copy = create_program();
    int length = 0, format = 0;
    GET(1, GetProgramiv, p, BINARY_LENGTH); DO(GetProgramBinary, p, COUNT(bytes), &length, &format, bytes);
    GL(LinkProgram, p); DO(GetProgramBinary, p, 4, &length, &format, bytes); DO(GetProgramBinary, p, COUNT(bytes), &length, &format, bytes);
    DO(ProgramBinary, copy, format, bytes, length); GET(1, GetProgramiv, copy, LINK_STATUS); GET(1, GetUniformiv, copy, 4);
    bytes[length / 2] ^= 1;
    DO(ProgramBinary, copy, format, bytes, length); GET(1, GetProgramiv, copy, LINK_STATUS); DO(ProgramBinary, copy, NO_ENUM, bytes, length);
}

static void use_egl(void) {
    void *egl = dlopen("libEGL.so.1", RTLD_NOW), *device = NULL;
    if (!egl || !(address = (void *(*)(const char *))dlsym(egl, "eglGetProcAddress")) || !address("eglQueryDevicesEXT")) exit(77);
#define EGL(name, ...) ((void *(*)())address("egl" #name))(__VA_ARGS__)
    /* The last device is Mesa's software one. */
    void *devices[16];
    EGL(QueryDevicesEXT, COUNT(devices), devices, v);
    if (v[0] == 0) exit(77);
    device = devices[v[0] - 1];
    void *display = EGL(GetPlatformDisplayEXT, 0x313F, device, NULL);
    EGL(Initialize, display, NULL, NULL);
    EGL(BindAPI, 0x30A2);
    void *context = EGL(CreateContext, display, NULL, NULL, (int[]){0x3098, 4, 0x30FB, 5, 0x30FD, 1, 0x3038});
    if (!context) exit(77);
    EGL(MakeCurrent, display, NULL, NULL, context);
}

int main(int argc, char **argv) {
    glslink_context *context = glslink_context_create("core");
    glslink_make_current(context);
    address = glslink_get_proc_address;
    if (argc > 1 && !strcmp(argv[1], "egl")) use_egl();
    objects(); bindings(); uniforms(); interfaces(); feedback(); subroutines(); pipelines(); binaries();
    glslink_context_destroy(context);
    return 0;
}
