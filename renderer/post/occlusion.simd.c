/* Ambient occlusion from a depth buffer. Each texel finds its horizon in several directions. A horizon at an
 * angle h above the tangent plane hides sin² h of the cosine-weighted light on its side.
 *
 * Nothing is random. The four texels of each 2×2 block look along interleaved directions and distances, and a
 * 3×3 tent that stays on one surface averages exactly those four. Offsets are the same along a row, so
 * samples are plain loads. Lengths are in radii, in the view's space with z forwards. */
#include "renderer/post/effect.h"
#include "renderer/post/shading.h"

enum { DIRECTIONS = 8, PATTERNS = 4 };
/* A search that reaches far takes more steps, or thin occluders would mottle what they shade. */
enum { FEWEST_STEPS = 6, MOST_STEPS = 12, TEXELS_PER_STEP = 8 };

/* Distances that no surface has. What is outside the picture counts as hidden behind something near. */
#define NOTHING 1e12f
#define OUTSIDE (-1e12f)
#define FARTHEST 1e9f
/* Horizons below this sin² are ignored, so that the facets of a curved surface do not show. */
#define LOWEST_HORIZON 0.03f
#define DOUBTFUL_HORIZON 0.6f /* the same at a sharp ridge or corner */
#define LONGEST_REACH 0.2f    /* as a share of the map's longer side */

struct offset {
    int x, y;
};

struct search {
    const struct occlusion_map *map;
    struct occlusion settings;
    struct plane distances; /* with a last row that stands for all those outside */
    struct plane raw, smoothed;
    /* A texel's x and y are (origin + step × its column or row) × (fixed + spread × its distance). */
    float origin_x, origin_y, step_x, step_y, fixed, spread;
    int steps;
    struct offset offsets[PATTERNS][DIRECTIONS][MOST_STEPS];
};

KERNEL const float *distance_row(const struct search *search, int y)
{
    return plane_row(&search->distances, y < 0 ? search->distances.height : y);
}

static void measure_row(const void *context, int y)
{
    const struct search *search = context;
    const struct view *view = &search->map->view;
    const struct plane depths = plane_of(&search->map->depths, 0), *distances = &search->distances;
    float *row = plane_row(distances, y), span = view->far - view->near;
    int width = y < view->height ? view->width : 0;
    for (int x = 0; x < width; x += LANES) {
        vfloat depth = vload(plane_row(&depths, y) + x);
        vfloat distance = view->orthographic ? mad(depth, span, view->far)
                                             : view->near * (view->far / mad(depth, -span, view->near));
        distance = vclamp(distance / search->settings.radius, -FARTHEST, FARTHEST);
        vstore(row + x, pick(less(depth, 0.0f), distance, NOTHING));
    }
    for (int x = -distances->margin; x < 0; x++)
        row[x] = OUTSIDE;
    for (int x = width; x < (int)distances->stride - distances->margin; x++)
        row[x] = OUTSIDE;
}

/* A vector of texels: the slopes of their rays, and the points on them. */
struct centre {
    vfloat ray_x, ray_y;
    vfloat3 point;
    vfloat doubt; /* how far the surface bends away on both sides, where its normal is only a guess */
};

/* To the point at a distance, on the ray that is so many texels away. */
KERNEL vfloat3 way_to(const struct search *search, const struct centre *centre, vfloat dx, vfloat dy,
                      vfloat distance)
{
    vfloat scale = mad(distance, search->spread, search->fixed);
    return (vfloat3){mad(mad(dx, search->step_x, centre->ray_x), scale, -centre->point.x),
                     mad(mad(dy, search->step_y, centre->ray_y), scale, -centre->point.y),
                     distance - centre->point.z};
}

/* Along an axis, from the side on which the surface goes on straighter, so that an edge does not bend it. */
KERNEL vfloat3 tangent_along(const struct search *search, struct centre *centre, int x, int y, int dx, int dy)
{
    vfloat at[5];
#pragma GCC unroll 5
    for (int i = 0; i < 5; i++)
        at[i] = vload(distance_row(search, y + (i - 2) * dy) + x + (i - 2) * dx);
    vfloat before = vabs(at[1] - at[2]), after = vabs(at[3] - at[2]);
    vfloat bend_before = vabs(at[0] - 2.0f * at[1] + at[2]), bend_after = vabs(at[4] - 2.0f * at[3] + at[2]);
    vmask backwards = less(vmin(bend_before, 4.0f * before), vmin(bend_after, 4.0f * after));
    vmask in_crease = less(vabs(at[1]) + vabs(at[3]) - 2.0f * at[2], -0.1f * vmin(before, after));
    centre->doubt = vmax(pick(in_crease, 0.0f, pick(backwards, bend_before, bend_after)), centre->doubt);
    vfloat side = pick(backwards, -1.0f, 1.0f), distance = pick(backwards, at[1], at[3]);
    distance = pick(less(vabs(distance), 2 * FARTHEST), distance, at[2]);
    return normalize3(scale3(way_to(search, centre, side * (float)dx, side * (float)dy, distance), side));
}

/* The share of their sky that is hidden. What stands far in front is no occluder, but may conceal one, so a
 * direction counts only as far as it can be seen. That leaves no halo, dark or light. */
KERNEL vfloat hidden_share(const struct search *search, const struct centre *centre, vfloat3 normal, int x,
                           int y)
{
    const struct offset(*even)[MOST_STEPS] = search->offsets[y % 2 * 2],
                 (*odd)[MOST_STEPS] = search->offsets[y % 2 * 2 + 1];
    vmask is_odd = int_equal(lane_numbers() & 1, 1);
    vfloat texel = mad(centre->point.z, search->spread, search->fixed) * occlusion_texel_size(search->map);
    vfloat lowest = lerp(LOWEST_HORIZON, DOUBTFUL_HORIZON, saturate(centre->doubt / texel));
    vfloat sum = vf(0.0f), total = vf(0.0f);
    for (int d = 0; d < DIRECTIONS; d++) {
        vfloat horizon = lowest, seen = vf(0.5f);
        for (int s = 0; s < search->steps; s++) {
            struct offset a = even[d][s], b = odd[d][s];
            vfloat distance = pick(is_odd, vload(distance_row(search, y + b.y) + x + b.x),
                                   vload(distance_row(search, y + a.y) + x + a.x));
            vfloat3 way = way_to(search, centre, pick(is_odd, (float)b.x, (float)a.x),
                                 pick(is_odd, (float)b.y, (float)a.y), distance);
            vfloat rise = positive(dot3(way, normal)), squared = vmax(dot3(way, way), 1e-30f);
            horizon = vmax(rise * rise / squared * positive(1.0f - squared), horizon);
            seen += pick(less(way.z, -1.0f), 0.0f, 1.0f);
        }
        sum = mad(horizon - lowest, seen, sum);
        total += seen;
    }
    return sum / (total * (1.0f - lowest));
}

static void search_row(const void *context, int y)
{
    const struct search *search = context;
    float *out = plane_row(&search->raw, y);
    for (int x = 0; x < search->raw.width; x += LANES) {
        vfloat distance = vload(distance_row(search, y) + x), hidden = vf(0.0f);
        vmask filled = less(vabs(distance), 2 * FARTHEST);
        if (any(filled)) {
            vfloat scale = mad(distance, search->spread, search->fixed);
            struct centre centre = {.ray_x = mad(column_centres(x), search->step_x, search->origin_x),
                                    .ray_y = mad((float)y + 0.5f, search->step_y, search->origin_y)};
            centre.point = (vfloat3){centre.ray_x * scale, centre.ray_y * scale, distance};
            vfloat3 across = tangent_along(search, &centre, x, y, 1, 0);
            vfloat3 normal = normalize3(cross3(across, tangent_along(search, &centre, x, y, 0, 1)));
            hidden = pick(filled, saturate(hidden_share(search, &centre, normal, x, y)), 0.0f);
        }
        vstore(out + x, hidden);
    }
    plane_extend_row(&search->raw, y);
}

/* Half from the middle and half from its two neighbours. They share a pattern, so one can stand for both. */
KERNEL vfloat tent(const struct search *search, const float *const values[3], const float *const distances[3])
{
    vfloat middle = vload(distances[1]), before = vload(distances[0]) - middle,
           after = vload(distances[2]) - middle;
    vfloat tolerance = mad(middle, search->spread, search->fixed) * (3 * occlusion_texel_size(search->map));
    vfloat bend = pick(less(vabs(before), FARTHEST), vabs(before + after), NOTHING);
    vfloat first = saturate(2.0f - vmin(vabs(before), bend) / tolerance);
    vfloat second = saturate(2.0f - vmin(vabs(after), bend) / tolerance);
    vfloat own = vload(values[1]);
    return own + (first * (vload(values[0]) - own) + second * (vload(values[2]) - own)) *
                     (0.5f / vmax(first + second, 1.0f));
}

static void smooth_across(const void *context, int y)
{
    const struct search *search = context;
    const float *values = plane_row(&search->raw, y), *distances = distance_row(search, y);
    for (int x = 0; x < search->raw.width; x += LANES)
        vstore(plane_row(&search->smoothed, y) + x,
               tent(search, (const float *[]){values + x - 1, values + x, values + x + 1},
                    (const float *[]){distances + x - 1, distances + x, distances + x + 1}));
}

/* Also fills the spare column and row. */
static void smooth_down(const void *context, int y)
{
    const struct search *search = context;
    struct occlusion_texel *texels = search->map->texels + (ptrdiff_t)y * search->map->stride;
    int width = y < search->raw.height ? search->raw.width : 0;
    for (int x = 0; x < width; x += LANES) {
        const float *values[3], *distances[3];
        for (int i = 0; i < 3; i++) {
            values[i] = plane_row(&search->smoothed, y + i - 1) + x;
            distances[i] = distance_row(search, y + i - 1) + x;
        }
        vfloat openness = vpow(1.0f - tent(search, values, distances), vf(search->settings.strength));
        vfloat distance = vload(distances[1]) * search->settings.radius;
        for (int lane = 0; lane < LANES; lane++)
            texels[x + lane] = (struct occlusion_texel){openness[lane], distance[lane]};
    }
    for (int x = width; x <= search->raw.width; x++)
        texels[x] = (struct occlusion_texel){1, INFINITY};
}

/* Steps grow geometrically from one texel to `reach`, so that distant surfaces, whose radius is few texels,
 * are searched well too. No two of a block's directions stop at the same lengths. */
static void choose_offsets(struct search *search, float reach)
{
    static const int turns[PATTERNS] = {0, 2, 3, 1};
    search->steps = min_int(max_int((int)reach / TEXELS_PER_STEP, FEWEST_STEPS), MOST_STEPS);
    for (int p = 0; p < PATTERNS; p++)
        for (int d = 0; d < DIRECTIONS; d++) {
            int number = d * PATTERNS + turns[p], count = DIRECTIONS * PATTERNS;
            vfloat angle = vf(2 * PI_F * ((float)number + 0.5f) / (float)count);
            float cosine = vcos(angle)[0], sine = vsin(angle)[0];
            float phase = ((float)((d * 3 % DIRECTIONS) * PATTERNS + p) + 0.5f) / (float)count;
            for (int s = 0; s < search->steps; s++) {
                float length = vpow(vf(reach), vf(((float)s + phase) / (float)search->steps))[0];
                search->offsets[p][d][s] =
                    (struct offset){(int)floorf(length * cosine + 0.5f), (int)floorf(length * sine + 0.5f)};
            }
        }
}

bool SIMD_NAME(occlusion_from_depths)(const struct occlusion_map *map, struct occlusion settings,
                                      float nearest, const struct workspace *work)
{
    const struct view *view = &map->view;
    int width = view->width, height = view->height;
    struct search search = {
        .map = map,
        .settings = settings,
        .origin_x = view->shift_x - view->half_width,
        .origin_y = view->shift_y + view->half_height,
        .step_x = 2 * view->half_width / (float)width,
        .step_y = -2 * view->half_height / (float)height,
        .fixed = view->orthographic ? 1 / settings.radius : 0,
        .spread = view->orthographic ? 0 : 1,
    };
    float reach = settings.radius / (occlusion_texel_size(map) * (view->orthographic ? 1 : nearest));
    reach = max_float(min_float(0.8f * reach, LONGEST_REACH * (float)max_int(width, height)), 2);
    choose_offsets(&search, reach);
    return plane_create(&search.distances, width, height + 1, (int)reach + 2, work) &&
           plane_create(&search.raw, width, height, 1, work) &&
           plane_create(&search.smoothed, width, height, 0, work) &&
           post_run_rows(work, height + 1, measure_row, &search) &&
           post_run_rows(work, height, search_row, &search) &&
           post_run_rows(work, height, smooth_across, &search) &&
           post_run_rows(work, height + 1, smooth_down, &search);
}
