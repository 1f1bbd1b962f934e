/* Geomview's OFF, with normals, uvs, and colours on vertices or faces. */
#include "api/importer/common/polygon_mesh.h"
#include "api/importer/common/readers.h"
#include "api/importer/common/text.h"

#include <stdlib.h>

struct off {
    char *cursor;
    unsigned has; /* what the keyword promises of every vertex */
    struct polygon_mesh mesh;
    LIST(double) numbers; /* of the current line */
    LIST(struct corner) vertices, corners;
};

static char *next_line(struct off *off)
{
    for (char *line; (line = text_line(&off->cursor));)
        if (*line != '#')
            return line;
    fail("it ends early");
}

static void read_numbers(struct off *off, char *line, size_t least)
{
    off->numbers.count = 0;
    for (double number; text_number(&line, &number);)
        *LIST_ADD(off->numbers) = number;
    if (off->numbers.count < least)
        fail("a line has %zu numbers where it needs %zu", off->numbers.count, least);
}

/* Three or four numbers, from 0 to 1 or from 0 to 255. Fewer are no colour, or an entry of a palette. */
static void set_color(struct corner *corner, const double *numbers, size_t count)
{
    if (count < 3)
        return;
    double scale = 1;
    for (size_t i = 0; i < count && i < 4; i++)
        scale = numbers[i] > 1 ? 1 / 255.0 : scale;
    corner->color =
        (vec3){(float)(numbers[0] * scale), (float)(numbers[1] * scale), (float)(numbers[2] * scale)};
    corner->has |= HAS_COLOR;
}

static void read_vertex(struct off *off)
{
    size_t before_color = off->has & HAS_NORMAL ? 6 : 3, uv_numbers = off->has & HAS_UV ? 2 : 0;
    read_numbers(off, next_line(off), before_color + uv_numbers);
    const double *numbers = off->numbers.items;
    struct corner *vertex = LIST_ADD(off->vertices);
    vertex->position = polygon_mesh_add_position(&off->mesh, numbers);
    vertex->has = off->has;
    if (off->has & HAS_NORMAL)
        vertex->normal = (vec3){(float)numbers[3], (float)numbers[4], (float)numbers[5]};
    for (size_t i = 0; i < uv_numbers; i++)
        vertex->uv[i] = (float)numbers[off->numbers.count - uv_numbers + i];
    set_color(vertex, numbers + before_color, off->numbers.count - before_color - uv_numbers);
}

static void read_face(struct off *off)
{
    read_numbers(off, next_line(off), 1);
    const double *numbers = off->numbers.items;
    if (!(numbers[0] >= 0 && numbers[0] < (double)off->numbers.count))
        fail("a face lists fewer than its %.0f corners", numbers[0]);
    size_t count = (size_t)numbers[0];
    off->corners.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct corner *corner = LIST_ADD(off->corners);
        *corner = off->vertices.items[checked_index(numbers[1 + i], off->vertices.count, "vertex")];
        set_color(corner, numbers + 1 + count, off->numbers.count - 1 - count);
    }
    if (count == 2)
        polygon_mesh_add_line(&off->mesh, off->corners.items, count);
    else
        polygon_mesh_add_face(&off->mesh, off->corners.items, count);
}

void off_read(struct content file, const char *name)
{
    (void)name;
    file = text_decoded(file);
    struct off off = {.cursor = text_start(file), .mesh = {.group = NO_NODE, .material = NO_MATERIAL}};
    /* The keyword is optional, and the counts may follow it on its line, even with no space. */
    char *line = next_line(&off), *keyword = strcasestr(line, "OFF");
    if (keyword) {
        *keyword = '\0';
        if (line[strspn(line, "STCNstcn")] || strcasestr(keyword + 3, "BINARY"))
            fail("only text files in three dimensions are read");
        off.has = (strpbrk(line, "Nn") ? HAS_NORMAL : 0) | (strpbrk(line, "Ss") ? HAS_UV : 0);
    }
    read_numbers(&off, keyword ? keyword + 3 : line, keyword ? 0 : 2);
    if (off.numbers.count < 2)
        read_numbers(&off, next_line(&off), 2);
    double vertices = off.numbers.items[0], faces = off.numbers.items[1];
    while ((double)off.vertices.count < vertices)
        read_vertex(&off);
    for (size_t i = 0; (double)i < faces; i++)
        read_face(&off);
    free(file.data);
    bool bare = !off.mesh.pieces.count;
    for (size_t i = 0; bare && i < off.vertices.count; i++)
        polygon_mesh_add_point(&off.mesh, &off.vertices.items[i]);
    free(off.vertices.items);
    polygon_mesh_send(&off.mesh);
}
