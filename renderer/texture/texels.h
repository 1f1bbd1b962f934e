/* What the makers of textures share: texels as four floats, where 1 is full, and strips of rows as tasks. */
#pragma once

#include "renderer/texture/texture.h"

#include <string.h>

typedef float texel __attribute__((vector_size(16)));
typedef int32_t texel_ints __attribute__((vector_size(16)));
typedef int16_t texel_shorts __attribute__((vector_size(8)));

#define TEXEL_INLINE static inline __attribute__((always_inline, unused))

/* One face of one level. */
struct face {
    enum texel_format format;
    int width, height;
    char *texels;
    float *const *planes; /* if it is planar, with the face's first texel at `start` */
    size_t start;
};

static inline size_t texel_bytes(enum texel_format format)
{
    return format == TEXELS_FLOAT ? sizeof(texel)
           : format == TEXELS_Q15 ? sizeof(texel_shorts)
                                  : sizeof(float);
}

static inline struct face texture_face(const struct texture *texture, int level, int index)
{
    int width = max_int(texture->width >> level, 1), height = max_int(texture->height >> level, 1);
    size_t start = (size_t)texture->level_start[level] + (size_t)index * (width + 1) * height;
    char *texels = texture->texels ? (char *)texture->texels + start * texel_bytes(texture->format) : NULL;
    return (struct face){texture->format, width, height, texels, texture->planes, start};
}

TEXEL_INLINE float *face_in_plane(const struct face *face, int plane, int x, int y)
{
    return face->planes[plane] + face->start + (size_t)y * texture_stride(TEXELS_PLANAR, face->width) + x;
}

TEXEL_INLINE void *face_at(const struct face *face, int x, int y)
{
    return face->texels + ((size_t)y * (face->width + 1) + x) * texel_bytes(face->format);
}

TEXEL_INLINE texel face_load(const struct face *face, int x, int y)
{
    texel value = {0, 0, 0, 1};
    texel_shorts stored;
    if (face->format == TEXELS_PLANAR) {
        for (int k = 0; k < 4; k++)
            if (face->planes[k])
                value[k] = *face_in_plane(face, k, x, y);
        return value;
    }
    if (face->format == TEXELS_FLOAT) {
        memcpy(&value, face_at(face, x, y), sizeof value);
        return value;
    }
    memcpy(&stored, face_at(face, x, y), sizeof stored);
    return __builtin_convertvector(__builtin_convertvector(stored, texel_ints), texel) * (1.0f / TEXEL_ONE);
}

/* For values from 0 to 1, give or take rounding. */
TEXEL_INLINE texel_shorts texel_quantize(texel value)
{
    texel_ints whole = __builtin_convertvector(value * (float)TEXEL_ONE + 0.5f, texel_ints);
    return __builtin_convertvector(whole + (whole > TEXEL_ONE), texel_shorts);
}

TEXEL_INLINE void face_store(const struct face *face, int x, int y, texel value)
{
    if (face->format == TEXELS_PLANAR) {
        for (int k = 0; k < 4; k++)
            if (face->planes[k])
                *face_in_plane(face, k, x, y) = value[k];
    } else if (face->format == TEXELS_FLOAT) {
        memcpy(face_at(face, x, y), &value, sizeof value);
    } else {
        texel_shorts stored = texel_quantize(value);
        memcpy(face_at(face, x, y), &stored, sizeof stored);
    }
}

/* Bilinear, at a place in texels. Rows clamp; columns clamp or wrap. */
TEXEL_INLINE texel face_sample(const struct face *face, float x, float y, bool wraps)
{
    float last = (float)face->width - 1;
    x -= 0.5f;
    x = wraps ? (x < 0 ? x + (float)face->width : x) : clamp_float(x, 0, last);
    y = clamp_float(y - 0.5f, 0, (float)face->height - 1);
    int left = (int)min_float(x, last), top = (int)y, bottom = min_int(top + 1, face->height - 1);
    float across = x - (float)left, down = y - (float)top;
    texel upper = face_load(face, left, top) * (1 - across) + face_load(face, left + 1, top) * across;
    texel lower = face_load(face, left, bottom) * (1 - across) + face_load(face, left + 1, bottom) * across;
    return upper * (1 - down) + lower * down;
}

typedef texel texel_reader(const void *source, int x, int y);

/* The length that cell `from` of a side shares with cell `to` of its reduction, in 1 / to_count cells. */
TEXEL_INLINE float shared_length(int from, int from_count, int to, int to_count)
{
    return (float)(min_int((from + 1) * to_count, (to + 1) * from_count) -
                   max_int(from * to_count, to * from_count));
}

/* Fills a row with the mean of the area that each texel covers in a larger image. */
TEXEL_INLINE void face_reduce_row(const struct face *to, int y, const void *source, int width, int height,
                                  texel_reader *read, bool alpha_is_coverage)
{
    int top = y * height / to->height, bottom = ((y + 1) * height - 1) / to->height;
    for (int x = 0, left = 0; x < to->width; x++) {
        left += (left + 1) * to->width <= x * width;
        int column = left;
        texel color = {0};
        float weight = 0, alpha = 0, area = 0;
        for (; column * to->width < (x + 1) * width; column++) {
            float across = shared_length(column, width, x, to->width);
            for (int row = top; row <= bottom; row++) {
                texel value = read(source, column, row);
                /* The small floor leaves a wholly transparent area its plain mean. */
                float share = across * shared_length(row, height, y, to->height);
                float seen = alpha_is_coverage ? share * (fabsf(value[3]) + 0x1p-20f) : share;
                color += value * seen;
                weight += seen;
                alpha += value[3] * share;
                area += share;
            }
        }
        color /= weight;
        color[3] = alpha / area;
        face_store(to, x, y, color);
        left = column - 1;
    }
}

/* A texture with room for its texels, or NULL. */
struct texture *texture_allocate(enum texel_format format, int width, int height, int faces,
                                 bool single_level, const struct workspace *work);
/* Finishes a texture whose level 0 was `filled`; otherwise, or if that fails, destroys it and gives NULL. */
struct texture *texture_complete(struct texture *texture, bool filled, const struct workspace *work);

typedef void row_filler(void *context, const struct face *face, int face_index, int y);

/* Fills each row of a level, in parallel, then its seam texel. `cost` is how many texels are read for each
 * one written. False if the render was stopped. */
bool texture_fill_level(const struct texture *texture, int level, size_t cost, row_filler *fill,
                        void *context, const struct workspace *work);
