/* A texture's layout and its chain of smaller levels. */
#include "renderer/base/block.h"
#include "renderer/texture/texels.h"

#include <stdlib.h>

enum { HEADER_BYTES = (sizeof(struct texture) + 63) / 64 * 64, PADDING_BYTES = 16, TASK_TEXELS = 1 << 15 };

size_t texture_lay_out(struct texture *texture, enum texel_format format, int width, int height, int faces,
                       bool single_level)
{
    texture->format = format;
    texture->width = width;
    texture->height = height;
    texture->faces = faces;
    texture->levels = single_level ? 1 : 32 - __builtin_clz((unsigned)max_int(width, height));
    memset(texture->level_start, 0, sizeof texture->level_start);
    size_t count = 0;
    for (int level = 0; level < texture->levels; level++) {
        texture->level_start[level] = (int32_t)count;
        count +=
            (size_t)faces * texture_stride(format, max_int(width >> level, 1)) * max_int(height >> level, 1);
    }
    texture->size_bytes = count * texel_bytes(format) + PADDING_BYTES;
    return texture->size_bytes;
}

bool texture_take_planes(struct texture *texture, unsigned planes, struct arena *arena)
{
    for (int k = 0; k < TEXTURE_MAX_PLANES; k++)
        if (planes >> k & 1 && !(texture->planes[k] = arena_take_raw(arena, texture->size_bytes, 1)))
            return false;
    return true;
}

struct texture *texture_allocate(enum texel_format format, int width, int height, int faces,
                                 bool single_level, const struct workspace *work)
{
    struct texture header = {0};
    header.size_bytes = HEADER_BYTES + texture_lay_out(&header, format, width, height, faces, single_level);
    struct texture *texture = block_create(header.size_bytes, work);
    if (!texture)
        return NULL;
    *texture = header;
    texture->texels = (char *)texture + HEADER_BYTES;
    memset((char *)texture + header.size_bytes - PADDING_BYTES, 0, PADDING_BYTES);
    return texture;
}

void texture_destroy(struct texture *texture)
{
    free(texture);
}

struct filling {
    const struct texture *texture;
    int level, rows, strip_rows; /* rows run on through the faces */
    row_filler *fill;
    void *context;
};

static void fill_strip(void *context, size_t strip, int slot)
{
    (void)slot;
    const struct filling *filling = context;
    int first = (int)strip * filling->strip_rows, height = filling->rows / filling->texture->faces;
    for (int row = first; row < min_int(first + filling->strip_rows, filling->rows); row++) {
        int index = row / height, y = row % height;
        struct face face = texture_face(filling->texture, filling->level, index);
        if (filling->fill)
            filling->fill(filling->context, &face, index, y);
        if (face.format != TEXELS_PLANAR)
            memcpy(face_at(&face, face.width, y), face_at(&face, 0, y), texel_bytes(face.format));
        for (int k = 0; face.format == TEXELS_PLANAR && k < TEXTURE_MAX_PLANES; k++)
            if (face.planes[k])
                *face_in_plane(&face, k, face.width, y) = *face_in_plane(&face, k, 0, y);
    }
}

bool texture_fill_level(const struct texture *texture, int level, size_t cost, row_filler *fill,
                        void *context, const struct workspace *work)
{
    struct face face = texture_face(texture, level, 0);
    struct filling filling = {
        texture, level,  face.height * texture->faces, 1 + (int)(TASK_TEXELS / (1 + cost * face.width)),
        fill,    context};
    return workspace_run(work, (filling.rows + filling.strip_rows - 1) / filling.strip_rows, fill_strip,
                         &filling);
}

/* The common case, where each texel is the plain mean of four. A 64-bit word holds a whole texel, and the sum
 * of two 15-bit channels does not carry into the next. */
static void halve_row(const struct face *to, int y, const struct face *from)
{
    const uint64_t ones = 0x0001000100010001, channels = ones * TEXEL_ONE;
    const char *upper = face_at(from, 0, 2 * y), *lower = face_at(from, 0, 2 * y + 1);
    char *out = face_at(to, 0, y);
    for (size_t x = 0, width = to->width; x < width; x++) {
        uint64_t a[2], b[2];
        memcpy(a, upper + x * sizeof a, sizeof a);
        memcpy(b, lower + x * sizeof b, sizeof b);
        uint64_t left = (a[0] + b[0] + ones) >> 1 & channels, right = (a[1] + b[1]) >> 1 & channels;
        uint64_t mean = (left + right + ones) >> 1 & channels;
        memcpy(out + x * sizeof mean, &mean, sizeof mean);
    }
}

TEXEL_INLINE texel read_face(const void *source, int x, int y)
{
    return face_load(source, x, y);
}

struct larger_level {
    const struct texture *texture;
    int level;
};

static void reduce_row(void *context, const struct face *face, int face_index, int y)
{
    const struct larger_level *larger = context;
    struct face to = *face, from = texture_face(larger->texture, larger->level, face_index);
    bool weighted = larger->texture->alpha_is_coverage && !larger->texture->opaque;
    if (!weighted && from.format == TEXELS_Q15 && from.width % 2 == 0 && from.height % 2 == 0)
        halve_row(&to, y, &from);
    else
        face_reduce_row(&to, y, &from, from.width, from.height, read_face, weighted);
}

bool texture_finish(struct texture *texture, const struct workspace *work)
{
    bool filled = texture_fill_level(texture, 0, 0, NULL, NULL, work);
    for (int level = 1; filled && level < texture->levels; level++)
        filled = texture_fill_level(texture, level, 4, reduce_row, &(struct larger_level){texture, level - 1},
                                    work);
    return filled;
}

struct texture *texture_complete(struct texture *texture, bool filled, const struct workspace *work)
{
    if (filled && texture_finish(texture, work))
        return texture;
    texture_destroy(texture);
    return NULL;
}
