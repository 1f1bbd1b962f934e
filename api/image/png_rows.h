/* A picture's rows as a PNG stores them: packed, then filtered against the row above. */
#pragma once

#include "api/image/image.h"
#include "api/image/png_filter.h"

/* One thread's cursor. */
struct png_rows {
    const struct png_order *order;
    row_filter_kernel *filter;
    size_t pixel_bytes, row_bytes; /* packed */
    int next;                      /* a row of the whole picture */
    uint8_t *row, *above, *trial;
};

/* Of a filtered row, with its filter's number. */
size_t png_line_bytes(const struct png_order *order);

/* False if the arena is full. */
bool png_rows_init(struct png_rows *rows, const struct png_order *order, const struct workspace *work);
/* `top` says that row `y` is the first of a frame. */
void png_rows_seek(struct png_rows *rows, int y, bool top);

/* These write the next line, and may overwrite ROW_MARGIN bytes after it. The first always uses Paeth's
 * filter; the second uses the one whose output is nearest to zero, as libpng does. */
void png_rows_next(struct png_rows *rows, uint8_t *line);
void png_rows_next_best(struct png_rows *rows, uint8_t *line);
