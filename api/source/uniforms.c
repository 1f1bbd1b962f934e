#include "api/source/uniforms.h"

#include <stdio.h>
#include <stdlib.h>

/* Unity's, of which the first stands for any other name. */
static const struct {
    const char *name;
    vec4 color;
    bool is_color;
} default_textures[] = {
    {"gray", {0.5f, 0.5f, 0.5f, 0.5f}, true},
    {"white", {1, 1, 1, 1}, false},
    {"black", {0, 0, 0, 0}, false},
    {"red", {1, 0, 0, 0}, false},
    {"bump", {0.5f, 0.5f, 1, 1}, false},
    {"linearGray", {0.5f, 0.5f, 0.5f, 0.5f}, false},
    {"linearGrey", {0.5f, 0.5f, 0.5f, 0.5f}, false},
};

static int compare_values(const void *a, const void *b)
{
    return strcmp(((const struct uniform_value *)a)->name, ((const struct uniform_value *)b)->name);
}

void uniform_values_sort(struct uniform_values *values)
{
    if (values->count > 1)
        qsort(values->items, (size_t)values->count, sizeof *values->items, compare_values);
}

struct uniform_value *uniform_values_find(const struct uniform_values *values, const char *name)
{
    if (!values || !values->count)
        return NULL;
    return bsearch(&(struct uniform_value){.name = name}, values->items, (size_t)values->count,
                   sizeof *values->items, compare_values);
}

/* A script gives four numbers for any vector, and sixteen for any matrix. */
static bool element_fits(int count, const struct ssa_variable *variable)
{
    if (variable->rows > 1)
        return count == 16 || count == variable->rows * variable->columns;
    return variable->columns == 1 ? count == 1 : count >= 1 && count <= 4;
}

bool uniform_fits(const struct uniform_value *value, const struct ssa_variable *variable, char *expected,
                  size_t size)
{
    int element = variable->rows * variable->columns;
    const char *one = variable->rows > 1      ? "a matrix of 16 numbers, row by row"
                      : variable->columns > 1 ? "a vector of up to 4 numbers"
                                              : "a number";
    if (!variable->length) {
        snprintf(expected, size, "%s", one);
        return value->width ? variable->rows > 1 && value->width <= 4 && value->count <= 4 * value->width
                            : element_fits(value->count, variable);
    }
    snprintf(expected, size, "a list of up to %d, each %s", variable->length, one);
    return value->width
               ? element_fits(value->width, variable) && value->count / value->width <= variable->length
               : value->count % element == 0 && value->count / element <= variable->length;
}

static uint32_t word_of(double number, enum ssa_scalar scalar)
{
    if (scalar == SSA_BOOL)
        return number != 0;
    if (scalar != SSA_FLOAT)
        return (uint32_t)(int64_t)fmin(fmax(number, INT32_MIN), scalar == SSA_INT ? INT32_MAX : UINT32_MAX);
    float single = (float)number;
    uint32_t word;
    memcpy(&word, &single, sizeof word);
    return word;
}

void uniform_store(const struct uniform_value *value, const struct ssa_variable *variable, uint32_t *words)
{
    int given = !variable->length ? value->count
                : value->width    ? value->width
                                  : variable->rows * variable->columns;
    int row_step = value->width && !variable->length ? value->width : given == 16 ? 4 : variable->columns;
    for (int64_t element = 0; element < max_int(variable->length, 1); element++)
        for (int row = 0; row < variable->rows; row++)
            for (int column = 0; column < variable->columns; column++) {
                int64_t within = row * row_step + column, at = element * given + within;
                bool has = column < row_step && within < given && at < value->count;
                *words++ = word_of(has ? value->numbers[at] : 0, variable->scalar);
            }
}

bool uniform_is_color_texture(const struct lab_property *property)
{
    return !(property->attributes & LAB_NORMAL) && !tag_matches(property->texture, "bump");
}

void uniform_decode(const struct lab_property *property, bool linear, double numbers[4])
{
    bool encoded = property->type == LAB_COLOR || property->attributes & LAB_GAMMA;
    for (int i = 0; linear && encoded && i < 3; i++)
        numbers[i] = srgb_decode((float)fmin(numbers[i], 1e12));
}

struct uniform_value uniform_default(const struct lab_property *property, bool linear, double room[4])
{
    struct uniform_value value = {.name = property->name, .kind = UNIFORM_NUMBERS, .numbers = room};
    if (property->type < LAB_2D) {
        value.count = property->type < LAB_COLOR ? 1 : 4;
        for (int i = 0; i < 4; i++)
            room[i] = property->value[i];
        uniform_decode(property, linear, room);
        return value;
    }
    size_t index = COUNT_OF(default_textures) - 1;
    while (index && !tag_matches(property->texture, default_textures[index].name))
        index--;
    vec4 color = default_textures[index].color;
    if (linear && default_textures[index].is_color)
        color.x = color.y = color.z = srgb_decode(color.x);
    value.kind = UNIFORM_TEXTURE;
    value.sampler = sampler_of(NULL, color);
    return value;
}
