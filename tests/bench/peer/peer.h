/* The peer's picture of a scene: static geometry in world space, cut up for culling. */
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <cglm/cglm.h>
#include <err.h>
#include <jansson.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define die(...) errx(1, __VA_ARGS__)

/* OpenGL takes an offset into a buffer as a pointer. */
static inline void *buffer_offset(size_t bytes)
{
    return (void *)bytes; /* NOLINT(performance-no-int-to-ptr) */
}

enum { MAX_LAMPS = 64, MAX_SUNS = 4 };

typedef struct {
    vec3 position, normal;
    vec2 uv;
} Vertex;
typedef struct {
    vec3 vector, color;
    float range;
} Light; /* vector: a position, or the way light travels */
typedef enum { UNLIT, LAMBERT, BLINN_PHONG } Shading;
typedef enum { OPAQUE, CUTOUT, TRANSPARENT } Mode;

typedef struct {
    Shading shading;
    Mode mode;
    int queue;
    float color[4], specular[4], st[4], gloss, cutoff;
    GLuint texture;
} Material;

/* Neighbouring triangles, culled together by their bounding sphere and the cone of their normals. */
typedef struct {
    vec3 centre, axis;
    float radius, sine;
    uint32_t first, count;
} Cluster;

typedef struct {
    GLuint id;
    GLint view, shadow_view, data;
    unsigned pass;
} Program;

/* Clusters of one object that the same point lights reach: one draw call. */
typedef struct {
    const Material *material;
    vec3 centre;
    uint64_t lamps;
    int first, count;
    float distance;
    Program *color, *depth;
} Batch;

typedef struct {
    int width, height, samples;
    float background[4], ambient[4], fov, near, far;
    vec3 eye, target, bounds[2];
    Light suns[MAX_SUNS], lamps[MAX_LAMPS]; /* suns[0] is the shadowed one, if shadow_size is set */
    int sun_count, lamp_count, shadow_size, cluster_count, batch_count, triangles;
    bool blends;
    Material *materials; /* one for each object */
    Cluster *clusters;
    Batch *batches;
} Scene;

/* Ways to draw the same picture. */
enum {
    PREPASS = 1, /* lay down depth first */
    ENCODE = 2,  /* an RGBA8 target, sRGB-encoded by the shader; never with blending */
    DECODE = 4,  /* filter texels as RGBA8, then decode in the shader */
    FLOAT = 8,   /* blend in a float target, and encode once at the end */
    FLUSH = 16,  /* flush often, so that rasterising overlaps vertex work */
    BRANCH = 32, /* branch around dark lights, for drivers that can skip code */
};

void scene_load(Scene *s, const char *path); /* leaves the geometry bound */
void read_numbers(json_t *array, float *out, size_t count);
Program *color_program(const Scene *s, const Batch *b, int options);
Program *depth_program(const Material *m);
Program *resolve_program(int samples, int options);
void render_setup(Scene *s, int chosen);
void render_frame(Scene *s, uint8_t *rgba);
