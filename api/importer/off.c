/* Geomview's OFF, with normals, uvs, and colours on vertices or faces. */
#include "api/importer/readers.h"
#include "api/importer/shape.h"
#include "api/importer/text.h"

#include <stdlib.h>
#include <string.h>

struct off {
    char *cursor;
    struct shape shape;
    LIST(double) numbers; /* of the current line */
    LIST(uint32_t) corners;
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

/* Three or four numbers, from 0 to 1 or from 0 to 255. */
static vec3 color_of(const double *numbers, size_t count)
{
    double scale = 1;
    for (size_t i = 0; i < count; i++)
        scale = numbers[i] > 1 ? 1 / 255.0 : scale;
    return (vec3){(float)(numbers[0] * scale), (float)(numbers[1] * scale), (float)(numbers[2] * scale)};
}

static void read_vertex(struct off *off, size_t uv_numbers)
{
    size_t before_color = off->shape.has_normals ? 6 : 3;
    read_numbers(off, next_line(off), before_color + uv_numbers);
    const double *numbers = off->numbers.items;
    struct shape_vertex *vertex = shape_add_vertex(&off->shape, numbers);
    if (off->shape.has_normals)
        vertex->normal = (vec3){(float)numbers[3], (float)numbers[4], (float)numbers[5]};
    for (size_t i = 0; i < uv_numbers; i++)
        vertex->uv[i] = (float)numbers[off->numbers.count - uv_numbers + i];
    size_t color_numbers = off->numbers.count - before_color - uv_numbers;
    if (color_numbers >= 3) {
        vertex->color = color_of(numbers + before_color, color_numbers);
        off->shape.has_colors = true;
    }
}

static void read_face(struct off *off, size_t vertex_count)
{
    read_numbers(off, next_line(off), 1);
    const double *numbers = off->numbers.items;
    if (!(numbers[0] >= 0 && numbers[0] < (double)off->numbers.count))
        fail("a face lists fewer than its %.0f corners", numbers[0]);
    size_t count = (size_t)numbers[0], color_numbers = off->numbers.count - 1 - count;
    off->corners.count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t index = shape_index(numbers[1 + i], vertex_count);
        if (color_numbers >= 3) {
            index = shape_copy_vertex(&off->shape, index);
            off->shape.vertices.items[index].color = color_of(numbers + 1 + count, color_numbers);
            off->shape.has_colors = true;
        }
        *LIST_ADD(off->corners) = index;
    }
    shape_add_face(&off->shape, off->corners.items, count);
}

void off_read(struct content file, const char *name)
{
    (void)name;
    struct off off = {.cursor = text_start(file)};
    /* The keyword is optional, and the counts may follow it on its line, even with no space. */
    char *line = next_line(&off), *keyword = strcasestr(line, "OFF");
    if (keyword) {
        *keyword = '\0';
        if (line[strspn(line, "STCNstcn")] || strcasestr(keyword + 3, "BINARY"))
            fail("only text files in three dimensions are read");
        off.shape.has_normals = strpbrk(line, "Nn");
        off.shape.has_uvs = strpbrk(line, "Ss");
    }
    read_numbers(&off, keyword ? keyword + 3 : line, keyword ? 0 : 2);
    if (off.numbers.count < 2)
        read_numbers(&off, next_line(&off), 2);
    double vertices = off.numbers.items[0], faces = off.numbers.items[1];
    while ((double)off.shape.vertices.count < vertices)
        read_vertex(&off, off.shape.has_uvs ? 2 : 0);
    for (size_t i = 0, vertex_count = off.shape.vertices.count; (double)i < faces; i++)
        read_face(&off, vertex_count);
    free(file.data);
    send_part(NO_NODE, shape_send(&off.shape), NO_MATERIAL);
}
