/* Gets an application's calls to driver.c, and follows its GLX and EGL contexts. A real driver has all this already.
 *
 * It needs glibc and libglvnd. It serves the programs that look OpenGL's functions up by name, as nearly all do through
 * their toolkit. A program that links against them directly is not served. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

#define EXPORT __attribute__((visibility("default")))

typedef void *LookUp(void *library, const char *name);

static LookUp *system_dlsym(void) { return (LookUp *)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34"); }

/* The system's own version of the function that this is used in. */
#define SYSTEM(library, function) ((__typeof__(&function))system_dlsym()(dlopen(library, RTLD_LAZY), #function))
#define GLX(function) SYSTEM("libGLX.so.0", function)
#define EGL(function) SYSTEM("libEGL.so.1", function)

/* A context of the system's. One that is destroyed while it is current lasts until it no longer is. */
typedef struct Context {
    struct Context *next;
    void *handle; /* NULL once it is destroyed. */
    bool is_current;
    Driver *driver;
} Context;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Context *contexts;
static __thread Context *current;

static Context *find(void *handle) {
    Context *context = contexts;
    while (context && context->handle != handle) context = context->next;
    return context;
}

static void collect(void) {
    for (Context **link = &contexts; *link;) {
        Context *context = *link;
        if (context->handle || context->is_current) {
            link = &context->next;
        } else {
            *link = context->next;
            driver_destroy(context->driver);
            free(context);
        }
    }
}

static int made_current(void *handle, int succeeded) {
    if (!succeeded) return succeeded;
    pthread_mutex_lock(&lock);
    if (current) current->is_current = false;
    current = handle ? find(handle) : NULL;
    if (handle && !current) {
        if (!(current = malloc(sizeof *current))) abort();
        *current = (Context){.next = contexts, .handle = handle, .driver = driver_create()};
        contexts = current;
    }
    if (current) current->is_current = true;
    driver_make_current(current ? current->driver : NULL);
    collect();
    pthread_mutex_unlock(&lock);
    return succeeded;
}

static void destroyed(void *handle) {
    pthread_mutex_lock(&lock);
    Context *context = find(handle);
    if (context) context->handle = NULL;
    collect();
    pthread_mutex_unlock(&lock);
}

EXPORT int glXMakeCurrent(void *display, unsigned long drawable, void *context) {
    return made_current(context, GLX(glXMakeCurrent)(display, drawable, context));
}

EXPORT int glXMakeContextCurrent(void *display, unsigned long draw, unsigned long read, void *context) {
    return made_current(context, GLX(glXMakeContextCurrent)(display, draw, read, context));
}

EXPORT unsigned eglMakeCurrent(void *display, void *draw, void *read, void *context) {
    return made_current(context, EGL(eglMakeCurrent)(display, draw, read, context));
}

EXPORT void glXDestroyContext(void *display, void *context) {
    destroyed(context);
    GLX(glXDestroyContext)(display, context);
}

EXPORT unsigned eglDestroyContext(void *display, void *context) {
    destroyed(context);
    return EGL(eglDestroyContext)(display, context);
}

static void *replacement(const char *name);

EXPORT void *glXGetProcAddress(const char *name) { return replacement(name) ?: GLX(glXGetProcAddress)(name); }
EXPORT void *glXGetProcAddressARB(const char *name) { return glXGetProcAddress(name); }
EXPORT void *eglGetProcAddress(const char *name) { return replacement(name) ?: EGL(eglGetProcAddress)(name); }

/* The tail call keeps the caller's address, by which glibc resolves RTLD_NEXT. */
EXPORT __attribute__((optimize("O2"))) void *dlsym(void *library, const char *name) {
    void *replaced = library == RTLD_NEXT ? NULL : replacement(name);
    return replaced ? replaced : system_dlsym()(library, name);
}

static void *replacement(const char *name) {
#define REPLACE(function) if (!strcmp(name, #function)) return function
    REPLACE(glXMakeCurrent);
    REPLACE(glXMakeContextCurrent);
    REPLACE(glXDestroyContext);
    REPLACE(glXGetProcAddress);
    REPLACE(glXGetProcAddressARB);
    REPLACE(eglMakeCurrent);
    REPLACE(eglDestroyContext);
    REPLACE(eglGetProcAddress);
    return strncmp(name, "gl", 2) ? NULL : driver_entry_point(name);
}
