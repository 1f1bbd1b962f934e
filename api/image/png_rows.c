#include "api/image/png_rows.h"

#include <endian.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

static size_t pixel_bytes_of(const struct png_order *order)
{
    return order->depth_step ? 2 : order->picture->opaque ? 3 : 4;
}

size_t png_line_bytes(const struct png_order *order)
{
    return 1 + pixel_bytes_of(order) * (size_t)order->picture->width;
}

bool png_rows_init(struct png_rows *rows, const struct png_order *order, const struct workspace *work)
{
    size_t row_bytes = png_line_bytes(order) - 1, stride = (row_bytes / ROW_MARGIN + 3) * ROW_MARGIN;
    uint8_t *memory = arena_take(work->arena, 3, stride);
    if (!memory)
        return false;
    *rows = (struct png_rows){.order = order,
                              .filter = SIMD_PICK(work->simd, png_filter_row),
                              .pixel_bytes = pixel_bytes_of(order),
                              .row_bytes = row_bytes,
                              .row = memory + ROW_MARGIN,
                              .above = memory + stride + ROW_MARGIN,
                              .trial = memory + 2 * stride};
    return true;
}

/* Two pixels at a time. Each store runs two bytes over, into the next one's place or the margin. */
static void drop_alpha(uint8_t *to, const uint8_t *from, size_t width)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < width / 2; i++) {
        uint64_t pair;
        memcpy(&pair, from + 8 * i, sizeof pair);
        pair = le64toh(pair);
        pair = htole64((pair & 0xffffff) | (pair >> 32 << 24));
        memcpy(to + 6 * i, &pair, sizeof pair);
    }
    memcpy(to + 3 * (width - 1), from + 4 * (width - 1), 3);
}

static float depth_at(const uint8_t *pixels, size_t index)
{
    float depth;
    memcpy(&depth, pixels + index * sizeof depth, sizeof depth);
    return depth;
}

double png_depth_step(const struct picture *picture)
{
    float farthest = 0;
    for (size_t i = 0, count = (size_t)picture->width * picture->height; i < count; i++) {
        float depth = depth_at(picture->pixels, i);
        if (__builtin_expect(depth > farthest, 0) && depth <= FLT_MAX)
            farthest = depth;
    }
    return (farthest > 0 ? farthest : 1.0) / UINT16_MAX;
}

/* Only an empty pixel gives 0, however near a surface is. */
static void quantize_depth(uint8_t *to, const uint8_t *from, size_t width, double step)
{
    for (size_t x = 0; x < width; x++) {
        double depth = depth_at(from, x), steps = depth / step + 0.5;
        uint16_t value = htobe16(steps >= UINT16_MAX ? UINT16_MAX
                                 : steps >= 1        ? (uint16_t)steps
                                                     : depth != 0);
        memcpy(to + x * sizeof value, &value, sizeof value);
    }
}

static void advance(struct png_rows *rows)
{
    uint8_t *row = rows->above;
    rows->above = rows->row;
    rows->row = row;
    const struct png_order *order = rows->order;
    size_t width = (size_t)order->picture->width;
    const uint8_t *pixels = order->picture->pixels + 4 * width * (size_t)rows->next++;
    if (order->depth_step)
        quantize_depth(row, pixels, width, order->depth_step);
    else if (order->picture->opaque)
        drop_alpha(row, pixels, width);
    else
        memcpy(row, pixels, 4 * width);
}

void png_rows_seek(struct png_rows *rows, int y, bool top)
{
    rows->next = top ? y : y - 1;
    if (top)
        memset(rows->row, 0, rows->row_bytes);
    else
        advance(rows);
}

void png_rows_next(struct png_rows *rows, uint8_t *line)
{
    advance(rows);
    rows->filter(line, ROW_PAETH, rows->row, rows->above, rows->row_bytes, rows->pixel_bytes);
}

static unsigned sum_of_magnitudes(const uint8_t *bytes, size_t size)
{
    enum { BLOCK = 16 }; /* a fixed count lets the compiler use vectors */
    unsigned sum = 0;
    for (; size >= BLOCK; size -= BLOCK, bytes += BLOCK)
        for (int i = 0; i < BLOCK; i++)
            sum += (unsigned)abs((int8_t)bytes[i]);
    while (size--)
        sum += (unsigned)abs((int8_t)bytes[size]);
    return sum;
}

/* Not a filter that reads a neighbour which no pixel has. */
static bool worth_trying(enum row_filter filter, const struct picture *picture)
{
    return filter == ROW_NONE ||
           ((picture->width > 1 || filter == ROW_UP) && (picture->height > 1 || filter == ROW_SUB));
}

void png_rows_next_best(struct png_rows *rows, uint8_t *line)
{
    advance(rows);
    unsigned least = UINT32_MAX;
    for (enum row_filter filter = ROW_NONE; filter < ROW_FILTERS && least; filter++) {
        if (!worth_trying(filter, rows->order->picture))
            continue;
        rows->filter(rows->trial, filter, rows->row, rows->above, rows->row_bytes, rows->pixel_bytes);
        unsigned sum = sum_of_magnitudes(rows->trial + 1, rows->row_bytes);
        if (sum < least) {
            least = sum;
            memcpy(line, rows->trial, 1 + rows->row_bytes);
        }
    }
}
