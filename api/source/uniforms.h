/* What a script would have set on a material, or for all of them: values by name, and keywords. They are read
 * before the frame is planned, and given to each variant as it is first drawn. */
#pragma once

#include "api/source/source.h"
#include "renderer/ssa/module.h"

struct uniform_value {
    const char *name;
    enum { UNIFORM_UNREAD, UNIFORM_NUMBERS, UNIFORM_TEXTURE } kind;
    bool is_cube;
    bool was_declared; /* by a variant that was drawn, or by a property that hides it */
    struct sampler sampler;
    const double *numbers; /* in the working colour space, if they are a colour */
    int count;
    int width; /* they are a list of lists, each of this many; 0 if they are one list */
};

struct uniform_values {
    struct uniform_value *items; /* sorted by uniform_values_sort */
    int count;
    const char **keywords; /* those that are on */
    int keyword_count;
    /* Globals are given with no shader in mind, so a wrong shape shows only as one is drawn. This records the
     * failure, and returns false. */
    bool (*refuse)(void *context, const char *name, const char *expected);
    void *context;
};

void uniform_values_sort(struct uniform_values *values);
/* NULL if there is none, or no values. */
struct uniform_value *uniform_values_find(const struct uniform_values *values, const char *name);

/* Whether the numbers have a shape that suits the variable; if not, says what would. */
bool uniform_fits(const struct uniform_value *value, const struct ssa_variable *variable, char *expected,
                  size_t size);
/* Numbers that are left over are dropped, and words that are left over become 0. */
void uniform_store(const struct uniform_value *value, const struct ssa_variable *variable, uint32_t *words);

/* A property's default. Its numbers are kept in `room`. */
struct uniform_value uniform_default(const struct lab_property *property, bool linear, double room[4]);
/* Whether a texture property's files are colour, where the scene does not say. */
bool uniform_is_color_texture(const struct lab_property *property);
/* Brings a property's numbers, as written, to the working colour space. */
void uniform_decode(const struct lab_property *property, bool linear, double numbers[4]);
