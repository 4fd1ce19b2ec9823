/* The entry points and rules that Mesa lacks or departs from, so that script.c cannot hold them. */
#include "support.h"

enum {
    SHADER = 0x82E1, PROGRAM, PROGRAM_OBJECT = 0x8B40, OBJECT_TYPE = 0x8B4E, SOURCE_LENGTH = 0x8B88,
    SHADER_INCLUDE = 0x8DAE, NAMED_STRING_LENGTH = 0x8DE9, LANGUAGE_VERSION = 0x8B8C, MAJOR_VERSION = 0x821B,
    MAX_CLIP_PLANES = 0x0D32, MAX_COMPILER_THREADS = 0x91B0, MAX_PATCH_VERTICES = 0x8E7D, ACTIVE_UNIFORM_BLOCKS = 0x8A36,
};

static void in_context(const char *target, void (*test)(void)) {
    glslink_context *context = glslink_context_create(target);
    glslink_make_current(context);
    test();
    assert(ERROR() == 0);
    glslink_context_destroy(context);
}

static void aliases(void) {
    const char *same[][2] = {
        {"glUniform4fvARB", "glUniform4fv"}, {"glUniformMatrix3fvARB", "glUniformMatrix3fv"},
        {"glUniform2uiEXT", "glUniform2ui"}, {"glProgramUniformMatrix2x3fvEXT", "glProgramUniformMatrix2x3fv"},
        {"glUseProgramObjectARB", "glUseProgram"}, {"glProgramBinaryOES", "glProgramBinary"},
        {"glObjectLabelKHR", "glObjectLabel"}, {"glUseProgramStagesEXT", "glUseProgramStages"},
    };
    for (size_t i = 0; i < sizeof same / sizeof *same; i++) {
        assert(glslink_get_proc_address(same[i][0]) && glslink_get_proc_address(same[i][0]) == glslink_get_proc_address(same[i][1]));
    }
    const char *none[] = {"glGetProgramivARB", "glIsProgramARB", "glUniform1fEXT", "glUniformMatrix2x3fvARB", "glUniform5fARB", "ARB"};
    for (size_t i = 0; i < sizeof none / sizeof *none; i++) assert(!glslink_get_proc_address(none[i]));
}

static void objects(void) {
    char text[16];
    int length = 0, name = GL(CreateShaderObjectARB, VERTEX), program = GL0(CreateProgramObjectARB);
    GL(ShaderSource, name, 2, (const char *[]){"// \xE9\n", "int a;"}, (int[]){6, -1});
    GL(GetShaderSource, name, sizeof text, NULL, text);
    assert(!strcmp(text, "// \xE9\nint a;") && of_shader(name, SOURCE_LENGTH) == 12);

    GL(GetObjectParameterivARB, program, OBJECT_TYPE, &length);
    assert(length == PROGRAM_OBJECT);
    FAILS(INVALID_OPERATION, GetObjectParameterivARB, name, LINK_STATUS, &length);
    FAILS(INVALID_VALUE, GetInfoLogARB, 99, sizeof text, NULL, text);

    GL(ObjectLabel, PROGRAM, program, 3, "water");
    GL(GetObjectLabel, PROGRAM, program, 0, &length, NULL);
    GL(GetObjectLabelEXT, PROGRAM_OBJECT, program, sizeof text, NULL, text);
    assert(length == 3 && !strcmp(text, "wat"));
    FAILS(INVALID_VALUE, ObjectLabel, SHADER, program, -1, "x");
    FAILS(INVALID_OPERATION, LabelObjectEXT, PROGRAM_OBJECT, name, 0, "x");
    GL(DeleteObjectARB, program);
    assert(!(GL(IsProgram, program) & 1));

    GL(NamedStringARB, SHADER_INCLUDE, 6, "/a/./b and more", 3, "one and more");
    GL(GetNamedStringivARB, -1, "/a/b", NAMED_STRING_LENGTH, &length);
    assert(length == 4 && !(GL(IsNamedStringARB, -1, NULL) & 1) && ERROR() == 0);
    FAILS(INVALID_VALUE, CompileShaderIncludeARB, name, 1, (const char *[]){"relative"}, NULL);

    assert(integer(MAX_COMPILER_THREADS) == -1 && integer(MAJOR_VERSION) == 4);
    assert(!strcmp(TEXT(GetStringi, LANGUAGE_VERSION, 0), "460 compatibility"));
    program = use("void main() { gl_Position = vec4(0); }", "void main() {}");
    assert(GL(GetSubroutineUniformLocation, program, GEOMETRY, "f") == -1);
}

static void es20(void) {
    int program = use("uniform vec4 u; void main() { gl_Position = u; }", "void main() {}");
    FAILS(INVALID_ENUM, CreateShader, COMPUTE);
    FAILS(INVALID_ENUM, GetProgramiv, program, ACTIVE_UNIFORM_BLOCKS, NULL);
    FAILS(INVALID_ENUM, GetIntegerv, MAJOR_VERSION, NULL);
    FAILS(INVALID_ENUM, GetIntegerv, MAX_PATCH_VERTICES, NULL);
    FAILS(INVALID_OPERATION, GetUniformBlockIndex, program, "B");
    FAILS(INVALID_OPERATION, ProgramUniform4fv, program, 0, 1, (float[4]){0});
    FAILS(INVALID_OPERATION, Uniform1ui, -1, 0);
    FAILS(0, Uniform4fv, 0, 1, (float[4]){0});
}

static void gl21(void) { assert(integer(MAX_CLIP_PLANES) == 6); }

static void an_extension_brings_its_calls(void) {
    glslink_context *context = glslink_context_create("gl33");
    glslink_make_current(context);
    int pipeline = 0;
    FAILS(INVALID_OPERATION, GenProgramPipelines, 1, &pipeline);
    glslink_set_extension(context, "GL_ARB_separate_shader_objects", true);
    FAILS(0, GenProgramPipelines, 1, &pipeline);
    FAILS(INVALID_VALUE, UseProgramStages, pipeline, 0x20, 0);
    glslink_context_destroy(context);
}

int main(void) {
    aliases();
    in_context("compat", objects);
    in_context("es20", es20);
    in_context("gl21", gl21);
    an_extension_brings_its_calls();
    return 0;
}
