/* The Gaussian blur that effects share. A narrow one is two passes of the sampled kernel. A wide one averages
 * cells of pixels, blurs those by what is left of the variance, and interpolates them back, which stays
 * within 1% of the true blur. */
#include "renderer/post/effect.h"

/* A wide blur keeps sigma between one and two times this many cells. */
static const float least_cell_sigma = 2.5f;
enum { REACH_SIGMAS = 4, LONGEST_REACH = 20 };

struct narrow_blur {
    struct plane picture, between;
    int reach;
    float weights[LONGEST_REACH + 1];
};

/* Sums before[i] and after[i] by weights[i], for i from 0 to the reach. */
KERNEL void weigh_rows(const struct narrow_blur *blur, const float *const *before, const float *const *after,
                       float *out)
{
    for (int x = 0; x < blur->picture.width; x += LANES) {
        vfloat sum = vload(before[0] + x) * blur->weights[0];
        for (int i = 1; i <= blur->reach; i++)
            sum += (vload(before[i] + x) + vload(after[i] + x)) * blur->weights[i];
        vstore(out + x, sum);
    }
}

static void blur_down(const void *context, int y)
{
    const struct narrow_blur *blur = context;
    const float *above[LONGEST_REACH + 1], *below[LONGEST_REACH + 1];
    for (int i = 0; i <= LONGEST_REACH; i++) {
        above[i] = plane_row(&blur->picture, y - i);
        below[i] = plane_row(&blur->picture, y + i);
    }
    weigh_rows(blur, above, below, plane_row(&blur->between, y));
    plane_extend_row(&blur->between, y);
}

static void blur_across(const void *context, int y)
{
    const struct narrow_blur *blur = context;
    const float *left[LONGEST_REACH + 1], *right[LONGEST_REACH + 1], *row = plane_row(&blur->between, y);
    for (int i = 0; i <= LONGEST_REACH; i++) {
        left[i] = row - i;
        right[i] = row + i;
    }
    weigh_rows(blur, left, right, plane_row(&blur->picture, y));
}

static bool blur_narrowly(const struct plane *plane, float sigma, const struct workspace *work)
{
    struct narrow_blur blur = {
        .picture = *plane, .reach = min_int((int)ceilf(REACH_SIGMAS * sigma), LONGEST_REACH), .weights = {1}};
    float total = 1;
    for (int i = 1; i <= blur.reach; i++) {
        blur.weights[i] = vexp2(vf((float)(-0.5 * M_LOG2E) * (float)(i * i) / (sigma * sigma)))[0];
        total += 2 * blur.weights[i];
    }
    for (int i = 0; i <= blur.reach; i++)
        blur.weights[i] /= total;
    return plane_create(&blur.between, plane->width, plane->height, LONGEST_REACH, work) &&
           post_run_rows(work, plane->height, blur_down, &blur) &&
           post_run_rows(work, plane->height, blur_across, &blur);
}

/* The cells reach one past the picture on every side, so that clamping them repeats its edge pixels. */
struct wide_blur {
    struct plane picture, cells;
    struct plane bands; /* as wide as the picture, with a row for each row of cells */
    int cell_side;
};

static void shrink_row(const void *context, int y)
{
    const struct wide_blur *blur = context;
    int side = blur->cell_side, width = blur->picture.width;
    float *sums = plane_row(&blur->bands, y), *cells = plane_row(&blur->cells, y);
    memset(sums, 0, blur->bands.stride * sizeof *sums);
    for (int i = 0; i < side; i++) {
        const float *row = plane_row(&blur->picture, (y - 1) * side + i);
        for (int x = 0; x < width; x += LANES)
            vstore(sums + x, vload(sums + x) + vload(row + x));
    }
    for (int x = 0; x < blur->cells.width; x++) {
        float sum = 0;
        for (int i = (x - 1) * side; i < x * side; i++)
            sum += sums[min_int(max_int(i, 0), width - 1)];
        cells[x] = sum / (float)(side * side);
    }
}

/* A pixel centre's place among the cells' centres. */
KERNEL vfloat cell_place(const struct wide_blur *blur, vfloat centre)
{
    return centre / (float)blur->cell_side + 0.5f;
}

static void widen_row(const void *context, int y)
{
    const struct wide_blur *blur = context;
    const float *cells = plane_row(&blur->cells, y);
    for (int x = 0; x < blur->bands.width; x += LANES) {
        vfloat place = cell_place(blur, column_centres(x));
        vint left = int_min(to_int(place), blur->cells.width - 2);
        vstore(plane_row(&blur->bands, y) + x,
               lerp(gather(cells, left), gather(cells + 1, left), place - to_float(left)));
    }
}

static void heighten_row(const void *context, int y)
{
    const struct wide_blur *blur = context;
    float place = cell_place(blur, vf((float)y + 0.5f))[0], *out = plane_row(&blur->picture, y);
    const float *upper = plane_row(&blur->bands, (int)place),
                *lower = plane_row(&blur->bands, (int)place + 1);
    for (int x = 0; x < blur->picture.width; x += LANES)
        vstore(out + x, lerp(vload(upper + x), vload(lower + x), place - (float)(int)place));
}

static bool blur_widely(const struct plane *plane, float sigma, int side, const struct workspace *work)
{
    struct wide_blur blur = {.picture = *plane, .cell_side = side};
    int columns = (plane->width + side - 1) / side + 2, rows = (plane->height + side - 1) / side + 2;
    /* In cells², averaging has a variance of about 1/12 and interpolating one of 1/6. */
    float cell_sigma = sigma / (float)side, rest = sqrtf(cell_sigma * cell_sigma - 0.25f);
    return plane_create(&blur.cells, columns, rows, 0, work) &&
           plane_create(&blur.bands, plane->width, rows, 0, work) &&
           post_run_rows(work, rows, shrink_row, &blur) && blur_narrowly(&blur.cells, rest, work) &&
           post_run_rows(work, rows, widen_row, &blur) &&
           post_run_rows(work, plane->height, heighten_row, &blur);
}

bool plane_blur(const struct plane *plane, float sigma, const struct workspace *work)
{
    if (sigma < 0.1f)
        return true;
    size_t mark = arena_used(work->arena);
    int side = (int)(sigma / least_cell_sigma);
    bool blurred = side < 2 ? blur_narrowly(plane, sigma, work) : blur_widely(plane, sigma, side, work);
    arena_rewind(work->arena, mark);
    return blurred;
}
