/* Streams 3MF's XML into resources: the core specification, with the materials and production extensions. */
#include "api/importer/threemf/resources.h"
#include "api/importer/common/text.h"

#include <expat.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_MODEL_PARTS = 10000 };

struct parse {
    struct threemf *model;
    XML_Parser parser;
    const char *path;
    struct threemf_resource *current;
    LIST(const char *) paths; /* every model part met so far; the root is first */
};

static const char *local_name(const char *name)
{
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static const char *text_of(const char **attributes, const char *name, const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (strcmp(local_name(attributes[0]), name) == 0)
            return attributes[1];
    return otherwise;
}

static double number_of(const char **attributes, const char *name)
{
    char *text = (char *)text_of(attributes, name, "");
    double number;
    if (!text_number(&text, &number) || *text == ',')
        fail("the attribute %s is missing or is not a number", name);
    return number;
}

static int32_t whole_of(const char **attributes, const char *name, long otherwise)
{
    const char *text = text_of(attributes, name, NULL);
    long whole = text ? strtol(text, NULL, 10) : otherwise;
    return whole < 0 ? NO_RESOURCE : whole > INT32_MAX ? INT32_MAX : (int32_t)whole;
}

static const char *copy_of(const char *text)
{
    return memcpy(allocate(strlen(text) + 1, 1), text, strlen(text) + 1);
}

/* Equal paths give one pointer. The part is read in its turn. */
static const char *note_path(struct parse *parse, const char *path)
{
    path += *path == '/';
    for (size_t i = 0; i < parse->paths.count; i++)
        if (strcasecmp(parse->paths.items[i], path) == 0)
            return parse->paths.items[i];
    if (parse->paths.count == MAX_MODEL_PARTS)
        fail("it has more than %d model parts", MAX_MODEL_PARTS);
    return *LIST_ADD(parse->paths) = copy_of(path);
}

static int compare_resources(const void *one, const void *other)
{
    const struct threemf_resource *a = one, *b = other;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id) : strcmp(a->path, b->path);
}

struct threemf_resource *threemf_find(const struct threemf *model, const char *path, long id)
{
    struct threemf_resource **found =
        tfind(&(struct threemf_resource){.path = path, .id = id}, &model->resources, compare_resources);
    if (!found)
        fail("%s has no resource %ld", path, id);
    return *found;
}

static enum wrap wrap_of(const char *style)
{
    return strcmp(style, "wrap") == 0 ? WRAP_REPEAT : strcmp(style, "mirror") == 0 ? WRAP_MIRROR : WRAP_CLAMP;
}

static bool open_resource(struct parse *parse, const char *name, const char **attributes)
{
    static const struct {
        const char *element;
        int kind;
        const char *source;
    } kinds[] = {
        {"object", KIND_OBJECT, "pid"},         {"basematerials", KIND_COLORS, ""},
        {"colorgroup", KIND_COLORS, ""},        {"texture2d", KIND_TEXTURE, ""},
        {"texture2dgroup", KIND_UVS, "texid"},  {"multiproperties", KIND_LAYERS, "pids"},
        {"compositematerials", KIND_OTHER, ""},
    };
    size_t i = 0;
    while (i < COUNT_OF(kinds) && strcmp(kinds[i].element, name) != 0)
        i++;
    if (i == COUNT_OF(kinds))
        return false;
    parse->current = allocate(1, sizeof *parse->current);
    *parse->current = (struct threemf_resource){
        .path = parse->path,
        .id = whole_of(attributes, "id", NO_RESOURCE),
        .kind = kinds[i].kind,
        .source = whole_of(attributes, kinds[i].source, NO_RESOURCE),
        .default_entry = whole_of(attributes, "pindex", 0),
        .image_path = copy_of(text_of(attributes, "path", "")),
        .wrap_u = wrap_of(text_of(attributes, "tilestyleu", "wrap")),
        .wrap_v = wrap_of(text_of(attributes, "tilestylev", "wrap")),
    };
    if (!tsearch(parse->current, &parse->model->resources, compare_resources))
        fail_for_memory();
    if (kinds[i].kind >= KIND_LAYERS)
        warn("3MF %s are approximated", name);
    return true;
}

static void add_triangle(struct threemf_resource *object, const char **attributes)
{
    struct threemf_triangle *triangle = LIST_ADD(object->triangles);
    triangle->corners[0] = (uint32_t)whole_of(attributes, "v1", NO_RESOURCE);
    triangle->corners[1] = (uint32_t)whole_of(attributes, "v2", NO_RESOURCE);
    triangle->corners[2] = (uint32_t)whole_of(attributes, "v3", NO_RESOURCE);
    int32_t first = whole_of(attributes, "p1", NO_RESOURCE);
    bool own = first != NO_RESOURCE;
    triangle->group = own ? whole_of(attributes, "pid", object->source) : (int32_t)object->source;
    triangle->entries[0] = own ? first : (int32_t)object->default_entry;
    triangle->entries[1] = whole_of(attributes, "p2", triangle->entries[0]);
    triangle->entries[2] = whole_of(attributes, "p3", triangle->entries[0]);
}

static void add_use(struct parse *parse, struct threemf_resource *user, const char **attributes)
{
    const char *path = text_of(attributes, "path", NULL);
    struct threemf_use use = {path ? note_path(parse, path) : parse->path,
                              whole_of(attributes, "objectid", NO_RESOURCE), link_scaled(NO_NODE, 1)};
    char *transform = (char *)text_of(attributes, "transform", NULL);
    for (int i = 0; transform && i < 12; i++)
        if (!text_number(&transform, &use.place.matrix[i % 3][i / 3]))
            fail("a transform has fewer than 12 numbers");
    *LIST_ADD(user->components) = use;
}

/* "#rrggbb" or "#rrggbbaa". */
static vec3 color_of(const char *text)
{
    if (*text != '#' || strspn(text + 1, "0123456789abcdefABCDEF") < 6)
        fail("\"%.40s\" is not a colour", text);
    float channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = (float)strtol((char[]){text[1 + 2 * i], text[2 + 2 * i], '\0'}, NULL, 16) / 255;
    return (vec3){channels[0], channels[1], channels[2]};
}

static void add_member(struct parse *parse, const char *name, const char **attributes)
{
    struct threemf_resource *resource = parse->current;
    if (strcmp(name, "triangle") == 0)
        add_triangle(resource, attributes);
    else if (strcmp(name, "vertex") == 0)
        *LIST_ADD(resource->points) = (struct threemf_point){
            {number_of(attributes, "x"), number_of(attributes, "y"), number_of(attributes, "z")}};
    else if (strcmp(name, "component") == 0)
        add_use(parse, resource, attributes);
    else if (strcmp(name, "base") == 0 || strcmp(name, "color") == 0)
        LIST_ADD(resource->entries)->color =
            color_of(text_of(attributes, "displaycolor", text_of(attributes, "color", "")));
    else if (strcmp(name, "tex2coord") == 0)
        *LIST_ADD(resource->entries) = (struct threemf_entry){
            .uv = {(float)number_of(attributes, "u"), (float)number_of(attributes, "v")}};
    else if (strcmp(name, "multi") == 0)
        LIST_ADD(resource->entries)->first_index = whole_of(attributes, "pindices", 0);
    else if (strcmp(name, "beamlattice") == 0)
        warn("3MF beam lattices are not drawn");
}

static void open_element(void *context, const char *full_name, const char **attributes)
{
    struct parse *parse = context;
    const char *name = local_name(full_name);
    if (strcmp(name, "Relationship") == 0) {
        if (!parse->paths.count && strstr(text_of(attributes, "Type", ""), "/3dmodel"))
            note_path(parse, text_of(attributes, "Target", ""));
    } else if (strcmp(name, "item") == 0) {
        if (parse->paths.count && parse->path == parse->paths.items[0])
            add_use(parse, &parse->model->build, attributes);
    } else if (!open_resource(parse, name, attributes) && parse->current) {
        add_member(parse, name, attributes);
    }
}

/* An empty piece ends the document. */
static void parse_piece(void *context, const char *bytes, size_t size)
{
    struct parse *parse = context;
    if (XML_Parse(parse->parser, bytes, (int)size, !size) == XML_STATUS_ERROR)
        fail("%s, line %lu: %s", parse->path, XML_GetCurrentLineNumber(parse->parser),
             XML_ErrorString(XML_GetErrorCode(parse->parser)));
}

static bool parse_part(struct parse *parse, const char *path)
{
    parse->path = path;
    parse->current = NULL;
    parse->parser = XML_ParserCreate(NULL);
    if (!parse->parser)
        fail_for_memory();
    XML_SetUserData(parse->parser, parse);
    XML_SetStartElementHandler(parse->parser, open_element);
    bool found = package_read(parse->model->package, path, parse_piece, parse);
    if (found)
        parse_piece(parse, "", 0);
    XML_ParserFree(parse->parser);
    return found;
}

void threemf_parse(struct threemf *model)
{
    struct parse parse = {.model = model};
    parse_part(&parse, "_rels/.rels");
    if (!parse.paths.count)
        note_path(&parse, "3D/3dmodel.model");
    for (size_t i = 0; i < parse.paths.count; i++)
        if (!parse_part(&parse, parse.paths.items[i]))
            fail("the archive lacks %s", parse.paths.items[i]);
}
