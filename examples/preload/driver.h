/* What the parts of the preloaded driver share. See driver.c first. */
#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <glslink.h>

/* A plain OpenGL call goes to the system's driver, and OURS(glName) to glslink. */
#define OURS(name) ({ \
    static __thread __typeof__(&name) address; \
    address ? address : (address = (__typeof__(&name))glslink_get_proc_address(#name)); \
})

/* What the system's driver has made of one of glslink's programs. */
typedef struct {
    uint64_t translation; /* The id of the GLSL that it was linked from; 0 for none. */
    GLuint program;       /* 0 if the system's driver refused that. */
    GLint *locations;     /* Of each of the translation's uniforms. */
} Twin;

/* What stands beside one of the system's contexts. */
typedef struct {
    glslink_context *glslink;
    bool is_es;
    Twin *twins; /* By glslink's name of the program. */
    size_t twin_count;
    GLuint bound; /* The program that is current in the system's context. */
    GLenum error;
} Driver;

/* driver.c */
Driver *driver_create(void);
void driver_make_current(Driver *driver);
void driver_destroy(Driver *driver);
void *driver_entry_point(const char *name);

/* twin.c */
void twin_link(Twin *twin, GLuint program, const glslink_translation *glsl, bool is_es);
void twin_upload(const Twin *twin, GLuint program, const glslink_translation *glsl, const glslink_storage *changes);
void twin_clear(Twin *twin);
