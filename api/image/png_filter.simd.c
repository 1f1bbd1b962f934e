#include "api/image/png_filter.h"

#include "renderer/simd/lanes.h"

typedef uint8_t vbyte __attribute__((vector_size(4 * LANES)));

KERNEL vbyte bytes_at(const uint8_t *from)
{
    return (vbyte)vload(from);
}

KERNEL vbyte choose(vbyte mask, vbyte a, vbyte b)
{
    return b ^ ((a ^ b) & mask);
}

/* |a - b|, given the mask of a >= b. */
KERNEL vbyte gap(vbyte a, vbyte b, vbyte ordered)
{
    return ordered - ((a - b) ^ ordered);
}

/* The neighbour nearest to left + up - corner, without leaving 8 bits. If left and up lie on one side of the
 * corner, its distance is the sum of theirs and it cannot win; otherwise it is their difference. */
KERNEL vbyte paeth(vbyte left, vbyte up, vbyte corner)
{
    vbyte up_higher = (vbyte)(up >= corner), left_higher = (vbyte)(left >= corner);
    vbyte to_left = gap(up, corner, up_higher), to_up = gap(left, corner, left_higher);
    vbyte left_nearer = (vbyte)(to_up >= to_left), to_corner = gap(to_up, to_left, left_nearer);
    vbyte corner_wins = (up_higher ^ left_higher) & (vbyte)(to_corner < choose(left_nearer, to_left, to_up));
    return choose(corner_wins, corner, choose(left_nearer, left, up));
}

KERNEL vbyte predict(enum row_filter filter, vbyte left, vbyte up, vbyte corner)
{
    switch (filter) {
    case ROW_SUB:
        return left;
    case ROW_UP:
        return up;
    case ROW_AVERAGE:
        return (left & up) + ((left ^ up) >> 1);
    case ROW_PAETH:
        return paeth(left, up, corner);
    default:
        return (vbyte){0};
    }
}

KERNEL void filter_row(uint8_t *to, enum row_filter filter, const uint8_t *row, const uint8_t *above,
                       size_t size, size_t pixel_bytes)
{
    for (size_t i = 0; i < size; i += sizeof(vbyte)) {
        vbyte guess = predict(filter, bytes_at(row + i - pixel_bytes), bytes_at(above + i),
                              bytes_at(above + i - pixel_bytes));
        vstore(to + i, (vfloat)(bytes_at(row + i) - guess));
    }
}

void SIMD_NAME(png_filter_row)(uint8_t *to, enum row_filter filter, const uint8_t *row, const uint8_t *above,
                               size_t size, size_t pixel_bytes)
{
    *to++ = (uint8_t)filter;
    if (filter == ROW_PAETH) /* the fast compression's filter gets a loop without the switch */
        filter_row(to, ROW_PAETH, row, above, size, pixel_bytes);
    else
        filter_row(to, filter, row, above, size, pixel_bytes);
}
