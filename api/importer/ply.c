/* Stanford PLY, as text or in either byte order: polygons, strips or bare points, with normals, colours on
 * vertices or faces, and a texture named in a comment, with uvs on vertices or corners. */
#include "api/importer/readers.h"
#include "api/importer/shape.h"
#include "api/importer/text.h"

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

enum field { X, Y, Z, NX, NY, NZ, U, V, RED, GREEN, BLUE, TEXTURE, CORNERS, CORNER_UVS, IGNORED };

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
    {"texnumber"},
    {"vertex_indices", "vertex_index"},
    {"texcoord"},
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

struct ply {
    char *cursor, *end;
    enum { TEXT, LITTLE_ENDIAN_BINARY, BIG_ENDIAN_BINARY } encoding;
    LIST(struct element) elements;
    LIST(const char *) textures;
    /* The current item. */
    double values[IGNORED + 1];
    LIST(double) indices, uvs;
    LIST(uint32_t) corners;

    struct shape shape;
    size_t vertex_count;
    bool colors_vary;            /* among the vertices */
    LIST(struct shape) textured; /* with several textures, the faces of each */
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

static void read_header(struct ply *ply)
{
    char *line = text_line(&ply->cursor);
    if (!line || strcasecmp(line, "ply") != 0)
        fail("it does not begin with \"ply\"");
    /* Binary data may begin with a line feed, so only the first line can tell whether one ends the header. */
    bool two_byte_ends = *ply->cursor == '\n';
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
            *LIST_ADD(ply->textures) = line;
        } else if (strcasecmp(keyword, "end_header") == 0) {
            ply->cursor += two_byte_ends && *ply->cursor == '\n';
            return;
        } else if (strcasestr(keyword, "property") || strcasestr(keyword, "element")) {
            /* Exporters leave stray text, which is skipped, but without this line the data would be misread.
             */
            fail("the header's word \"%s\" has stray characters, such as a no-break space", keyword);
        }
    }
    fail("its header has no end");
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
        double count = read_number(ply, property->count_type);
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

/* Some writers give floats from 0 to 255. */
static vec3 item_color(const struct ply *ply)
{
    vec3 color = three_values(ply, RED);
    return max_float(color.x, max_float(color.y, color.z)) >= 2 ? vec3_scale(color, 1 / 255.0f) : color;
}

static bool has(const struct element *element, enum field field)
{
    return element->fields >> field & 1;
}

static void add_vertex(struct ply *ply, const struct element *element)
{
    if (!has(element, X) || !has(element, Y))
        fail("its vertices have no x and y");
    struct shape *shape = &ply->shape;
    struct shape_vertex *vertex = shape_add_vertex(shape, ply->values);
    vertex->normal = three_values(ply, NX);
    vertex->uv[0] = (float)ply->values[U];
    vertex->uv[1] = (float)ply->values[V];
    vertex->color = item_color(ply);
    ply->colors_vary |= vec3_length(vec3_sub(vertex->color, shape->vertices.items[0].color)) > 0;
    shape->has_normals = has(element, NX);
    shape->has_uvs = has(element, U) && has(element, V);
    shape->has_colors = has(element, RED);
    ply->vertex_count++;
}

/* The shape that takes the current face, if there are several textures. */
static struct shape *shape_of_texture(struct ply *ply)
{
    while (ply->textured.count < ply->textures.count) {
        struct shape *shape = LIST_ADD(ply->textured);
        *shape = (struct shape){.has_normals = ply->shape.has_normals, .has_uvs = true};
        memcpy(shape->origin, ply->shape.origin, sizeof shape->origin);
    }
    double texture = ply->values[TEXTURE];
    return &ply->textured.items[texture > 0 && texture < (double)ply->textures.count ? (size_t)texture : 0];
}

static void add_face(struct ply *ply, const struct element *element)
{
    size_t count = ply->indices.count;
    /* Editors write both kinds of colour, and fill the unused kind with one value. */
    bool colored = has(element, RED) && !ply->colors_vary, mapped = ply->uvs.count == 2 * count && count;
    struct shape *shape = ply->textures.count > 1 ? shape_of_texture(ply) : &ply->shape;
    ply->corners.count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = shape_index(ply->indices.items[i], ply->vertex_count);
        if (colored || mapped || shape != &ply->shape) {
            struct shape_vertex corner = ply->shape.vertices.items[index];
            if (colored)
                corner.color = item_color(ply);
            for (size_t axis = 0; mapped && axis < 2; axis++)
                corner.uv[axis] = (float)ply->uvs.items[2 * i + axis];
            index = (uint32_t)shape->vertices.count;
            *LIST_ADD(shape->vertices) = corner;
        }
        *LIST_ADD(ply->corners) = index;
    }
    shape->has_colors |= colored;
    shape->has_uvs |= mapped;
    shape_add_face(shape, ply->corners.items, count);
}

/* An index of -1 starts a new strip. */
static void add_strips(struct ply *ply, const struct element *element)
{
    (void)element;
    const double *indices = ply->indices.items;
    for (size_t i = 0, length = 0; i < ply->indices.count; i++) {
        length = indices[i] < 0 ? 0 : length + 1;
        if (length < 3)
            continue;
        uint32_t corners[3] = {shape_index(indices[i - 1 - length % 2], ply->vertex_count),
                               shape_index(indices[i - 2 + length % 2], ply->vertex_count),
                               shape_index(indices[i], ply->vertex_count)};
        shape_add_face(&ply->shape, corners, 3);
    }
}

static void read_element(struct ply *ply, const struct element *element)
{
    void (*add)(struct ply *, const struct element *) = strcasecmp(element->name, "vertex") == 0 ? add_vertex
                                                        : strcasecmp(element->name, "face") == 0 ? add_face
                                                        : strcasecmp(element->name, "tristrips") == 0
                                                            ? add_strips
                                                            : NULL;
    if (strcasecmp(element->name, "edge") == 0 && element->count > 0)
        warn("the PLY file's edges are not drawn");
    memset(ply->values, 0, sizeof ply->values);
    for (size_t i = 0; element->properties.count && (double)i < element->count; i++) {
        read_item(ply, element);
        if (ply->encoding == TEXT) /* some writers put more on a line than their header says */
            ply->cursor += strcspn(ply->cursor, "\r\n");
        if (add)
            add(ply, element);
    }
}

static void send_shape(struct shape *shape, const char *texture)
{
    int material = NO_MATERIAL;
    if (texture && shape->has_uvs) {
        struct material_record record = material_plain(texture);
        record.maps[MAP_COLOR].image = send_image(texture, NULL, 0);
        material = send_material(&record);
        shape->has_colors = false; /* editors show one or the other */
    }
    send_part(NO_NODE, shape_send(shape), material);
}

void ply_read(struct content file, const char *name)
{
    (void)name;
    struct ply ply = {.cursor = text_start(file), .end = file.data + file.size};
    read_header(&ply);
    for (size_t i = 0; i < ply.elements.count; i++)
        read_element(&ply, &ply.elements.items[i]);
    for (size_t i = 0; i < ply.textured.count; i++)
        if (ply.textured.items[i].indices.count)
            send_shape(&ply.textured.items[i], ply.textures.items[i]);
    if (!ply.textured.count)
        send_shape(&ply.shape, ply.textures.count ? ply.textures.items[0] : NULL);
}
