#include "api/shaderlab/syntax/properties.h"

#include <ctype.h>
#include <strings.h>

enum { MAX_PROPERTIES = 8192, MAX_ARGUMENTS = 64 };

static const struct lab_choice types[] = {
    {"Float", LAB_FLOAT},
    {"Int", LAB_FLOAT},
    {"Range", LAB_RANGE},
    {"Integer", LAB_INTEGER},
    {"Color", LAB_COLOR},
    {"Vector", LAB_VECTOR},
    {"2D", LAB_2D},
    {"Rect", LAB_2D},
    {"Any", LAB_2D},
    {"Cube", LAB_CUBE},
    {"3D", LAB_OTHER_TEXTURE},
    {"2DArray", LAB_OTHER_TEXTURE},
    {"CubeArray", LAB_OTHER_TEXTURE},
    {0},
};

/* The others only arrange Unity's inspector. */
static const struct lab_choice flags[] = {
    {"Gamma", LAB_GAMMA},
    {"HDR", LAB_HDR},
    {"Normal", LAB_NORMAL},
    {"HideInInspector", LAB_HIDDEN},
    {"MainTexture", LAB_MAIN_TEXTURE},
    {"MainColor", LAB_MAIN_COLOR},
    {0},
};

enum drawer { DRAWER_NONE, DRAWER_TOGGLE, DRAWER_TOGGLE_OFF, DRAWER_KEYWORD_ENUM };

static const struct lab_choice drawers[] = {
    {"Toggle", DRAWER_TOGGLE},
    {"MaterialToggle", DRAWER_TOGGLE},
    {"ToggleOff", DRAWER_TOGGLE_OFF},
    {"MaterialToggleOff", DRAWER_TOGGLE_OFF},
    {"KeywordEnum", DRAWER_KEYWORD_ENUM},
    {"MaterialKeywordEnum", DRAWER_KEYWORD_ENUM},
    {0},
};

static const struct lab_choice texgens[] = {
    {"SphereMap", TEXGEN_SPHERE_MAP},   {"ObjectLinear", TEXGEN_OBJECT_LINEAR},
    {"EyeLinear", TEXGEN_EYE_LINEAR},   {"CubeReflect", TEXGEN_CUBE_REFLECT},
    {"CubeNormal", TEXGEN_CUBE_NORMAL}, {0},
};

struct keyword_attribute {
    enum drawer drawer;
    char *arguments; /* or NULL */
};

static int find_choice(const struct lab_choice *choices, const char *word, size_t length)
{
    for (; choices->word; choices++)
        if (strlen(choices->word) == length && strncasecmp(choices->word, word, length) == 0)
            return choices->number;
    return 0;
}

/* Arguments are free text in any encoding, so only ")]" ends them. Gives where they end, or NULL. */
static const char *skip_arguments(struct cursor *cursor)
{
    while (!cursor_ended(cursor)) {
        const char *at = cursor->at;
        cursor_advance(cursor, 1);
        if (*at != ')')
            continue;
        while (isspace((unsigned char)cursor_peek(cursor, 0)))
            cursor_advance(cursor, 1);
        if (cursor_peek(cursor, 0) == ']')
            return at;
    }
    return NULL;
}

static bool read_attribute(struct scanner *scanner, struct lab_property *property,
                           struct keyword_attribute *keywords)
{
    struct cursor *cursor = &scanner->cursor;
    cursor_skip_spaces(cursor);
    size_t length = cursor_word_length(cursor);
    property->attributes |= (unsigned)find_choice(flags, cursor->at, length);
    enum drawer drawer = find_choice(drawers, cursor->at, length);
    while (!cursor_at_line_end(cursor) && *cursor->at != '(' && *cursor->at != ']')
        cursor_advance(cursor, 1);
    const char *start = cursor->at, *end = cursor_peek(cursor, 0) == '(' ? skip_arguments(cursor) : NULL;
    if (cursor_peek(cursor, 0) != ']')
        return shader_fault(scanner->builder->problem, scanner->place, "this attribute has no closing ']'");
    cursor_advance(cursor, 1);
    scan_next(scanner);
    if (drawer == DRAWER_NONE)
        return true;
    keywords->drawer = drawer;
    keywords->arguments = end ? lab_copy(scanner->builder, start + 1, (size_t)(end - start - 1)) : NULL;
    return !end || keywords->arguments;
}

static char *trimmed(char *text)
{
    text += strspn(text, " \t\r\n");
    for (size_t length = strlen(text); length > 0 && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text;
}

static const char *derived_keyword(struct lab_builder *builder, const char *property, const char *ending)
{
    char *keyword = lab_format(builder, "%s_%s", property, ending);
    for (char *at = keyword; at && *at; at++)
        *at = *at == ' ' ? '_' : (char)toupper((unsigned char)*at);
    return keyword;
}

static bool name_keywords(struct lab_builder *builder, struct lab_property *property,
                          struct keyword_attribute attribute)
{
    if (attribute.drawer == DRAWER_NONE || property->type > LAB_INTEGER)
        return true;
    bool is_toggle = attribute.drawer != DRAWER_KEYWORD_ENUM, is_on = attribute.drawer == DRAWER_TOGGLE;
    const char **keywords = LAB_NEW(builder, const char *, is_toggle ? 2 : MAX_ARGUMENTS);
    if (!keywords)
        return false;
    property->keywords = keywords;
    if (is_toggle) {
        const char *given = attribute.arguments ? trimmed(attribute.arguments) : "";
        property->attributes |= LAB_TOGGLE;
        property->keyword_count = 2;
        keywords[is_on] = *given ? given : derived_keyword(builder, property->name, is_on ? "ON" : "OFF");
        return keywords[is_on];
    }
    for (char *word; property->keyword_count < MAX_ARGUMENTS && (word = strsep(&attribute.arguments, ","));) {
        keywords[property->keyword_count] = derived_keyword(builder, property->name, trimmed(word));
        if (!keywords[property->keyword_count++])
            return false;
    }
    return true;
}

static bool read_type(struct scanner *scanner, struct lab_property *property)
{
    int type;
    if (!scan_accept_choice(scanner, types, &type))
        return scan_expected(scanner, "a type: Float, Range, Int, Integer, Color, Vector, 2D, Cube or 3D",
                             scan_nearest(scanner, types));
    property->type = type;
    float shown_parts;
    if (type == LAB_VECTOR && scan_accept_mark(scanner, ','))
        return scan_number(scanner, "how many of the vector's numbers are shown", &shown_parts);
    return type != LAB_RANGE || (scan_mark(scanner, '(', "the bounds after Range, as in Range(0, 1)") &&
                                 scan_number(scanner, "the range's lower bound", &property->low) &&
                                 scan_mark(scanner, ',', "',' between the range's bounds") &&
                                 scan_number(scanner, "the range's upper bound", &property->high) &&
                                 scan_mark(scanner, ')', "')' after the range's bounds"));
}

static bool read_vector(struct scanner *scanner, struct lab_property *property)
{
    property->value[3] = 1;
    if (!scan_mark(scanner, '(', "a default like (1, 1, 1, 1)"))
        return false;
    int count = 0;
    do {
        if (!scan_number(scanner, "a number", &property->value[count++]))
            return false;
    } while (count < 4 && scan_accept_mark(scanner, ','));
    return scan_mark(scanner, ')', count < 4 ? "',' or ')'" : "')' after four numbers");
}

static bool read_texture_option(struct scanner *scanner, void *target)
{
    struct lab_property *property = target;
    int texgen;
    if (scan_accept_word(scanner, "LightmapMode"))
        return true;
    if (!scan_accept_word(scanner, "TexGen"))
        return scan_expected(scanner, "'}' after the texture's default", NULL);
    if (!scan_choice(scanner, "TexGen", texgens, &texgen))
        return false;
    property->texgen = texgen;
    return true;
}

static bool read_default(struct scanner *scanner, struct lab_property *property)
{
    if (property->type >= LAB_2D)
        return scan_string(scanner, "a default texture, like \"white\" {}", &property->texture) &&
               (!scan_is_mark(scanner, '{') ||
                scan_block(scanner, "the texture's default", read_texture_option, property));
    if (property->type >= LAB_COLOR || scan_is_mark(scanner, '('))
        return read_vector(scanner, property);
    return scan_number(scanner, "a number as the default", &property->value[0]);
}

static bool add_property(struct lab_builder *builder, struct property_list *list,
                         const struct lab_property *property)
{
    struct lab_shader *shader = builder->shader;
    if (shader->property_count >= list->capacity) {
        list->capacity = 2 * shader->property_count + 16;
        list->items = LAB_NEW(builder, struct lab_property, list->capacity);
        if (!list->items)
            return false;
        if (shader->property_count > 0)
            memcpy(list->items, shader->properties, (size_t)shader->property_count * sizeof *property);
        shader->properties = list->items;
    }
    list->items[shader->property_count++] = *property;
    return true;
}

static bool read_property(struct scanner *scanner, void *target)
{
    struct property_list *list = target;
    struct lab_builder *builder = scanner->builder;
    struct lab_property property = {0};
    struct keyword_attribute keywords = {0};
    while (scan_is_mark(scanner, '['))
        if (!read_attribute(scanner, &property, &keywords))
            return false;
    struct place place = scanner->place;
    if (!scan_name(scanner, "a property, like _Color (\"Color\", Color) = (1, 1, 1, 1)", &property.name) ||
        !scan_mark(scanner, '(', "'(' after the property's name") ||
        !scan_string(scanner, "the property's label, in quotes", &property.label) ||
        !scan_mark(scanner, ',', "',' and a type after the label") || !read_type(scanner, &property) ||
        !scan_mark(scanner, ')', "')' after the property's type") ||
        !scan_mark(scanner, '=', "'=' and a default") || !read_default(scanner, &property))
        return false;
    scan_accept_mark(scanner, ',');
    if (!lab_within(builder, place, ++list->read_count, MAX_PROPERTIES, "properties"))
        return false;
    if (!lab_property_find(builder->shader, property.name))
        return name_keywords(builder, &property, keywords) && add_property(builder, list, &property);
    lab_warn(builder, place, "the property %s is declared again; the first stays", property.name);
    return true;
}

bool lab_read_properties(struct scanner *scanner, struct property_list *list)
{
    return scan_block(scanner, "Properties", read_property, list);
}
