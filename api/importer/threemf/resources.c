/* Streams 3MF's XML into resources: the core specification, with the materials and production extensions.
 * What belongs to any other namespace is passed over, with a warning if the picture depends on it. */
#include "api/importer/threemf/resources.h"

#include "api/importer/common/text.h"
#include "api/importer/threemf/xml.h"

#include <stdlib.h>
#include <strings.h>

#define SLICE "http://schemas.microsoft.com/3dmanufacturing/slice/2015/07"
#define PRODUCTION "http://schemas.microsoft.com/3dmanufacturing/production/2015/06"

enum extension { CORE, BOOLEANS, DISPLACEMENT, LATTICES, SLICES, FOREIGN };

/* By a piece of the namespace's address. */
static const struct {
    const char *mark;
    enum extension extension;
} extensions[] = {
    {"/3dmanufacturing/core/", CORE},
    {"/3dmanufacturing/2013/01", CORE},
    {"/3dmanufacturing/material/", CORE},
    {"/3dmanufacturing/production/", CORE},
    {"/3dmanufacturing/booleanoperations/", BOOLEANS},
    {"/3dmanufacturing/displacement/", DISPLACEMENT},
    {"/3dmanufacturing/beamlattice/", LATTICES},
    {"/3dmanufacturing/slice/", SLICES},
};

struct parse {
    struct threemf *model;
    int32_t part;
    struct lookup parts_by_path, prefixes;
    LIST(const char *) addresses; /* by the prefixes' numbers */
    struct threemf_resource *current;
    bool unites;       /* the current boolean shape does */
    bool in_mesh_role; /* of a Cura setting whose truth means that the object is not printed */
};

static enum extension extension_at(const char *address)
{
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (strstr(address, extensions[i].mark))
            return extensions[i].extension;
    return FOREIGN;
}

/* The part is read in its turn. */
static int32_t part_at(struct parse *parse, const char *path)
{
    char plain[IMPORT_NAME_BYTES];
    package_plain_path(plain, path);
    int *part = lookup_entry(&parse->parts_by_path, plain, strlen(plain));
    if (*part == NOT_FOUND) {
        *part = (int)parse->model->parts.count;
        *LIST_ADD(parse->model->parts) = copy_text(path + (*path == '/'));
    }
    return *part;
}

struct threemf_resource *threemf_look_up(const struct threemf *model, struct threemf_id id)
{
    int index = lookup_find(&model->by_id, &id, sizeof id);
    return index == NOT_FOUND ? NULL : model->resources.items[index];
}

struct threemf_resource *threemf_find(const struct threemf *model, int32_t part, int32_t number)
{
    struct threemf_resource *found = threemf_look_up(model, (struct threemf_id){part, number});
    if (!found)
        fail("%s has no resource %d", model->parts.items[part], number);
    return found;
}

static enum wrap wrap_of(const char *style)
{
    return strcmp(style, "wrap") == 0 ? WRAP_REPEAT : strcmp(style, "mirror") == 0 ? WRAP_MIRROR : WRAP_CLAMP;
}

static bool next_index(char **cursor, int32_t *index)
{
    double number;
    if (!text_number(cursor, &number))
        return false;
    *index = number >= 0 && number <= INT32_MAX ? (int32_t)number : NO_RESOURCE;
    return true;
}

static size_t read_indices(const char *text, int32_t indices[MOST_LAYERS])
{
    size_t count = 0;
    while (count < MOST_LAYERS && next_index((char **)&text, &indices[count]))
        count++;
    return count;
}

static void read_settings(struct threemf_resource *resource, const char **attributes)
{
    resource->name = copy_text(xml_text(attributes, resource->kind == KIND_TEXTURE ? "path" : "name", ""));
    resource->default_entry = xml_whole(attributes, "pindex", 0);
    resource->wrap_u = wrap_of(xml_text(attributes, "tilestyleu", "wrap"));
    resource->wrap_v = wrap_of(xml_text(attributes, "tilestylev", "wrap"));
    char *text = (char *)xml_text(attributes, "matindices", "");
    for (int32_t index; next_index(&text, &index);)
        *LIST_ADD(resource->ingredients) = index;
    text = copy_text(xml_text(attributes, "blendmethods", ""));
    char *methods = text;
    for (int i = 1; i < MOST_LAYERS; i++)
        resource->multiplies[i] = strcmp(text_word(&methods), "multiply") == 0;
    free(text);
}

static bool open_resource(struct parse *parse, const char *name, const char **attributes)
{
    static const struct {
        const char *element;
        enum threemf_kind kind;
        const char *sources;
    } kinds[] = {
        {"object", KIND_OBJECT, "pid"},
        {"basematerials", KIND_COLORS, ""},
        {"colorgroup", KIND_COLORS, ""},
        {"texture2d", KIND_TEXTURE, ""},
        {"texture2dgroup", KIND_UVS, "texid"},
        {"multiproperties", KIND_LAYERS, "pids"},
        {"compositematerials", KIND_MIXTURES, "matid"},
    };
    size_t i = 0;
    while (i < COUNT_OF(kinds) && strcmp(kinds[i].element, name) != 0)
        i++;
    if (i == COUNT_OF(kinds))
        return false;
    struct threemf *model = parse->model;
    struct threemf_resource *resource = parse->current = allocate(1, sizeof *resource);
    resource->id = (struct threemf_id){parse->part, xml_whole(attributes, "id", NO_RESOURCE)};
    resource->kind = kinds[i].kind;
    resource->sources[0] = NO_RESOURCE;
    resource->source_count = read_indices(xml_text(attributes, kinds[i].sources, ""), resource->sources);
    read_settings(resource, attributes);
    if (strcmp(xml_text(attributes, SLICE "|meshresolution", ""), "lowres") == 0)
        warn("3MF slices are not drawn, only the coarse meshes that stand in for them");
    *lookup_entry(&model->by_id, &resource->id, sizeof resource->id) = (int)model->resources.count;
    *LIST_ADD(model->resources) = resource;
    return true;
}

static void add_triangle(struct threemf_resource *object, const char **attributes)
{
    struct threemf_triangle *triangle = LIST_ADD(object->triangles);
    triangle->corners[0] = (uint32_t)xml_whole(attributes, "v1", NO_RESOURCE);
    triangle->corners[1] = (uint32_t)xml_whole(attributes, "v2", NO_RESOURCE);
    triangle->corners[2] = (uint32_t)xml_whole(attributes, "v3", NO_RESOURCE);
    int32_t first = xml_whole(attributes, "p1", NO_RESOURCE);
    bool own = first != NO_RESOURCE;
    triangle->group = own ? xml_whole(attributes, "pid", object->sources[0]) : object->sources[0];
    triangle->entries[0] = own ? first : object->default_entry;
    triangle->entries[1] = xml_whole(attributes, "p2", triangle->entries[0]);
    triangle->entries[2] = xml_whole(attributes, "p3", triangle->entries[0]);
}

static void add_vertex(struct threemf_resource *object, const char **attributes)
{
    if (!object->mesh)
        object->mesh = allocate(1, sizeof *object->mesh);
    double position[] = {xml_number(attributes, "x"), xml_number(attributes, "y"),
                         xml_number(attributes, "z")};
    polygon_mesh_add_position(object->mesh, position);
}

static void add_use(struct parse *parse, struct threemf_resource *user, const char **attributes)
{
    const char *path = xml_text(attributes, PRODUCTION "|path", xml_text(attributes, "path", NULL));
    struct threemf_use use = {
        .object = {path ? part_at(parse, path) : parse->part, xml_whole(attributes, "objectid", NO_RESOURCE)},
        .place = link_scaled(NO_NODE, 1)};
    char *transform = text_skip_blanks(xml_text(attributes, "transform", ""));
    for (int i = 0, count = *transform ? 12 : 0; i < count; i++)
        if (!text_number(&transform, &use.place.matrix[i % 3][i / 3]))
            fail("a transform has fewer than 12 numbers");
    *LIST_ADD(user->components) = use;
}

/* "#rrggbb" or "#rrggbbaa". */
static vec4 color_of(const char *text)
{
    text = text_skip_blanks(text);
    size_t digits = *text == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if (digits < 6)
        fail("\"%.40s\" is not a colour", text);
    float channels[4] = {[3] = 1};
    for (size_t i = 0; i < 4 && i < digits / 2; i++)
        channels[i] = (float)strtol((char[]){text[1 + 2 * i], text[2 + 2 * i], '\0'}, NULL, 16) / 255;
    return (vec4){channels[0], channels[1], channels[2], channels[3]};
}

/* The colours of base materials, in proportion. */
static vec4 mixed_color(const struct parse *parse, const struct threemf_resource *group, char *shares)
{
    const struct threemf_resource *bases = threemf_find(parse->model, parse->part, group->sources[0]);
    vec3 sum = {0};
    float total = 0;
    double share;
    for (size_t i = 0; i < group->ingredients.count && text_number(&shares, &share); i++) {
        uint32_t index = checked_index(group->ingredients.items[i], bases->entries.count, "base material");
        float weight = clamp_float((float)share, 1e-9f, 1);
        sum = vec3_add(sum, vec3_scale(vec4_xyz(bases->entries.items[index].color), weight));
        total += weight;
    }
    sum = vec3_scale(sum, total > 0 ? 1 / total : 0);
    return (vec4){sum.x, sum.y, sum.z, 1};
}

static void add_entry(const struct parse *parse, const char *name, const char **attributes)
{
    struct threemf_resource *group = parse->current;
    union threemf_entry entry = {.layers = {0}};
    if (group->kind == KIND_COLORS && (strcmp(name, "base") == 0 || strcmp(name, "color") == 0)) {
        entry.color = color_of(xml_text(attributes, "displaycolor", xml_text(attributes, "color", "")));
    } else if (group->kind == KIND_MIXTURES && strcmp(name, "composite") == 0) {
        entry.color = mixed_color(parse, group, (char *)xml_text(attributes, "values", ""));
    } else if (group->kind == KIND_UVS && strcmp(name, "tex2coord") == 0) {
        entry.uv[0] = (float)xml_number(attributes, "u");
        entry.uv[1] = (float)xml_number(attributes, "v");
    } else if (group->kind == KIND_LAYERS && strcmp(name, "multi") == 0) {
        read_indices(xml_text(attributes, "pindices", ""), entry.layers);
    } else {
        return;
    }
    *LIST_ADD(group->entries) = entry;
}

static void add_to_object(struct parse *parse, const char *name, const char **attributes)
{
    struct threemf_resource *object = parse->current;
    if (strcmp(name, "triangle") == 0) {
        add_triangle(object, attributes);
    } else if (strcmp(name, "vertex") == 0) {
        add_vertex(object, attributes);
    } else if (strcmp(name, "component") == 0 || (strcmp(name, "boolean") == 0 && parse->unites)) {
        add_use(parse, object, attributes);
    } else if (strcmp(name, "booleanshape") == 0) {
        warn("3MF boolean operations are not carried out: a union shows all its shapes, and others their "
             "first");
        parse->unites = strcmp(xml_text(attributes, "operation", "union"), "union") == 0;
        add_use(parse, object, attributes);
    } else if (strcmp(name, "displacementmesh") == 0) {
        warn("3MF displacement is not applied");
    } else if (strcmp(name, "metadata") == 0) {
        const char *setting = xml_text(attributes, "name", "");
        parse->in_mesh_role = strcmp(setting, "cura:anti_overhang_mesh") == 0 ||
                              strcmp(setting, "cura:cutting_mesh") == 0 ||
                              strcmp(setting, "cura:infill_mesh") == 0;
    }
}

static void take_text(void *context, const char *text, int length)
{
    struct parse *parse = context;
    if (parse->in_mesh_role && length >= 4 && strncasecmp(text, "true", 4) == 0)
        parse->current->left_out = true;
}

static void declare_namespace(void *context, const char *prefix, const char *address)
{
    struct parse *parse = context;
    *lookup_entry(&parse->prefixes, prefix, strlen(prefix)) = (int)parse->addresses.count;
    *LIST_ADD(parse->addresses) = copy_text(address);
}

static void open_model(const struct parse *parse, const char **attributes)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                 {"inch", 0.0254}, {"foot", 0.3048},     {"meter", 1}};
    for (size_t i = 0; parse->part == ROOT_PART && i < COUNT_OF(units); i++)
        if (strcasecmp(xml_text(attributes, "unit", "millimeter"), units[i].name) == 0)
            send_unit(units[i].metres);
    char *required = copy_text(xml_text(attributes, "requiredextensions", ""));
    for (const char *prefix; *(prefix = text_word(&required));) {
        int number = lookup_find(&parse->prefixes, prefix, strlen(prefix));
        const char *address = number == NOT_FOUND ? prefix : parse->addresses.items[number];
        if (extension_at(address) >= SLICES)
            warn("the required 3MF extension %s is not read", address);
    }
}

static bool open_element(void *context, const char *full_name, const char **attributes)
{
    struct parse *parse = context;
    const char *name = xml_local_name(full_name);
    enum extension extension = name == full_name ? CORE : extension_at(full_name);
    parse->in_mesh_role = false;
    if (extension == LATTICES)
        warn("3MF beam lattices are not drawn");
    if (extension >= LATTICES)
        return false;
    if (strcmp(name, "model") == 0) {
        open_model(parse, attributes);
    } else if (strcmp(name, "build") == 0) {
        parse->current = NULL;
        return parse->part == ROOT_PART;
    } else if (strcmp(name, "item") == 0) {
        add_use(parse, &parse->model->build, attributes);
    } else if (!open_resource(parse, name, attributes) && parse->current) {
        if (parse->current->kind == KIND_OBJECT)
            add_to_object(parse, name, attributes);
        else
            add_entry(parse, name, attributes);
    }
    return true;
}

static bool open_relationship(void *context, const char *name, const char **attributes)
{
    struct parse *parse = context;
    if (strcmp(xml_local_name(name), "Relationship") == 0 && !parse->model->parts.count &&
        strstr(xml_text(attributes, "Type", ""), "/3dmodel"))
        part_at(parse, xml_text(attributes, "Target", ""));
    return true;
}

void threemf_parse(struct threemf *model)
{
    static const struct xml_handlers relationships = {.open = open_relationship};
    static const struct xml_handlers resources = {open_element, take_text, declare_namespace, false};
    struct parse parse = {.model = model};
    xml_read_part(model->package, "_rels/.rels", &relationships, &parse);
    if (!model->parts.count)
        part_at(&parse, "3D/3dmodel.model");
    for (; (size_t)parse.part < model->parts.count; parse.part++) {
        parse.current = NULL;
        parse.in_mesh_role = false;
        if (!xml_read_part(model->package, model->parts.items[parse.part], &resources, &parse))
            fail("the archive lacks %s", model->parts.items[parse.part]);
    }
}
