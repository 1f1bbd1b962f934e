#include "api/scene/materials/uniforms.h"

#include "api/scene/resources/buffers.h"
#include "api/scene/resources/textures.h"
#include "api/scene/settings/cameras.h"
#include "api/source/declarations.h"
#include "api/source/passes.h"

#include <float.h>
#include <stdio.h>

enum { MATRIX_NUMBERS = 16 };

bool shader_has_source(const struct shader *shader)
{
    while (shader && !shader->source)
        shader = shader->fallback;
    return shader != NULL;
}

static bool read_scalar(const struct node *node, double *number)
{
    float checked;
    *number = json_is_boolean(node->json) ? json_is_true(node->json) : json_number_value(node->json);
    return json_is_boolean(node->json) || node_number(node, -FLT_MAX, FLT_MAX, &checked);
}

/* A number, a colour in a string, or a flat list of at most `room`. */
static bool read_element(const struct node *node, bool decodes, size_t room, double *numbers)
{
    if (json_is_string(node->json)) {
        vec4 color;
        if (!node_encoded_color(node, &color))
            return false;
        color = color_decoded(color, decodes);
        memcpy(numbers, (double[]){color.x, color.y, color.z, color.w}, sizeof(double[4]));
        return true;
    }
    if (!json_is_array(node->json))
        return read_scalar(node, numbers);
    if (json_array_size(node->json) > room)
        return node_fail(node, "must be a vector, or a matrix of 16 numbers");
    for (size_t i = 0; i < json_array_size(node->json); i++) {
        struct node item = node_item(node, i);
        if (!read_scalar(&item, &numbers[i]))
            return false;
    }
    return true;
}

static size_t element_size(const json_t *json)
{
    return json_is_string(json) ? 4 : json_is_array(json) ? json_array_size(json) : 1;
}

/* Numbers arrive as written. Only a colour in a string is known to be one. */
static bool read_numbers(struct scene_reading *reading, const struct node *node, struct uniform_value *value)
{
    size_t length = element_size(node->json), width = 0;
    for (size_t i = 0; i < json_array_size(node->json); i++) {
        const json_t *item = json_array_get(node->json, i);
        if ((json_is_array(item) || json_is_string(item)) && element_size(item) > width)
            width = element_size(item) < MATRIX_NUMBERS ? element_size(item) : MATRIX_NUMBERS;
    }
    size_t count = length * (width ? width : 1);
    if (count > INT32_MAX)
        return node_fail(node, "is too long");
    double *numbers = LOAD_NEW(reading->load, double, count + 4);
    *value = (struct uniform_value){.name = node->key,
                                    .kind = UNIFORM_NUMBERS,
                                    .numbers = numbers,
                                    .count = (int)count,
                                    .width = (int)width};
    if (!numbers || !width)
        return numbers && read_element(node, reading->scene.linear, length, numbers);
    for (size_t i = 0; i < length; i++) {
        struct node item = node_item(node, i);
        if (!read_element(&item, reading->scene.linear, width, numbers + i * width))
            return false;
    }
    return true;
}

/* Components that are left out keep their defaults, but a colour's alpha is 1. */
static bool read_property(struct scene_reading *reading, const struct node *node,
                          const struct lab_property *property, struct uniform_value *value)
{
    double *numbers = LOAD_NEW(reading->load, double, 4);
    if (!numbers)
        return false;
    *value = uniform_default(property, false, numbers);
    size_t count = json_array_size(node->json);
    bool is_text = json_is_string(node->json);
    if (property->type == LAB_COLOR && !is_text && count != 3 && count != 4)
        return node_encoded_color(node, &(vec4){0});
    if (property->type == LAB_VECTOR && (count < 2 || count > 4))
        return node_fail(node, "must be an array of 2 to 4 numbers");
    if (property->type == LAB_COLOR)
        numbers[3] = 1;
    if (!(property->type < LAB_COLOR ? read_scalar(node, numbers) : read_element(node, false, 4, numbers)))
        return false;
    if (property->type == LAB_COLOR && !(property->attributes & LAB_HDR) &&
        fmax(fmax(numbers[0], numbers[1]), numbers[2]) > MAX_CHANNEL)
        return node_fail(node, "is too large: 1 is full, not 255");
    uniform_decode(property, reading->scene.linear, numbers);
    return true;
}

static bool is_texture(struct declaration declared)
{
    return declared.texture || (declared.property && declared.property->type >= LAB_2D);
}

static bool read_texture(struct scene_reading *reading, const struct node *node, struct declaration declared,
                         bool alpha_is_coverage, struct uniform_value *value)
{
    const struct lab_property *property = declared.property;
    if (property && property->type == LAB_OTHER_TEXTURE)
        return node_fail(node, "is a 3D or array texture, which rasterd does not support");
    *value =
        (struct uniform_value){.name = node->key,
                               .kind = UNIFORM_TEXTURE,
                               .is_cube = property ? property->type == LAB_CUBE : declared.texture->is_cube,
                               .sampler = sampler_of(NULL, (vec4){0})};
    int use = (!property || uniform_is_color_texture(property) ? texture_color_use(reading) : 0) |
              (value->is_cube      ? TEXTURE_CUBE
               : alpha_is_coverage ? TEXTURE_COVERAGE
                                   : 0);
    if (!texture_bind(reading, node, use, &value->sampler))
        return false;
    /* UnpackNormal scales x by alpha. */
    if (!value->sampler.texture && node_is(node, "bump"))
        value->sampler.constant = (vec4){0.5f, 0.5f, 1, 1};
    return true;
}

static bool read_declared(struct scene_reading *reading, const struct node *node, struct declaration declared,
                          bool alpha_is_coverage, struct uniform_value *value)
{
    char expected[96];
    if (is_texture(declared))
        return read_texture(reading, node, declared, alpha_is_coverage, value);
    if (declared.property)
        return read_property(reading, node, declared.property, value);
    bool is_scalar = declared.variable->rows * declared.variable->columns == 1;
    bool readable = !json_is_object(node->json) && !(is_scalar && json_is_string(node->json));
    *value = (struct uniform_value){.count = -1};
    if (readable && !read_numbers(reading, node, value))
        return false;
    return (uniform_fits(value, declared.variable, expected, sizeof expected) && readable) ||
           node_fail(node, "must be %s", expected);
}

static struct uniform_values *create_values(struct load *load, const struct node *object, size_t keyword_room)
{
    struct uniform_values *values =
        node_expect_object(object) ? LOAD_NEW(load, struct uniform_values, 1) : NULL;
    size_t count = json_object_size(object->json);
    if (!values || (count && !(values->items = LOAD_NEW(load, struct uniform_value, count))) ||
        (keyword_room && !(values->keywords = LOAD_NEW(load, const char *, keyword_room))))
        return NULL;
    return values;
}

static bool refuse_global(void *context, const char *name, const char *expected)
{
    struct scene_reading *reading = context;
    struct node all = node_member(&reading->sections.settings, "globals"), node = node_member(&all, name);
    return node_fail(&node, "must be %s", expected);
}

bool globals_read(struct scene_reading *reading, const struct node *node)
{
    if (!node->json)
        return true;
    struct uniform_values *globals = reading->sources.globals = create_values(reading->load, node, 0);
    if (!globals)
        return false;
    globals->refuse = refuse_global;
    globals->context = reading;
    FOR_EACH_MEMBER(member, node) {
        struct uniform_value *value = &globals->items[globals->count++];
        value->name = member.key;
        if (!buffer_check(reading, &member))
            return false;
        const char *text = json_string_value(member.json);
        if (!json_is_object(member.json) && (!text || *text == '#') && !read_numbers(reading, &member, value))
            return false;
    }
    uniform_values_sort(globals);
    return true;
}

bool globals_read_for(struct scene_reading *reading, const struct shader *shader)
{
    struct uniform_values *globals = reading->sources.globals;
    if (!globals || !shader_has_source(shader))
        return true;
    struct memo *memo = reading_memo(reading, (struct memo){.kind = MEMO_GLOBALS_READ, .source = shader});
    if (!memo || memo->value)
        return memo != NULL;
    memo->value = globals;
    struct node all = node_member(&reading->sections.settings, "globals");
    for (struct uniform_value *value = globals->items; value && value < globals->items + globals->count;
         value++) {
        struct node node = node_member(&all, value->name);
        struct declaration declared;
        if (value->kind == UNIFORM_UNREAD &&
            !(shader->source && source_property(shader->source, value->name)) &&
            (!source_find_declaration(shader, NULL, value->name, &declared) ||
             (declaration_exists(declared) && !read_declared(reading, &node, declared, false, value))))
            return false;
    }
    return true;
}

void globals_warn(struct scene_reading *reading)
{
    const struct uniform_values *globals = reading->sources.globals;
    struct node all = node_member(&reading->sections.settings, "globals");
    for (int i = 0; globals && i < globals->count; i++) {
        struct node node = node_member(&all, globals->items[i].name);
        if (!globals->items[i].was_declared)
            node_warn(&node,
                      "has no effect: nothing that was drawn reads it, or its material has a value or a "
                      "property of that name");
    }
}

struct material_reader {
    struct scene_reading *reading;
    const struct shader *shaders[2]; /* its own, and the camera's replacement or NULL */
    const struct program_set *programs;
    struct uniform_values *values;
};

static bool read_keywords(struct material_reader *reader, const struct node *list)
{
    for (size_t i = 0; i < json_array_size(list->json); i++) {
        struct node item = node_item(list, i);
        struct suggestion nearest = {0};
        if (!node_text(&item, &nearest.wrong))
            return false;
        if (!source_has_keyword(reader->shaders[0], &nearest) &&
            !(reader->shaders[1] && source_has_keyword(reader->shaders[1], &nearest)))
            return node_fail_unknown(
                &item, "keyword", &nearest,
                "a shader declares its keywords with #pragma multi_compile or shader_feature");
        reader->values->keywords[reader->values->keyword_count++] = nearest.wrong;
    }
    return true;
}

static bool lists_any(const struct uniform_values *values, int listed, const struct lab_property *property)
{
    for (int k = 0; k < property->keyword_count; k++)
        for (int i = 0; property->keywords[k] && i < listed; i++)
            if (strcmp(values->keywords[i], property->keywords[k]) == 0)
                return true;
    return false;
}

/* A property's default gives way to a keyword of its own that the material lists. */
static bool add_property_keywords(struct uniform_values *values, const struct lab_shader *lab,
                                  const struct node *properties)
{
    int listed = values->keyword_count;
    for (int i = 0; lab && i < lab->property_count; i++) {
        const struct lab_property *property = &lab->properties[i];
        if (!property->keyword_count || property->type >= LAB_COLOR)
            continue;
        struct node given = node_member(properties, property->name);
        double number = property->value[0];
        if (given.json && !read_scalar(&given, &number))
            return false;
        const char *keyword = lab_property_keyword(property, (float)number);
        if (keyword && (given.json || !lists_any(values, listed, property)))
            values->keywords[values->keyword_count++] = keyword;
    }
    return true;
}

static bool programs_have(const struct program_set *set, const char *key)
{
    bool is_tiling;
    for (int i = 0; i < set->count; i++)
        if (program_find_key(set->programs[i], key, &is_tiling) >= 0)
            return true;
    return false;
}

static bool refuse_name(const struct material_reader *reader, const struct node *member)
{
    struct suggestion nearest = {.wrong = member->key};
    for (int i = 0; i < 2; i++)
        if (reader->shaders[i] && !source_offer_declarations(reader->shaders[i], &nearest))
            return false;
    const struct property *property;
    for (int k = 0; k < reader->programs->count; k++)
        for (int i = 0; (property = program_property(reader->programs->programs[k], i)); i++)
            suggestion_offer(&nearest, property->name);
    const struct source_shader *source = reader->shaders[0]->source;
    char hint[600] = "the code declares no such uniform, and the properties are ";
    for (int i = 0; source && i < source->lab->property_count; i++)
        list_append(hint, sizeof hint, source->lab->properties[i].name);
    return node_fail_unknown(member, "property", &nearest,
                             source && source->lab->property_count ? hint
                                                                   : "the code declares no such uniform");
}

/* A value that a built-in shader has read reaches a replacement from there. */
static bool find_declaration(const struct material_reader *reader, const struct node *member,
                             struct declaration *declared)
{
    const struct shader *own = reader->shaders[0], *replacement = reader->shaders[1];
    if (!source_find_declaration(own, reader->values, member->key, declared))
        return false;
    if (declaration_exists(*declared))
        return true;
    if (!own->source && programs_have(reader->programs, member->key))
        return true;
    if (replacement && !source_find_declaration(replacement, reader->values, member->key, declared))
        return false;
    return declaration_exists(*declared) || programs_have(reader->programs, member->key) ||
           refuse_name(reader, member);
}

static bool is_main_texture(const char *name, struct declaration declared)
{
    return strcmp(name, "_MainTex") == 0 ||
           (declared.property && declared.property->attributes & LAB_MAIN_TEXTURE);
}

/* The main texture comes last, since state, which numbers may set, decides what its alpha means. */
static bool read_values(const struct material_reader *reader, const struct node *properties,
                        const struct material_spec *spec, bool main_textures)
{
    FOR_EACH_MEMBER(member, properties) {
        struct declaration declared;
        struct uniform_value value;
        if (!find_declaration(reader, &member, &declared))
            return false;
        if (!declaration_exists(declared) || is_main_texture(member.key, declared) != main_textures)
            continue;
        if (!read_declared(reader->reading, &member, declared, main_textures && source_uses_alpha(spec),
                           &value))
            return false;
        reader->values->items[reader->values->count++] = value;
        if (main_textures)
            uniform_values_sort(reader->values);
    }
    uniform_values_sort(reader->values);
    return true;
}

bool uniforms_read(struct scene_reading *reading, const struct node *properties, const struct node *keywords,
                   const struct program_set *programs, struct material_spec *spec)
{
    const struct lab_shader *lab = spec->shader->source ? spec->shader->source->lab : NULL;
    size_t keyword_room = json_array_size(keywords->json);
    for (int i = 0; lab && i < lab->property_count; i++)
        keyword_room += lab->properties[i].keyword_count > 0;
    struct material_reader reader = {reading,
                                     {spec->shader, reading->main_shot->replacement},
                                     programs,
                                     create_values(reading->load, properties, keyword_room)};
    spec->uniforms = reader.values;
    return reader.values && node_expect_array(keywords) && read_keywords(&reader, keywords) &&
           add_property_keywords(reader.values, lab, properties) &&
           read_values(&reader, properties, spec, false) && read_values(&reader, properties, spec, true);
}
