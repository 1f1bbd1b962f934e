#include "api/scene/describe/schema.h"
#include "renderer/post/post.h"
#include "renderer/programs/builtin.h"

#include "api/json/color_names.h"
#include "api/scene/contents/blits.h"
#include "api/scene/contents/lights.h"
#include "api/scene/contents/parts.h"
#include "api/scene/contents/post.h"
#include "api/scene/framing/shots.h"
#include "api/scene/materials/materials.h"
#include "api/scene/materials/state.h"
#include "api/scene/materials/values.h"
#include "api/scene/reading/tags.h"
#include "api/scene/resources/meshes.h"
#include "api/scene/resources/patterns.h"
#include "api/scene/resources/textures.h"
#include "api/scene/settings/cameras.h"
#include "api/scene/settings/looks.h"
#include "api/scene/settings/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PATTERN_BYTES = 8192 };

/* In the order of the reference. */
static const struct key_table *const tables[] = {
    &document_table, &output_table,      &frames_table,     &settings_table,   &environment_table,
    &fog_table,      &camera_table,      &intrinsics_table, &orbit_table,      &replacement_table,
    &light_table,    &attenuation_table, &object_table,     &model_node_table, &lightmap_table,
    &mesh_table,     &texture_table,     &checker_table,    &gradient_table,   &noise_table,
    &material_table, &state_table,       &stencil_table,    &shader_table,     &subshader_table,
    &pass_table,     &job_table,         &occlusion_table,  &wireframe_table,
};

json_t *schema_number(double value)
{
    char text[32];
    for (int digits = 1; digits <= 9; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtof(text, NULL) == (float)value)
            break;
    }
    bool whole = value == floor(value) && fabs(value) <= INT32_MAX;
    return whole ? json_integer((json_int_t)value) : json_real(strtod(text, NULL));
}

char *schema_dump(json_t *document)
{
    char *text = json_dumps(document, JSON_REAL_PRECISION(9));
    json_decref(document);
    return text;
}

static json_t *numbers_of(const float *values, int count)
{
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, schema_number(values[i]));
    return array;
}

/* Takes the value, and returns the object. */
static json_t *with(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
    return object;
}

static json_t *with_range(json_t *schema, double low, double high)
{
    return with(with(schema, "minimum", schema_number(low)), "maximum", schema_number(high));
}

static json_t *of_type(const char *type)
{
    return json_pack("{s:s}", "type", type);
}

static json_t *array_of(json_t *items, int least, int most)
{
    return json_pack("{s:s, s:o, s:i, s:i}", "type", "array", "items", items, "minItems", least, "maxItems",
                     most);
}

/* Takes both. */
static json_t *either(json_t *one, json_t *other)
{
    return json_pack("{s:[o, o]}", "anyOf", one, other);
}

/* Takes the array. The list gives completion, and the pattern admits any letter case. */
static json_t *any_case(json_t *words)
{
    char pattern[MAX_PATTERN_BYTES] = "";
    size_t size = 0, index;
    json_t *word;
    json_array_foreach(words, index, word) {
        pattern[size] = '|';
        size += index > 0;
        for (const char *c = json_string_value(word);
             *c && size + json_array_size(words) + 8 < sizeof pattern; c++)
            size += (size_t)(isalpha((unsigned char)*c)
                                 ? sprintf(pattern + size, "[%c%c]", toupper(*c), tolower(*c))
                                 : sprintf(pattern + size, "%c", *c));
    }
    return json_pack("{s:[{s:o}, {s:s, s:s++}]}", "anyOf", "enum", words, "type", "string", "pattern", "^(",
                     pattern, ")$");
}

static json_t *words_of(const char *const *choices)
{
    json_t *words = json_array();
    for (; *choices; choices++)
        json_array_append_new(words, json_string(*choices));
    return words;
}

static json_t *closed_object(const char *summary, json_t *properties)
{
    return json_pack("{s:s, s:s, s:o, s:{s:{}}, s:b}", "type", "object", "description", summary, "properties",
                     properties, "patternProperties", "^(comment|\\$schema)$", "additionalProperties", false);
}

static json_t *describe_alternative(const char *prefix, const char *text, size_t length)
{
    static const char *const types[] = {"string", "number", "integer", "boolean", "object"};
    if (text[length - 1] == ']')
        return with(of_type("array"), "items", describe_alternative(prefix, text, length - 2));
    if (text[length - 1] == '}')
        return with(
            with(of_type("object"), "additionalProperties", describe_alternative(prefix, text, length - 2)),
            "patternProperties", json_pack("{s:{}}", "^(comment|\\$schema)$"));
    if (*text == '\'')
        return any_case(json_pack("[s%]", text + 1, length - 2));
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strlen(types[i]) == length && strncmp(text, types[i], length) == 0)
            return of_type(types[i]);
    json_t *literal = json_loadb(text, length, JSON_DECODE_ANY, NULL);
    return literal ? json_pack("{s:o}", "const", literal)
                   : json_pack("{s:s+%}", "$ref", prefix, text, length);
}

static json_t *describe_form(const char *prefix, const char *form)
{
    if (!strchr(form, '|'))
        return describe_alternative(prefix, form, strlen(form));
    json_t *alternatives = json_array();
    for (size_t length; *form; form += length + (form[length] == '|')) {
        length = strcspn(form, "|");
        json_array_append_new(alternatives, describe_alternative(prefix, form, length));
    }
    return json_pack("{s:o}", "anyOf", alternatives);
}

static json_t *describe_key_type(const char *prefix, const struct key *key)
{
    static const char *const forms[] = {
        [KEY_NUMBER] = "number",   [KEY_INTEGER] = "integer", [KEY_FLAG] = "boolean", [KEY_TEXT] = "string",
        [KEY_VECTOR3] = "vector3", [KEY_VECTOR4] = "vector4", [KEY_COLOR] = "color",
    };
    if (key->type == KEY_CHOICE)
        return key->form ? either(any_case(words_of(key->choices)), describe_form(prefix, key->form))
                         : any_case(words_of(key->choices));
    json_t *schema = describe_form(prefix, key->form ? key->form : forms[key->type]);
    if (key->choices) {
        json_t *allowed = json_array();
        for (const char *const *choice = key->choices; *choice; choice++)
            json_array_append_new(allowed, json_integer(strtol(*choice, NULL, 10)));
        return with(schema, "enum", allowed);
    }
    return key->type <= KEY_INTEGER ? with_range(schema, key->low, key->high) : schema;
}

static json_t *describe_color(vec4 color)
{
    return numbers_of((const float[]){color.x, color.y, color.z, color.w}, color.w == 1 ? 3 : 4);
}

static json_t *describe_key_default(const struct key *key)
{
    const float *initial = key->initial;
    switch (key->type) {
    case KEY_FLAG:
        return json_boolean(initial[0] != 0);
    case KEY_CHOICE:
        return json_string(key->choices[(int)initial[0]]);
    case KEY_VECTOR3:
    case KEY_VECTOR4:
        return numbers_of(initial, key->type == KEY_VECTOR3 ? 3 : 4);
    case KEY_COLOR:
        return describe_color((vec4){initial[0], initial[1], initial[2], initial[3]});
    default:
        return schema_number(initial[0]);
    }
}

static json_t *describe_table(const char *prefix, const struct key_table *table)
{
    json_t *properties = json_object(), *required = json_array();
    for (const struct key_table *part = table; part; part = part->base)
        for (const struct key *key = part->keys; key < part->keys + part->key_count; key++) {
            json_t *schema = with(describe_key_type(prefix, key), "description", json_string(key->summary));
            with(properties, key->name,
                 key->has_initial ? with(schema, "default", describe_key_default(key)) : schema);
            if (key->required)
                json_array_append_new(required, json_string(key->name));
        }
    return with(closed_object(table->summary, properties), "required", required);
}

json_t *property_describe_default(const struct property *property)
{
    vec4 initial = property->initial;
    if (property_is_texture(property))
        return json_pack("s?", texture_constant_name(initial));
    if (property_is_required(property))
        return json_null();
    if (property->type == PROPERTY_VECTOR)
        return numbers_of((const float[]){initial.x, initial.y, initial.z, initial.w}, 4);
    return property->type == PROPERTY_COLOR ? describe_color(initial) : schema_number(initial.x);
}

static json_t *describe_property(const char *prefix, const struct property *property)
{
    static const char *const forms[] = {
        [PROPERTY_NUMBER] = "number", [PROPERTY_INTEGER] = "integer",   [PROPERTY_VECTOR] = "vector",
        [PROPERTY_COLOR] = "color",   [PROPERTY_KERNEL] = "number[][]", [PROPERTY_CAMERA] = "camera",
    };
    json_t *schema =
        describe_form(prefix, property_is_texture(property) ? "texture_reference" : forms[property->type]);
    if (property_is_switch(property))
        schema = either(schema, of_type("boolean"));
    if (property->type <= PROPERTY_INTEGER)
        with_range(schema, property->low, property->high);
    json_t *initial = property_describe_default(property);
    if (!json_is_null(initial))
        with(schema, "default", initial);
    return with(schema, "description", json_string(property->summary));
}

static void add_properties(const char *prefix, const struct program *program, json_t *properties)
{
    const struct property *property;
    for (int i = 0; program && (property = program_property(program, i)); i++) {
        char tiling[128];
        snprintf(tiling, sizeof tiling, "%s" TILING_SUFFIX, property->name);
        with(properties, property->name, describe_property(prefix, property));
        if (property_is_texture(property))
            with(properties, tiling,
                 with(describe_form(prefix, "vector"), "description",
                      json_string("Tiling in u and v, then offset.")));
    }
}

/* Where the key has this value, the `properties` are the program's. Others stay allowed: a shader of the
 * scene may have the same name, and a replacement shader reads its own. */
static json_t *describe_binding(const char *prefix, const char *key, const struct program *program,
                                const char *definition)
{
    return json_pack("{s:{s:{s:o}, s:[s]}, s:{s:{s:o}}}", "if", "properties", key,
                     any_case(json_pack("[s]", program->name)), "required", key, "then", "properties",
                     "properties", describe_form(prefix, definition));
}

static void add_programs(const char *prefix, json_t *definitions)
{
    json_t *names = json_array(), *of_materials = json_array(), *of_passes = json_array();
    const struct program *program;
    for (int i = 0; (program = program_at(i)); i++) {
        char definition[128];
        snprintf(definition, sizeof definition, "properties.%s", program->name);
        for (char *slash = definition; (slash = strchr(slash, '/'));)
            *slash = '.';
        json_t *properties = json_object();
        add_properties(prefix, program->first_pass ? program_find(program->first_pass) : NULL, properties);
        add_properties(prefix, program, properties);
        with(definitions, definition,
             json_pack("{s:s, s:s, s:o}", "type", "object", "description", program->summary, "properties",
                       properties));
        json_array_append_new(names, json_string(program->name));
        json_array_append_new(of_materials, describe_binding(prefix, "shader", program, definition));
        json_array_append_new(of_passes, describe_binding(prefix, "program", program, definition));
    }
    json_array_append_new(of_materials, json_pack("{s:{s:{s:[s]}}, s:{s:{s:o}}}", "if", "not", "required",
                                                  "shader", "then", "properties", "properties",
                                                  describe_form(prefix, "properties." DEFAULT_SHADER)));
    with(json_object_get(definitions, material_table.name), "allOf", of_materials);
    with(json_object_get(definitions, pass_table.name), "allOf", of_passes);
    with(definitions, "program_name", any_case(names));
    with(definitions, "shader_name", describe_form(prefix, "program_name|string"));
}

static json_t *describe_effects(const char *prefix)
{
    json_t *names = json_array(), *cases = json_array();
    const struct effect *effect;
    for (int i = 0; (effect = effect_at(i)); i++) {
        json_t *properties = json_pack("{s:{}}", "effect"), *required = json_array();
        for (const struct property *property = effect->properties;
             property < effect->properties + effect->property_count; property++) {
            with(properties, property->name, describe_property(prefix, property));
            if (property_is_required(property))
                json_array_append_new(required, json_string(property->name));
        }
        json_t *keys = with(closed_object(effect->summary, properties), "required", required);
        json_array_append_new(names, json_string(effect->name));
        json_array_append_new(cases, json_pack("{s:{s:{s:o}, s:[s]}, s:o}", "if", "properties", "effect",
                                               any_case(json_pack("[s]", effect->name)), "required", "effect",
                                               "then", with(keys, "title", json_string(effect->name))));
    }
    json_array_append_new(names, json_string(BLIT_EFFECT));
    json_array_append_new(
        cases, json_pack("{s:{s:{s:o}, s:[s]}, s:o}", "if", "properties", "effect",
                         any_case(json_pack("[s]", BLIT_EFFECT)), "required", "effect", "then",
                         with(describe_table(prefix, &blit_table), "title", json_string(BLIT_EFFECT))));
    return json_pack("{s:s, s:s, s:{s:o}, s:[s], s:o}", "type", "object", "description",
                     "A post effect and its parameters.", "properties", "effect", any_case(names), "required",
                     "effect", "allOf", cases);
}

static json_t *describe_tags(json_t *known)
{
    return json_pack("{s:s, s:o, s:{s:[s, s, s]}}", "type", "object", "properties", known,
                     "additionalProperties", "type", "string", "boolean", "integer");
}

/* A string, with these as suggestions. */
static json_t *suggested(json_t *words)
{
    return either(json_pack("{s:o}", "enum", words), of_type("string"));
}

static void add_values(const char *prefix, json_t *definitions)
{
    json_t *primitives = json_array(), *colors = json_array();
    for (int i = 0; named_color_at(i); i++)
        json_array_append_new(colors, json_string(named_color_at(i)->name));
    for (int i = 0; mesh_primitive_name(i); i++)
        json_array_append_new(primitives, json_string(mesh_primitive_name(i)));
    with(definitions, "color",
         either(either(with(of_type("string"), "pattern",
                            json_string("^#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})$")),
                       any_case(colors)),
                array_of(with_range(of_type("number"), 0, MAX_CHANNEL), 3, 4)));
    with(definitions, "vector", array_of(of_type("number"), 2, 4));
    with(definitions, "vector3", array_of(of_type("number"), 3, 3));
    with(definitions, "vector4", array_of(of_type("number"), 4, 4));
    with(definitions, "matrix4",
         either(array_of(of_type("number"), 16, 16), array_of(describe_form(prefix, "vector4"), 4, 4)));
    with(definitions, "buffer_name", any_case(words_of(buffer_names)));
    with(definitions, "material_reference", describe_form(prefix, "string|material"));
    with(definitions, "multi_compile", with(of_type("string"), "pattern", json_string("^multi_compile_")));
    with(definitions, "file", of_type("string"));
    with(definitions, "mesh_name", suggested(primitives));
    with(definitions, "texture_reference",
         either(suggested(json_pack("[s, s, s, s]", "white", "black", "gray", "bump")),
                describe_form(prefix, "texture")));
    with(definitions, "queue",
         either(suggested(words_of(queue_names)), with_range(of_type("integer"), 0, QUEUE_LAST)));
    with(definitions, "tags",
         describe_tags(json_pack("{s:o, s:o, s:o}", "Queue", describe_form(prefix, "queue"), "RenderType",
                                 of_type("string"), "ForceNoShadowCasting",
                                 describe_form(prefix, "boolean|'True'|'False'"))));
    with(definitions, "pass_tags",
         describe_tags(json_pack("{s:o}", "LightMode", any_case(words_of(light_mode_names)))));
}

/* A pass starts from ShaderLab's state, and a material's `state` from its shader's. */
static void add_state_defaults(json_t *pass)
{
    struct render_state state = render_state_default();
    json_t *defaults = state_describe(&state), *value;
    const char *key;
    json_object_foreach(defaults, key, value)
        json_object_set(json_object_get(json_object_get(pass, "properties"), key), "default", value);
    json_decref(defaults);
}

json_t *schema_definitions(const char *prefix)
{
    json_t *definitions = json_object();
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        with(definitions, tables[i]->name, describe_table(prefix, tables[i]));
    add_state_defaults(json_object_get(definitions, pass_table.name));
    with(definitions, "effect", describe_effects(prefix));
    add_values(prefix, definitions);
    add_programs(prefix, definitions);
    return definitions;
}

char *api_describe_scene_schema(void)
{
    json_t *definitions = schema_definitions("#/$defs/");
    json_t *schema = json_pack("{s:s, s:s}", "$schema", "https://json-schema.org/draft/2020-12/schema",
                               "title", "rasterd scene");
    json_object_update(schema, json_object_get(definitions, document_table.name));
    json_object_del(definitions, document_table.name);
    return schema_dump(with(schema, "$defs", definitions));
}
