/* STL, as text or binary. Its normals are per facet at best, and often zero or wrong, so none is read. */
#include "api/importer/common/polygon_mesh.h"
#include "api/importer/common/readers.h"
#include "api/importer/common/text.h"

#include <stdlib.h>
#include <strings.h>

enum { HEADER_BYTES = 80, FACETS_START = 84, FACET_BYTES = 50, COLOR_FLAG = 0x8000 };

static uint32_t stated_count(struct content file)
{
    uint32_t count = 0;
    if (file.size >= FACETS_START)
        memcpy(&count, file.data + HEADER_BYTES, sizeof count);
    return count;
}

static bool is_whole_binary(struct content file)
{
    return file.size == FACETS_START + (uint64_t)stated_count(file) * FACET_BYTES;
}

/* A binary file may begin with "solid" too, but a count of under 16 million facets has a zero byte. */
static bool is_text(struct content file)
{
    size_t length = strnlen(file.data, FACETS_START);
    return length >= FACETS_START || length == file.size;
}

static void read_vertex(char **cursor, struct polygon_mesh *mesh, struct corner *corner)
{
    double position[3];
    for (int i = 0; i < 3; i++) {
        if (text_lone_number(cursor, &position[i]))
            continue;
        const char *word = text_word(cursor);
        if (!**cursor)
            fail("it ends early");
        fail("\"%.40s\" %s", word,
             strchr(word, ',') ? "has a comma; numbers need decimal points" : "is not a number");
    }
    corner->position = polygon_mesh_weld_position(mesh, position);
}

/* A solid's name runs to the end of the line, unless the whole file is on that line. */
static char *after_name(char *end)
{
    while (*end && *end != '\r' && *end != '\n' && strncasecmp(end, "facet normal", 12) != 0)
        end++;
    return end;
}

/* Only the vertices count. Any other word after them, however it is spelt, closes their facet. */
static void read_text(char *cursor, struct polygon_mesh *mesh)
{
    LIST(struct corner) corners = {0};
    bool in_facet = false, in_solid = false;
    while (*(cursor = text_skip_blanks(cursor))) {
        char *word = cursor;
        cursor += strcspn(cursor, " \t\r\n\f\v");
        if (strncasecmp(word, "vertex", 6) == 0) {
            cursor = word + 6;
            read_vertex(&cursor, mesh, LIST_ADD(corners));
            in_facet = true;
            continue;
        }
        bool ends = strncasecmp(word, "end", 3) == 0;
        if (ends)
            word = text_skip_blanks(word + 3 + (word[3] == '_'));
        if (corners.count && corners.count < 3)
            fail(*text_skip_blanks(cursor) ? "a facet has fewer than 3 vertices" : "it ends early");
        polygon_mesh_add_face(mesh, corners.items, corners.count);
        corners.count = 0;
        if (strncasecmp(word, "solid", 5) == 0) {
            in_facet &= !ends;
            in_solid = !ends;
            cursor = after_name(word);
        } else if (strncasecmp(word, "facet", 5) == 0) {
            in_facet = !ends;
            cursor = word + 5;
        }
    }
    if (in_facet)
        fail("it ends early");
    if (in_solid)
        warn("it has no endsolid, and may be cut short");
}

/* Materialise's files have a colour for the whole in their header, clear the flag on a facet that has its
 * own, and keep red in the low bits. Others follow VisCAM, which does the opposite. Many leave every facet at
 * 0. */
static void set_color(struct corner *corner, unsigned bits, const uint8_t *materialise)
{
    float low = (float)(bits & 31) / 31, green = (float)(bits >> 5 & 31) / 31,
          high = (float)(bits >> 10 & 31) / 31;
    if (!materialise)
        corner->color = (vec3){high, green, low};
    else if (bits && !(bits & COLOR_FLAG))
        corner->color = (vec3){low, green, high};
    else
        corner->color = vec3_scale((vec3){materialise[0], materialise[1], materialise[2]}, 1 / 255.0f);
    bool colored = materialise ? vec3_length(corner->color) > 0 : bits & COLOR_FLAG;
    corner->has = colored ? HAS_COLOR : 0;
}

static void read_binary(struct content file, struct polygon_mesh *mesh)
{
    if (file.size < FACETS_START)
        fail("it ends early");
    size_t count = stated_count(file), present = (file.size - FACETS_START) / FACET_BYTES;
    if (count > present)
        fail("it ends after %zu of its %zu facets", present, count);
    if (!count) /* a writer that streams cannot go back to fill it in */
        count = present;
    const uint8_t *mark = memmem(file.data, HEADER_BYTES, "COLOR=", strlen("COLOR="));
    for (size_t i = 0; i < count; i++) {
        struct {
            float normal[3], points[3][3];
            uint16_t color;
        } facet;
        memcpy(&facet, file.data + FACETS_START + i * FACET_BYTES, FACET_BYTES);
        struct corner corners[3] = {0};
        for (int k = 0; k < 3; k++) {
            const float *point = facet.points[k];
            corners[k].position = polygon_mesh_weld_position(mesh, (double[]){point[0], point[1], point[2]});
            if (facet.color || mark)
                set_color(&corners[k], facet.color, mark ? mark + strlen("COLOR=") : NULL);
        }
        polygon_mesh_add_face(mesh, corners, 3);
    }
}

void stl_read(struct content file, const char *name)
{
    (void)name;
    struct polygon_mesh mesh = {.group = NO_NODE, .material = NO_MATERIAL};
    if (!is_whole_binary(file))
        file = text_decoded(file);
    if (!is_whole_binary(file) && is_text(file))
        read_text(text_start(file), &mesh);
    else
        read_binary(file, &mesh);
    free(file.data);
    send_up(UP_Z);
    polygon_mesh_send(&mesh);
}
