/* Stanford PLY, as text or in either byte order: polygons, strips, edges or bare points, with normals,
 * colours on vertices or faces, and textures named in comments, with uvs on vertices or corners. */
#include "api/importer/common/polygon_mesh.h"
#include "api/importer/common/readers.h"
#include "api/importer/common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct number_type {
    const char *name, *other_name;
    unsigned bytes;
    enum { SIGNED, UNSIGNED, REAL } kind;
} number_types[] = {
    {"char", "int8", 1, SIGNED},       {"uchar", "uint8", 1, UNSIGNED},  {"short", "int16", 2, SIGNED},
    {"ushort", "uint16", 2, UNSIGNED}, {"int", "int32", 4, SIGNED},      {"uint", "uint32", 4, UNSIGNED},
    {"long", "int64", 8, SIGNED},      {"ulong", "uint64", 8, UNSIGNED}, {"float", "float32", 4, REAL},
    {"double", "float64", 8, REAL},
};

enum field {
    X,
    Y,
    Z,
    NX,
    NY,
    NZ,
    U,
    V,
    RED,
    GREEN,
    BLUE,
    SPLAT_RED,
    SPLAT_GREEN,
    SPLAT_BLUE,
    TEXTURE,
    CORNERS,
    CORNER_UVS,
    EDGE_START,
    EDGE_END,
    IGNORED
};

/* The constant spherical harmonic, which a Gaussian splat's colour is given in. */
#define HARMONIC_0 0.28209479f

static const char *const field_names[IGNORED][4] = {
    {"x"},
    {"y"},
    {"z"},
    {"nx", "normal_x"},
    {"ny", "normal_y"},
    {"nz", "normal_z"},
    {"s", "u", "texture_u", "texture_s"},
    {"t", "v", "texture_v", "texture_t"},
    {"red", "r", "diffuse_red"},
    {"green", "g", "diffuse_green"},
    {"blue", "b", "diffuse_blue"},
    {"f_dc_0"},
    {"f_dc_1"},
    {"f_dc_2"},
    {"texnumber"},
    {"vertex_indices", "vertex_index", "vertex_ids", "vertices"},
    {"texcoord"},
    {"vertex1"},
    {"vertex2"},
};

struct ply_property {
    const struct number_type *type, *count_type; /* the second is NULL unless it is a list */
    enum field field;
};

struct element {
    const char *name;
    double count;
    LIST(struct ply_property) properties;
    unsigned fields; /* a bit for each that it has */
};

struct ply_texture {
    const char *name;
    bool sent;
    int material;
};

struct ply {
    char *cursor, *end;
    enum { TEXT, LITTLE_ENDIAN_BINARY, BIG_ENDIAN_BINARY } encoding;
    LIST(struct element) elements;
    LIST(struct ply_texture) textures;
    /* The current item. */
    double values[IGNORED + 1];
    LIST(double) indices, uvs;
    LIST(struct corner) corners;

    struct polygon_mesh mesh;
    LIST(vec3) normals, vertex_uvs, colors;
    bool colors_vary; /* among the vertices */
};

static const struct number_type *type_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(number_types); i++)
        if (strcasecmp(name, number_types[i].name) == 0 || strcasecmp(name, number_types[i].other_name) == 0)
            return &number_types[i];
    fail("a property has the unknown type \"%s\"", name);
}

static enum field field_named(const char *name)
{
    for (int field = 0; field < IGNORED; field++)
        for (size_t i = 0; i < COUNT_OF(*field_names) && field_names[field][i]; i++)
            if (strcasecmp(name, field_names[field][i]) == 0)
                return field;
    return IGNORED;
}

static void read_property(struct ply *ply, char *line)
{
    if (!ply->elements.count)
        fail("a property comes before any element");
    struct element *element = &ply->elements.items[ply->elements.count - 1];
    struct ply_property *property = LIST_ADD(element->properties);
    const char *type = text_word(&line);
    if (strcasecmp(type, "list") == 0) {
        property->count_type = type_named(text_word(&line));
        type = text_word(&line);
    }
    property->type = type_named(type);
    property->field = field_named(text_word(&line));
    element->fields |= 1u << property->field;
}

static bool is_own_line(const char *start, const char *word)
{
    while (word > start && (word[-1] == ' ' || word[-1] == '\t'))
        word--;
    return word == start || word[-1] == '\r' || word[-1] == '\n';
}

/* Binary data may begin with a line feed. After a carriage return, one belongs to the header unless the line
 * before ended in a carriage return alone. */
static char *start_of_data(struct ply *ply)
{
    char *last = ply->cursor;
    while ((last = strcasestr(last, "end_header")) && !is_own_line(ply->cursor, last))
        last++;
    if (!last)
        fail("its header has no end");
    char *end = last + strcspn(last, "\r\n");
    bool returns_alone = last > ply->cursor && last[-1] == '\r';
    char *data = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n' && !returns_alone);
    *last = '\0';
    return data;
}

static void read_header(struct ply *ply)
{
    char *line = text_line(&ply->cursor);
    if (!line || strcasecmp(line, "ply") != 0)
        fail("it does not begin with \"ply\"");
    char *data = start_of_data(ply);
    while ((line = text_line(&ply->cursor))) {
        const char *keyword = text_word(&line);
        if (strcasecmp(keyword, "format") == 0) {
            ply->encoding = strcasestr(line, "little") ? LITTLE_ENDIAN_BINARY
                            : strcasestr(line, "big")  ? BIG_ENDIAN_BINARY
                                                       : TEXT;
        } else if (strcasecmp(keyword, "element") == 0) {
            struct element *element = LIST_ADD(ply->elements);
            element->name = text_word(&line);
            if (!text_number(&line, &element->count))
                fail("the element \"%s\" has no count", element->name);
        } else if (strcasecmp(keyword, "property") == 0) {
            read_property(ply, line);
        } else if (strcasecmp(keyword, "comment") == 0 && strcasecmp(text_word(&line), "TextureFile") == 0) {
            LIST_ADD(ply->textures)->name = line;
        } else if (strcasestr(keyword, "property") || strcasestr(keyword, "element")) {
            /* Exporters leave stray text, which is skipped, but without this line the data would be misread.
             */
            fail("the header's word \"%s\" has stray characters, such as a no-break space", keyword);
        }
    }
    ply->cursor = data;
}

static double read_binary(struct ply *ply, const struct number_type *type)
{
    if ((size_t)(ply->end - ply->cursor) < type->bytes)
        fail("it ends early");
    union {
        uint64_t whole;
        double real;
    } wide = {0};
    for (unsigned i = 0; i < type->bytes; i++) {
        unsigned place = ply->encoding == BIG_ENDIAN_BINARY ? type->bytes - 1 - i : i;
        wide.whole |= (uint64_t)(uint8_t)*ply->cursor++ << 8 * place;
    }
    union {
        uint32_t whole;
        float real;
    } narrow = {(uint32_t)wide.whole};
    if (type->kind == REAL)
        return type->bytes == sizeof(float) ? narrow.real : wide.real;
    unsigned unused = (64 - 8 * type->bytes) % 64;
    return type->kind == SIGNED ? (double)((int64_t)(wide.whole << unused) >> unused) : (double)wide.whole;
}

static double read_number(struct ply *ply, const struct number_type *type)
{
    double number;
    if (ply->encoding != TEXT)
        return read_binary(ply, type);
    if (text_number(&ply->cursor, &number))
        return number;
    const char *word = text_word(&ply->cursor);
    if (*word)
        fail("\"%.40s\" is not a number", word);
    fail("it ends early");
}

static void read_item(struct ply *ply, const struct element *element)
{
    ply->indices.count = ply->uvs.count = 0;
    for (size_t p = 0; p < element->properties.count; p++) {
        const struct ply_property *property = &element->properties.items[p];
        if (!property->count_type) {
            double value = read_number(ply, property->type);
            if (property->field >= RED && property->field <= BLUE && property->type->kind != REAL)
                value /= property->type->bytes == 2 ? 65535 : 255;
            ply->values[property->field] = value;
            continue;
        }
        /* A list that the header promises is sometimes left off the end of the line. */
        bool absent = ply->encoding == TEXT && p && strchr("\r\n", ply->cursor[strspn(ply->cursor, " \t")]);
        double count = absent ? 0 : read_number(ply, property->count_type);
        for (size_t i = 0; (double)i < count; i++) {
            double value = read_number(ply, property->type);
            if (property->field == CORNERS)
                *LIST_ADD(ply->indices) = value;
            else if (property->field == CORNER_UVS)
                *LIST_ADD(ply->uvs) = value;
        }
    }
}

static vec3 three_values(const struct ply *ply, enum field first)
{
    return (vec3){(float)ply->values[first], (float)ply->values[first + 1], (float)ply->values[first + 2]};
}

static bool has(const struct element *element, enum field field)
{
    return element->fields >> field & 1;
}

static vec3 item_color(const struct ply *ply, const struct element *element)
{
    if (!has(element, RED))
        return vec3_add(vec3_scale(three_values(ply, SPLAT_RED), HARMONIC_0), (vec3){0.5f, 0.5f, 0.5f});
    /* Some writers give floats from 0 to 255. */
    vec3 color = three_values(ply, RED);
    return max_float(color.x, max_float(color.y, color.z)) >= 2 ? vec3_scale(color, 1 / 255.0f) : color;
}

static void add_vertex(struct ply *ply, const struct element *element)
{
    if (!has(element, X) || !has(element, Y))
        fail("its vertices have no x and y");
    polygon_mesh_add_position(&ply->mesh, ply->values);
    if (has(element, NX))
        *LIST_ADD(ply->normals) = three_values(ply, NX);
    if (has(element, U) && has(element, V))
        *LIST_ADD(ply->vertex_uvs) = three_values(ply, U);
    if (has(element, RED) || has(element, SPLAT_RED)) {
        vec3 color = item_color(ply, element);
        *LIST_ADD(ply->colors) = color;
        ply->colors_vary |= vec3_length(vec3_sub(color, ply->colors.items[0])) > 0;
    }
}

static struct corner corner_at(const struct ply *ply, double index)
{
    uint32_t vertex = checked_index(index, ply->mesh.positions.count, "vertex");
    struct corner corner = {.position = vertex};
    if (vertex < ply->normals.count) {
        corner.normal = ply->normals.items[vertex];
        corner.has |= HAS_NORMAL;
    }
    if (vertex < ply->vertex_uvs.count) {
        memcpy(corner.uv, &ply->vertex_uvs.items[vertex], sizeof corner.uv);
        corner.has |= HAS_UV;
    }
    if (vertex < ply->colors.count) {
        corner.color = ply->colors.items[vertex];
        corner.has |= HAS_COLOR;
    }
    return corner;
}

/* Chooses the material of the current item's texture, if it has uvs and the image is there. */
static void choose_material(struct ply *ply, bool mapped)
{
    ply->mesh.material = NO_MATERIAL;
    if (!ply->textures.count || !(mapped || ply->vertex_uvs.count))
        return;
    double number = ply->values[TEXTURE];
    struct ply_texture *texture =
        &ply->textures.items[number > 0 && number < (double)ply->textures.count ? (size_t)number : 0];
    if (!texture->sent) {
        struct material_record record = material_plain(texture->name);
        record.maps[MAP_COLOR].image = send_side_image(texture->name);
        texture->material = record.maps[MAP_COLOR].image == NO_IMAGE ? NO_MATERIAL : send_material(&record);
        texture->sent = true;
    }
    ply->mesh.material = texture->material;
}

/* Editors write both kinds of colour, and fill the unused kind with one value. */
static void apply_own_color(const struct ply *ply, const struct element *element, struct corner *corner)
{
    if (has(element, RED) && !ply->colors_vary) {
        corner->color = item_color(ply, element);
        corner->has |= HAS_COLOR;
    }
}

static void add_face(struct ply *ply, const struct element *element)
{
    if (!has(element, CORNERS))
        fail("its faces have no vertex_indices");
    size_t count = ply->indices.count;
    bool mapped = count && ply->uvs.count == 2 * count;
    ply->corners.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct corner corner = corner_at(ply, ply->indices.items[i]);
        apply_own_color(ply, element, &corner);
        for (size_t axis = 0; mapped && axis < 2; axis++)
            corner.uv[axis] = (float)ply->uvs.items[2 * i + axis];
        corner.has |= mapped ? HAS_UV : 0;
        *LIST_ADD(ply->corners) = corner;
    }
    choose_material(ply, mapped);
    polygon_mesh_add_face(&ply->mesh, ply->corners.items, count);
}

/* An index of -1 starts a new strip. */
static void add_strips(struct ply *ply, const struct element *element)
{
    (void)element;
    choose_material(ply, false);
    const double *indices = ply->indices.items;
    for (size_t i = 0, length = 0; i < ply->indices.count; i++) {
        length = indices[i] < 0 ? 0 : length + 1;
        if (length < 3)
            continue;
        struct corner corners[3] = {corner_at(ply, indices[i - 1 - length % 2]),
                                    corner_at(ply, indices[i - 2 + length % 2]), corner_at(ply, indices[i])};
        polygon_mesh_add_face(&ply->mesh, corners, 3);
    }
}

static void add_edge(struct ply *ply, const struct element *element)
{
    if (!has(element, EDGE_START) || !has(element, EDGE_END))
        return;
    struct corner ends[2] = {corner_at(ply, ply->values[EDGE_START]), corner_at(ply, ply->values[EDGE_END])};
    apply_own_color(ply, element, &ends[0]);
    apply_own_color(ply, element, &ends[1]);
    ply->mesh.material = NO_MATERIAL;
    polygon_mesh_add_line(&ply->mesh, ends, 2);
}

typedef void item_adder(struct ply *ply, const struct element *element);

static item_adder *adder_for(const struct element *element)
{
    static const struct {
        const char *element;
        item_adder *add;
    } adders[] = {{"vertex", add_vertex}, {"face", add_face}, {"tristrips", add_strips}, {"edge", add_edge}};
    for (size_t i = 0; i < COUNT_OF(adders); i++)
        if (strcasecmp(element->name, adders[i].element) == 0)
            return adders[i].add;
    return NULL;
}

static void read_element(struct ply *ply, const struct element *element, item_adder *add)
{
    memset(ply->values, 0, sizeof ply->values);
    for (size_t i = 0; element->properties.count && (double)i < element->count; i++) {
        read_item(ply, element);
        if (ply->encoding == TEXT) /* some writers put more on a line than their header says */
            ply->cursor += strcspn(ply->cursor, "\r\n");
        if (add)
            add(ply, element);
    }
}

/* Elements that come before the vertices are passed over, and read once those are known. */
static void read_elements(struct ply *ply)
{
    char *start = ply->cursor;
    size_t early = 0;
    while (early < ply->elements.count && adder_for(&ply->elements.items[early]) != add_vertex)
        early++;
    for (size_t i = 0; i < ply->elements.count; i++)
        read_element(ply, &ply->elements.items[i], i < early ? NULL : adder_for(&ply->elements.items[i]));
    ply->cursor = start;
    for (size_t i = 0; i < early; i++)
        read_element(ply, &ply->elements.items[i], adder_for(&ply->elements.items[i]));
}

void ply_read(struct content file, const char *name)
{
    (void)name;
    file = text_decoded(file);
    struct ply ply = {.cursor = text_start(file), .end = file.data + file.size, .mesh = {.group = NO_NODE}};
    read_header(&ply);
    read_elements(&ply);
    if (!ply.mesh.pieces.count) {
        choose_material(&ply, false);
        for (size_t i = 0; i < ply.mesh.positions.count; i++) {
            struct corner corner = corner_at(&ply, (double)i);
            polygon_mesh_add_point(&ply.mesh, &corner);
        }
    }
    void *blocks[] = {file.data, ply.normals.items, ply.vertex_uvs.items, ply.colors.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    polygon_mesh_send(&ply.mesh);
}
