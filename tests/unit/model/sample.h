/* Generated glTF files, and a load to read them with. JSON here is written with single quotes. */
#pragma once

#include "api/json/parse.h"
#include "api/model/model.h"

#include <criterion/criterion.h>

enum { I8 = 5120, U8 = 5121, I16 = 5122, U16 = 5123, U32 = 5125, F32 = 5126 };

/* The tests' fixtures. */
void sample_begin(void);
void sample_end(void);

extern struct sample {
    struct api *api;
    struct api_request request;
    struct api_part parts[4];
    struct model_options options;
    struct problem problem;
    struct warnings warnings;
    struct runner runner;
    struct workspace work;
    struct load *load;
    json_t *views, *accessors;
    uint8_t binary[1 << 16];
    size_t binary_bytes;
    uint8_t *glb;
} sample;

json_t *sample_json(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Each returns the new item's index. */
int sample_view(const void *data, size_t size);
int sample_bare_accessor(json_t *accessor);
int sample_accessor(const char *type, int component_type, const void *data, size_t size);
#define ACCESSOR(type, component_type, c_type, ...) \
    sample_accessor(type, component_type, (c_type[]){__VA_ARGS__}, sizeof((c_type[]){__VA_ARGS__}))
#define FLOATS(type, ...) ACCESSOR(type, F32, float, __VA_ARGS__)
/* Adds (0, 0, 0), (1, 0, 0) and (0, 1, 0). */
int sample_triangle(void);
/* Merges keys into an accessor or a view, and releases them. */
void sample_amend(json_t *list, int index, json_t *keys);

/* Loads a file in a new load, as a new request would. NULL on failure. */
const struct model *sample_load_file(const char *name, const void *content, size_t size);
/* Completes a document with the views and accessors so far, releases it, and packs it as a GLB file. */
struct bytes sample_pack(json_t *document);
const struct model *sample_try(json_t *document);
/* The same, asserting success. */
const struct model *sample_load(json_t *document);
#define LOAD(...) sample_load(sample_json(__VA_ARGS__))

/* Asserts a 422 whose detail has these words. */
void assert_refused(const struct model *model, const char *words);
#define REFUSED(words, ...) assert_refused(sample_try(sample_json(__VA_ARGS__)), words)

/* A mesh of accessor 0, and that at a node. */
#define MESH "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}]"
#define MESH_NODE MESH ", 'nodes': [{'mesh': 0}]"

const struct vertex *corner_vertex(const struct model *model, int part, int corner);
/* In the model's space. */
vec3 corner_position(const struct model *model, int part, int corner);

#define assert_near(actual, x_, y_, z_)                                                                     \
    do {                                                                                                    \
        vec3 got = (actual);                                                                                \
        cr_assert(vec3_length(vec3_sub(got, (vec3){x_, y_, z_})) < 2e-4f, "got (%g, %g, %g)", got.x, got.y, \
                  got.z);                                                                                   \
    } while (0)
