/* STL. assimp takes only files that follow the format to the letter, so each is first put in that form. */
#include "api/importer/assimp.h"
#include "api/importer/common/readers.h"
#include "api/importer/common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { HEADER_BYTES = 80, FACETS_START = 84, FACET_BYTES = 50, COLOR_FLAG = 0x8000 };

/* A binary file may begin with "solid" too, but a count of under 16 million facets has a zero byte. */
static bool is_text(struct content file)
{
    char *text = text_start(file);
    return strncasecmp(text + strspn(text, " \t\r\n"), "solid", 5) == 0 &&
           !memchr(file.data, 0, file.size < 1024 ? file.size : 1024);
}

static void tidy_text(struct assimp_source *source)
{
    struct output_text tidy = {0};
    char *cursor = text_start(source->model);
    text_choose_origin(cursor, "vertex", source->origin);
    text_append(&tidy, "solid model\n");
    int corners = 0;
    bool closed = false;
    for (char *line; (line = text_line(&cursor));) {
        const char *keyword = text_word(&line);
        if (strcasecmp(keyword, "vertex") == 0) {
            if (!corners++)
                text_append(&tidy, "facet normal 0 0 0\n");
            text_append_point(&tidy, "vertex", line, source->origin);
        } else if (strcasecmp(keyword, "endloop") == 0) {
            if (corners != 3)
                fail("a facet has %d vertices instead of 3", corners);
            corners = 0;
        }
        closed = strncasecmp(keyword, "end", 3) == 0 || (closed && strcasecmp(keyword, "facet") != 0);
    }
    if (corners || !closed)
        fail("it ends early");
    text_append(&tidy, "endsolid model\n");
    free(source->model.data);
    source->model = (struct content){tidy.data, tidy.size};
}

/* Materialise's files, marked by "COLOR=", clear the flag on a coloured facet and have red in the low bits.
 * This rewrites them in VisCAM's convention, which assimp follows. Some writers leave every facet at 0. */
static void convert_colors(char *facets, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint16_t color;
        char *place = facets + (i + 1) * FACET_BYTES - sizeof color;
        memcpy(&color, place, sizeof color);
        color = !color || color & COLOR_FLAG
                    ? 0
                    : COLOR_FLAG | (color & 31) << 10 | (color & 31 << 5) | color >> 10;
        memcpy(place, &color, sizeof color);
    }
}

static void tidy_binary(struct content *file)
{
    if (file->size < FACETS_START)
        fail("it ends early");
    uint32_t count;
    memcpy(&count, file->data + HEADER_BYTES, sizeof count);
    size_t present = (file->size - FACETS_START) / FACET_BYTES;
    if (count > present)
        fail("it ends after %zu of its %u facets", present, count);
    if (!count) /* a writer that streams cannot go back to fill it in */
        count = (uint32_t)present;
    if (!count)
        fail("it has no geometry");
    if (memmem(file->data, HEADER_BYTES, "COLOR=", strlen("COLOR=")))
        convert_colors(file->data + FACETS_START, count);
    memset(file->data, ' ', HEADER_BYTES);
    memcpy(file->data + HEADER_BYTES, &count, sizeof count);
    file->size = FACETS_START + (size_t)count * FACET_BYTES;
}

void stl_read(struct content file, const char *name)
{
    (void)name;
    struct assimp_source source = {.format = FORMAT_STL, .model = file};
    if (is_text(file))
        tidy_text(&source);
    else
        tidy_binary(&source.model);
    send_up(UP_Z);
    assimp_send(assimp_parse(&source), &source);
}
