/* Typed fields of a glTF document. */
#include "api/model/gltf/reader.h"

#include <float.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const json_t *field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

/* The value if it is as wanted, else NULL. */
static const json_t *expect(struct gltf *gltf, const json_t *value, bool as_wanted, const char *key,
                            const char *wanted)
{
    if (value && !as_wanted)
        (void)GLTF_FAIL(gltf, "\"%s\" must be %s", key, wanted);
    return as_wanted ? value : NULL;
}

/* The largest float is printed a little larger, and the largest double stands for infinity too. */
static double float_value(const json_t *value)
{
    return fmax(-FLT_MAX, fmin(json_number_value(value), FLT_MAX));
}

static bool is_whole(const json_t *value)
{
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= UINT32_MAX && number == floor(number);
}

const json_t *gltf_object(struct gltf *gltf, const json_t *object, const char *key)
{
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_object(value), key, "an object");
}

const json_t *gltf_array(struct gltf *gltf, const json_t *object, const char *key)
{
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_array(value), key, "an array");
}

const json_t *gltf_extension(struct gltf *gltf, const json_t *object, const char *name)
{
    return gltf_object(gltf, gltf_object(gltf, object, "extensions"), name);
}

const char *gltf_text(struct gltf *gltf, const json_t *object, const char *key, const char *absent)
{
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_string(value), key, "a string") ? json_string_value(value) : absent;
}

bool gltf_flag(struct gltf *gltf, const json_t *object, const char *key, bool absent)
{
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_boolean(value), key, "true or false") ? json_is_true(value) : absent;
}

double gltf_number(struct gltf *gltf, const json_t *object, const char *key, double absent)
{
    const json_t *value = field(object, key);
    return expect(gltf, value, json_is_number(value), key, "a number") ? float_value(value) : absent;
}

bool gltf_numbers(struct gltf *gltf, const json_t *object, const char *key, double *numbers, size_t count)
{
    const json_t *array = field(object, key);
    if (!array)
        return false;
    bool valid = json_array_size(array) == count;
    for (size_t i = 0; valid && i < count; i++)
        valid = json_is_number(json_array_get(array, i));
    if (!valid)
        return GLTF_FAIL(gltf, "\"%s\" must be %zu numbers", key, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = float_value(json_array_get(array, i));
    return true;
}

uint32_t gltf_whole(struct gltf *gltf, const json_t *object, const char *key, uint32_t absent)
{
    const json_t *value = field(object, key);
    return expect(gltf, value, is_whole(value), key, "a whole number from 0 to 4294967295")
               ? (uint32_t)json_number_value(value)
               : absent;
}

int gltf_choice(struct gltf *gltf, const json_t *object, const char *key, const char *const *choices)
{
    const char *text = gltf_text(gltf, object, key, choices[0]);
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(text, choices[i]) == 0)
            return i;
    (void)GLTF_FAIL(gltf, "\"%s\" cannot be \"%.60s\"", key, text);
    return 0;
}

int gltf_count(const struct gltf *gltf, const char *list)
{
    return (int)json_array_size(json_object_get(gltf->root, list));
}

const json_t *gltf_item(struct gltf *gltf, const char *list, int index)
{
    const json_t *item = json_array_get(json_object_get(gltf->root, list), (size_t)index);
    if (item && !json_is_object(item))
        (void)GLTF_FAIL(gltf, "each of \"%s\" must be an object", list);
    return json_is_object(item) ? item : NULL;
}

int gltf_as_index(struct gltf *gltf, const json_t *value, const char *list)
{
    int count = gltf_count(gltf, list);
    if (is_whole(value) && json_number_value(value) < count)
        return (int)json_number_value(value);
    if (json_is_number(value))
        (void)GLTF_FAIL(gltf, "there is no %s[%.10g]: the file has %d", list, json_number_value(value),
                        count);
    else
        (void)GLTF_FAIL(gltf, "an index into \"%s\" must be a number", list);
    return -1;
}

int gltf_index(struct gltf *gltf, const json_t *object, const char *key, const char *list)
{
    const json_t *value = field(object, key);
    return value ? gltf_as_index(gltf, value, list) : -1;
}

int gltf_required_index(struct gltf *gltf, const json_t *object, const char *key, const char *list)
{
    if (!field(object, key))
        (void)GLTF_FAIL(gltf, "\"%s\" is missing", key);
    return gltf_index(gltf, object, key, list);
}

const char *gltf_name(struct gltf *gltf, const json_t *object, const char *kind, int index)
{
    char name[256];
    const char *given = json_string_value(json_object_get(object, "name"));
    if (!given || !*given || strnlen(given, sizeof name) == sizeof name) {
        snprintf(name, sizeof name, "%s %d", kind, index);
        given = name;
    }
    return asset_copy_text(gltf->builder, given);
}
