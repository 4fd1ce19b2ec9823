/* An ordinary OpenGL ES 2 program, for examples/preload to serve. Exit status 77: EGL has no driver for it. */
#include <assert.h>
#include <dlfcn.h>
#include <stddef.h>

enum { NO_EGL = 77, GLSLINKS_BINARY_FORMAT = 0x474C4E4B };

static void *(*address)(const char *);

/* Every call passes only integers and pointers, so one unprototyped function type serves them all. */
#define GL(name, ...) ((int (*)())address("gl" #name))(__VA_ARGS__)
#define EGL(name, ...) ((void *(*)())address("egl" #name))(__VA_ARGS__)

static void attach(int program, int stage, const char *text) {
    int shader = GL(CreateShader, stage);
    GL(ShaderSource, shader, 1, &text, NULL);
    GL(CompileShader, shader);
    GL(AttachShader, program, shader);
}

static unsigned draw(void) {
    unsigned char pixel[4] = {0};
    GL(DrawArrays, 4, 0, 3);
    GL(ReadPixels, 0, 0, 1, 1, 0x1908, 0x1401, pixel);
    return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

int main(void) {
    void *egl = dlopen("libEGL.so.1", RTLD_NOW), *config = NULL;
    int count = 0, format = 0;
    if (!egl || !(address = (void *(*)(const char *))dlsym(egl, "eglGetProcAddress"))) return NO_EGL;
    /* Mesa's surfaceless platform, with an RGB pbuffer of one pixel. */
    void *display = EGL(GetPlatformDisplay, 0x31DD, NULL, NULL);
    EGL(Initialize, display, NULL, NULL);
    EGL(ChooseConfig, display, (int[]){0x3033, 1, 0x3040, 4, 0x3024, 8, 0x3038}, &config, 1, &count);
    if (count == 0) return NO_EGL;
    void *surface = EGL(CreatePbufferSurface, display, config, (int[]){0x3057, 1, 0x3056, 1, 0x3038});
    EGL(MakeCurrent, display, surface, surface, EGL(CreateContext, display, config, NULL, (int[]){0x3098, 2, 0x3038}));
    GL(GetIntegerv, 0x87FF, &format);
    assert(format == GLSLINKS_BINARY_FORMAT);

    /* GLSL ES 3.00 reserves `smooth` and `centroid`, so the system's driver sees other names. */
    int program = ((int (*)(void))address("glCreateProgram"))();
    attach(program, 0x8B31, "attribute vec2 smooth; void main() { gl_Position = vec4(smooth, 0, 1); }");
    attach(program, 0x8B30, "uniform lowp vec3 centroid[2]; void main() { gl_FragColor = vec4(centroid[0] + centroid[1], 1); }");
    GL(BindAttribLocation, program, 5, "smooth");
    GL(LinkProgram, program);
    GL(UseProgram, program);
    static const float corners[] = {-1, -1, 3, -1, -1, 3};
    GL(VertexAttribPointer, 5, 2, 0x1406, 0, 0, corners);
    GL(EnableVertexAttribArray, 5);

    GL(Uniform3fv, GL(GetUniformLocation, program, "centroid"), 2, (float[]){1, 0, 0, 0, 1, 0});
    assert(draw() == 0xFFFF00);
    GL(Uniform3fv, GL(GetUniformLocation, program, "centroid[1]"), 1, (float[]){0, 0, 1});
    assert(draw() == 0xFF00FF);
    GL(LinkProgram, program);
    assert(draw() == 0 && ((int (*)(void))address("glGetError"))() == 0);
    return 0;
}
