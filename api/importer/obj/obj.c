/* Wavefront OBJ. A first pass reads the vertices and the material libraries, since a file may use either
 * before it gives them. The second reads what is drawn. Objects and their groups become nodes. */
#include "api/importer/common/polygon_mesh.h"
#include "api/importer/common/readers.h"
#include "api/importer/common/text.h"
#include "api/importer/obj/mtl.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

enum vertex_data { POSITIONS, UVS, NORMALS, DATA_KINDS };

struct vertex_color {
    vec3 rgb;
    bool given;
};

struct obj {
    const char *name;
    char *text, *end;
    const char *open_line; /* the last one, if no line end follows it */
    struct polygon_mesh mesh;
    struct mtl mtl;
    LIST(vec3) uvs, normals;
    LIST(struct vertex_color) colors; /* up to the last position that has one */
    LIST(vec3) polypaint;             /* for the positions just read */
    float brightest;
    int last_numbers; /* how many the last position had */

    size_t passed[DATA_KINDS]; /* in the second pass, for indices that count backwards */
    const char *object, *group, *material;
    bool changed;                 /* one of those three has, since the last primitive */
    LIST(struct lookup) children; /* of each node, by name; the top level comes first */
    LIST(struct corner) corners;
    double stated_faces;
    size_t faces;
    bool free_form, bad_index;
};

/* Ends each line with a NUL, unless a backslash continues it. */
static void cut_lines(struct obj *obj)
{
    char *nul = obj->text + strlen(obj->text);
    for (const char *at = nul; at < obj->end; at++)
        if (*at && !isspace((unsigned char)*at))
            fail("it has a zero byte, so it is damaged or is not text");
    obj->end = nul;
    char *line = obj->text;
    for (char *at = line; (at = strpbrk(at, "\r\n")); at++) {
        if (at > line && at[-1] == '\\' && *text_skip_blanks(line) != '#') {
            memset(at - 1, ' ', at[0] == '\r' && at[1] == '\n' ? 3 : 2);
        } else {
            *at = '\0';
            line = at + 1;
        }
    }
    obj->open_line = *text_skip_blanks(line) ? text_skip_blanks(line) : NULL;
}

/* What follows the keyword, or NULL if the line has another. */
static char *after_keyword(char *line, const char *keyword)
{
    for (; *keyword; line++, keyword++)
        if (tolower((unsigned char)*line) != *keyword)
            return NULL;
    return !*line || isspace((unsigned char)*line) ? text_skip_blanks(line) : NULL;
}

static _Noreturn void refuse(const struct obj *obj, const char *line, const char *fault)
{
    if (strchr(line, ','))
        fail("\"%.60s\" has a comma; numbers need decimal points", line);
    if (line == obj->open_line)
        fail("it is cut short, in the middle of \"%.60s\"", line);
    fail("\"%.60s\" %s", line, fault);
}

static int read_numbers(const struct obj *obj, const char *line, char *rest, double *numbers, int most)
{
    int count = 0;
    while (count < most && text_number(&rest, &numbers[count]))
        count++;
    if (*rest == ',')
        refuse(obj, line, "");
    return count;
}

static void set_color(struct obj *obj, size_t position, vec3 color)
{
    if (position >= obj->colors.count)
        LIST_EXTEND(obj->colors, position + 1 - obj->colors.count);
    obj->colors.items[position] = (struct vertex_color){color, true};
}

/* ZBrush follows its vertices with comments that have a mask and a colour for each: MMRRGGBB. */
static void read_polypaint(struct obj *obj, const char *digits)
{
    for (;; digits += 8) {
        char word[9] = "", *end;
        memcpy(word, digits, strnlen(digits, 8));
        unsigned long bits = strtoul(word, &end, 16);
        if (end != word + 8)
            return;
        vec3 color = {(float)(bits >> 16 & 255), (float)(bits >> 8 & 255), (float)(bits & 255)};
        *LIST_ADD(obj->polypaint) = vec3_scale(color, 1 / 255.0f);
    }
}

static void apply_polypaint(struct obj *obj)
{
    size_t count = obj->polypaint.count, positions = obj->mesh.positions.count;
    for (size_t i = 0; count <= positions && i < count; i++)
        set_color(obj, positions - count + i, obj->polypaint.items[i]);
    obj->polypaint.count = 0;
}

/* After x, y and z may come a weight, which only curves use, or a colour and perhaps its alpha. */
static void read_position(struct obj *obj, const char *line, char *rest)
{
    double numbers[6];
    int count = read_numbers(obj, line, rest, numbers, 6);
    if (count < 3 || (line == obj->open_line && count > 3 && count < obj->last_numbers))
        refuse(obj, line, "lacks three numbers");
    obj->last_numbers = count;
    apply_polypaint(obj);
    uint32_t position = polygon_mesh_add_position(&obj->mesh, numbers);
    if (count < 6)
        return;
    vec3 color = {(float)numbers[3], (float)numbers[4], (float)numbers[5]};
    set_color(obj, position, color);
    obj->brightest = max_float(max_float(color.x, color.y), max_float(color.z, obj->brightest));
}

/* Numbers that are missing, or spelt like "1.#QNAN", are 0. */
static vec3 read_vector(const struct obj *obj, const char *line, char *rest, int least)
{
    double numbers[3] = {0};
    if (read_numbers(obj, line, rest, numbers, 3) < least && line == obj->open_line)
        refuse(obj, line, "");
    return (vec3){(float)numbers[0], (float)numbers[1], (float)numbers[2]};
}

/* Passing over a vertex or a face, as over an unknown statement, would change the shape. */
static bool is_garbled(const char *line)
{
    const char *after = line + strspn(line, "vtnf");
    return after > line ? *after && strchr("\xc2\xa0-.0123456789", *after)
                        : strncmp(line, "\xc2\xa0", 2) == 0;
}

__attribute__((nonnull)) static void read_definition(struct obj *obj, char *line)
{
    char *rest;
    if ((rest = after_keyword(line, "v")))
        read_position(obj, line, rest);
    else if ((rest = after_keyword(line, "vt")))
        *LIST_ADD(obj->uvs) = read_vector(obj, line, rest, 1);
    else if ((rest = after_keyword(line, "vn")))
        *LIST_ADD(obj->normals) = read_vector(obj, line, rest, 3);
    else if ((rest = after_keyword(line, "#mrgb")))
        read_polypaint(obj, rest);
    else if ((rest = after_keyword(line, "# faces:")))
        text_number(&rest, &obj->stated_faces);
    else if ((rest = after_keyword(line, "mtllib")))
        mtl_read_libraries(&obj->mtl, text_trimmed(copy_text(rest)), obj->name);
    else if (is_garbled(line))
        refuse(obj, line, "needs plain spaces, and one after its keyword");
}

static int child_named(struct obj *obj, int parent, const char *name)
{
    if (!*name)
        return parent;
    if (!obj->children.count)
        LIST_ADD(obj->children);
    int *node = lookup_entry(&obj->children.items[parent + 1], name, strlen(name));
    if (*node == NOT_FOUND) {
        struct link_record link = link_scaled(parent, 1);
        *node = send_node(&link, name);
        LIST_ADD(obj->children);
    }
    return *node;
}

/* Nodes and materials are sent only once something is drawn with them. */
static void settle_piece(struct obj *obj)
{
    if (obj->changed) {
        obj->mesh.group = child_named(obj, child_named(obj, NO_NODE, obj->object), obj->group);
        obj->mesh.material = obj->material ? mtl_use(&obj->mtl, obj->material) : NO_MATERIAL;
    }
    obj->changed = false;
}

static struct corner corner_at(const struct obj *obj, size_t position)
{
    struct corner corner = {.position = (uint32_t)position};
    if (position < obj->colors.count && obj->colors.items[position].given) {
        corner.color = vec3_scale(obj->colors.items[position].rgb, obj->brightest >= 2 ? 1 / 255.0f : 1);
        corner.has = HAS_COLOR;
    }
    return corner;
}

/* Reads "v", "v/vt", "v//vn" or "v/vt/vn", with 0 for what is absent. Returns a bit for each that is there.
 */
static unsigned read_indices(char **cursor, int64_t indices[DATA_KINDS])
{
    unsigned given = 0;
    char *at = *cursor;
    for (int kind = 0; kind < DATA_KINDS && (kind == 0 || *at == '/'); kind++) {
        at += kind > 0;
        int sign = *at == '-' ? -1 : 1;
        for (at += *at == '-' || *at == '+'; isdigit((unsigned char)*at) && llabs(indices[kind]) < UINT32_MAX;
             at++) {
            indices[kind] = 10 * indices[kind] + sign * (int64_t)(*at - '0');
            given |= 1u << kind;
        }
    }
    if (*at == '.') /* an index that was printed as a float */
        at += 1 + strspn(at + 1, "0");
    *cursor = text_skip_blanks(at);
    return *cursor > at || !*at || *at == '#' ? given : 0;
}

/* From 0, or -1 if there is no such item. */
static int64_t resolve(const struct obj *obj, const int64_t *indices, enum vertex_data kind, size_t count)
{
    int64_t index = indices[kind] < 0 ? (int64_t)obj->passed[kind] + indices[kind] : indices[kind] - 1;
    return index >= 0 && index < (int64_t)count ? index : -1;
}

static void add_corner(struct obj *obj, const char *line, const int64_t indices[DATA_KINDS])
{
    int64_t position = resolve(obj, indices, POSITIONS, obj->mesh.positions.count);
    if (position < 0)
        fail("\"%.60s\" has the index %lld, but the vertices run from 1 to %zu", line,
             (long long)indices[POSITIONS], obj->mesh.positions.count);
    struct corner corner = corner_at(obj, (size_t)position);
    int64_t uv = resolve(obj, indices, UVS, obj->uvs.count);
    int64_t normal = resolve(obj, indices, NORMALS, obj->normals.count);
    if (obj->uvs.items && uv >= 0) {
        memcpy(corner.uv, &obj->uvs.items[uv], sizeof corner.uv);
        corner.has |= HAS_UV;
    }
    if (obj->normals.items && normal >= 0) {
        corner.normal = obj->normals.items[normal];
        corner.has |= HAS_NORMAL;
    }
    /* Many writers give these indices without the lists. */
    obj->bad_index |=
        (uv < 0 && indices[UVS] && obj->uvs.count) || (normal < 0 && indices[NORMALS] && obj->normals.count);
    *LIST_ADD(obj->corners) = corner;
}

static void read_corners(struct obj *obj, const char *line, char *rest, size_t least)
{
    obj->corners.count = 0;
    for (unsigned first = 0; *rest && *rest != '#';) {
        int64_t indices[DATA_KINDS] = {0};
        unsigned given = read_indices(&rest, indices);
        if (!(given & 1 << POSITIONS) || (line == obj->open_line && first & ~given))
            refuse(obj, line, "has a corner that is not made of indices");
        first = first ? first : given;
        add_corner(obj, line, indices);
    }
    if (line == obj->open_line && obj->corners.count < least)
        refuse(obj, line, "");
    settle_piece(obj);
}

static void set_name(struct obj *obj, const char **name, char *text)
{
    *name = mtl_unquoted(text_trimmed(text));
    obj->changed = true;
}

__attribute__((nonnull)) static void read_element(struct obj *obj, char *line)
{
    char *rest;
    if (tolower((unsigned char)*line) == 'v') {
        obj->passed[POSITIONS] += after_keyword(line, "v") != NULL;
        obj->passed[UVS] += after_keyword(line, "vt") != NULL;
        obj->passed[NORMALS] += after_keyword(line, "vn") != NULL;
    } else if ((rest = after_keyword(line, "f")) || (rest = after_keyword(line, "fo"))) {
        read_corners(obj, line, rest, 3);
        if (obj->corners.count == 2)
            polygon_mesh_add_line(&obj->mesh, obj->corners.items, 2);
        polygon_mesh_add_face(&obj->mesh, obj->corners.items, obj->corners.count);
        obj->faces++;
    } else if ((rest = after_keyword(line, "l"))) {
        read_corners(obj, line, rest, 2);
        polygon_mesh_add_line(&obj->mesh, obj->corners.items, obj->corners.count);
    } else if ((rest = after_keyword(line, "p"))) {
        read_corners(obj, line, rest, 1);
        for (size_t i = 0; i < obj->corners.count; i++)
            polygon_mesh_add_point(&obj->mesh, &obj->corners.items[i]);
    } else if ((rest = after_keyword(line, "usemtl"))) {
        set_name(obj, &obj->material, rest);
    } else if ((rest = after_keyword(line, "g"))) {
        set_name(obj, &obj->group, rest);
    } else if ((rest = after_keyword(line, "o"))) {
        set_name(obj, &obj->object, rest);
        obj->group = "";
    } else {
        obj->free_form |=
            after_keyword(line, "surf") || after_keyword(line, "curv") || after_keyword(line, "cstype");
    }
}

static void read_lines(struct obj *obj, void (*read)(struct obj *obj, char *line))
{
    for (char *line = obj->text, *next; line < obj->end; line = next) {
        next = line + strlen(line) + 1;
        if (strncmp(line, "\xef\xbb\xbf", 3) == 0) /* where files were joined */
            line += 3;
        read(obj, text_skip_blanks(line));
    }
}

/* With nothing else to draw, the vertices are a point cloud. */
static void add_cloud(struct obj *obj)
{
    if (obj->mesh.positions.count && (obj->open_line || obj->uvs.count))
        warn("it has no faces, and may be cut short; its vertices are drawn as points");
    settle_piece(obj);
    for (size_t i = 0; i < obj->mesh.positions.count; i++) {
        struct corner corner = corner_at(obj, i);
        if (obj->normals.count == obj->mesh.positions.count) {
            corner.normal = obj->normals.items[i];
            corner.has |= HAS_NORMAL;
        }
        polygon_mesh_add_point(&obj->mesh, &corner);
    }
}

void obj_read(struct content file, const char *name)
{
    file = text_decoded(file);
    struct obj obj = {.name = name,
                      .text = text_start(file),
                      .end = file.data + file.size,
                      .object = "",
                      .group = "",
                      .changed = true};
    cut_lines(&obj);
    read_lines(&obj, read_definition);
    apply_polypaint(&obj);
    read_lines(&obj, read_element);
    if (obj.open_line && *obj.open_line != '#' && (double)obj.faces < obj.stated_faces)
        fail("it is cut short, after %zu of the %.0f faces that its header counts", obj.faces,
             obj.stated_faces);
    if (obj.bad_index)
        warn("some faces use a uv or a normal that the file lacks");
    if (obj.free_form)
        warn("free-form curves and surfaces, such as NURBS, are not drawn");
    else if (!obj.mesh.pieces.count)
        add_cloud(&obj);
    void *blocks[] = {file.data, obj.uvs.items, obj.normals.items, obj.colors.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
    polygon_mesh_send(&obj.mesh);
}
