/* Which samples a triangle covers, against edge functions in 64-bit integers. */
#include "tests/unit/frame/rig.h"

enum { ONE = 256 };

struct point {
    int64_t x, y; /* in 256ths of a pixel, y downwards */
};

/* Direct3D's standard patterns, in sixteenths of a pixel from its top left. */
static struct point sample_at(int x, int y, int samples, int sample)
{
    static const int four[][2] = {{6, 2}, {14, 6}, {2, 10}, {10, 14}};
    static const int eight[][2] = {{9, 5}, {7, 11}, {13, 9}, {5, 3}, {3, 13}, {1, 7}, {11, 15}, {15, 1}};
    const int *at = samples == 1 ? (const int[]){8, 8} : samples == 4 ? four[sample] : eight[sample];
    return (struct point){x * ONE + at[0] * 16, y * ONE + at[1] * 16};
}

static int64_t side_of(struct point a, struct point b, struct point p)
{
    return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

/* A sample on an edge belongs to the triangle below it or to its right. `nearest` is lowered to the distance
 * from the edges' lines. */
static bool covers(const struct point t[3], struct point p, double *nearest)
{
    int64_t area = side_of(t[0], t[1], t[2]);
    bool inside = area != 0;
    for (int i = 0; i < 3 && area; i++) {
        struct point a = t[area > 0 ? i : (i + 1) % 3], b = t[area > 0 ? (i + 1) % 3 : i];
        int64_t side = side_of(a, b, p);
        inside &= side > 0 || (side == 0 && (b.y < a.y || (b.y == a.y && b.x > a.x)));
        *nearest = fmin(*nearest, fabs((double)side) / hypot((double)(b.x - a.x), (double)(b.y - a.y)));
    }
    return inside;
}

static vec3 in_world(struct point p)
{
    return (vec3){(float)p.x / ONE, -(float)p.y / ONE, 0};
}

static void blend_one_one(struct pass *pass)
{
    pass->state.color.destination = BLEND_ONE;
    pass->state.depth_write = false;
}

/* Through each of the rasterizer's loops: the opaque ones, the blended one and the general one. */
static void check_triangles(const struct point (*triangles)[3], int count, int samples, int route,
                            double margin)
{
    FOR_EACH_LEVEL(level) {
        struct rig *rig = rig_create(level);
        vec3 corners[3 * 40];
        for (int i = 0; i < 3 * count; i++)
            corners[i] = in_world(triangles[i / 3][i % 3]);
        rig->scene.output.samples = samples;
        rig_triangles(rig, corners, 3 * count);
        struct pass *pass = rig_builtin(rig, "Unlit", PASS_ALWAYS, (vec4){1, 1, 1, 1});
        pass->state.color.op = route == 1 ? BLEND_MAX : BLEND_ADD;
        pass->state.depth_write = route != 1;
        pass->state.depth_test = route == 2 ? COMPARE_ALWAYS : COMPARE_LESS_EQUAL;
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        for (int pixel = 0; pixel < RIG_SIDE * RIG_SIDE; pixel++) {
            int x = pixel % RIG_SIDE, y = pixel / RIG_SIDE, covered = 0;
            double nearest = INFINITY;
            for (int s = 0; s < samples; s++) {
                bool any = false;
                for (int i = 0; i < count && !any; i++)
                    any = covers(triangles[i], sample_at(x, y, samples, s), &nearest);
                covered += any;
            }
            float share = (float)covered / (float)samples;
            if (nearest >= margin)
                rig_expect(rig, x, y, (vec3){share, share, share});
        }
        rig_destroy(rig);
    }
}

static const int sample_counts[] = {1, 4, 8};

Test(coverage, random_triangles_cover_their_samples)
{
    uint64_t seed = 1;
    for (int round = 0; round < 27; round++) {
        /* Corners on a coarse grid put many samples exactly on an edge. */
        int reach = (int[]){3, 11, 70}[round / 9] * ONE, count = round < 18 ? 12 : 2,
            step = round % 2 ? 1 : 32;
        struct point triangles[12][3];
        for (int i = 0; i < count; i++) {
            struct point centre = {random_below(&seed, RIG_SIDE) * ONE, random_below(&seed, RIG_SIDE) * ONE};
            for (int k = 0; k < 3; k++)
                triangles[i][k] =
                    (struct point){centre.x + random_below(&seed, 2 * reach / step) * step - reach,
                                   centre.y + random_below(&seed, 2 * reach / step) * step - reach};
        }
        check_triangles((const struct point(*)[3])triangles, count, sample_counts[round % 3], round / 3 % 3,
                        0);
    }
}

Test(coverage, clipping_moves_no_edge_by_more_than_rounding)
{
    uint64_t seed = 2;
    for (int round = 0; round < 9; round++) {
        struct point triangle[3] = {
            {random_below(&seed, RIG_SIDE) * ONE, random_below(&seed, RIG_SIDE) * ONE}};
        for (int k = 1; k < 3; k++)
            triangle[k] = (struct point){(random_below(&seed, 100000) - 50000) * ONE,
                                         (random_below(&seed, 100000) - 50000) * ONE};
        check_triangles((const struct point(*)[3]) & triangle, 1, sample_counts[round % 3], round / 3, 2);
    }
}

/* A floor of jittered cells runs from behind the eye to far past the sides, so its triangles meet the near
 * plane and the guard band. Adding them up shows a gap as black and an overlap as too bright. */
Test(coverage, shared_edges_are_drawn_once)
{
    enum { CELLS = 9 };
    uint64_t seed = 3;
    for (int round = 0; round < 12; round++) {
        vec3 grid[CELLS + 1][CELLS + 1], corners[6 * CELLS * CELLS], *next = corners;
        for (int i = 0; i < (CELLS + 1) * (CELLS + 1); i++) {
            int row = i / (CELLS + 1), column = i % (CELLS + 1);
            float x = (float)column - 4.7f + (float)random_below(&seed, 400) / 1000;
            float y = (float)row - 4.7f + (float)random_below(&seed, 400) / 1000;
            /* The outermost lie far off. */
            grid[row][column] = (vec3){column % CELLS ? x : 1e4f * x, row % CELLS ? y : 1e4f * y, 0};
        }
        for (int i = 0; i < CELLS * CELLS; i++)
            for (int k = 0; k < 6; k++)
                *next++ = grid[i / CELLS + (0x32 >> k & 1)][i % CELLS + (0x2c >> k & 1)];
        FOR_EACH_LEVEL(level) {
            struct rig *rig = rig_create(level);
            rig->scene.output.samples = sample_counts[round % 3];
            rig->scene.camera = (struct camera){.position = {0.1f * (float)round, -1, 1.5f},
                                                .up = {0.03f * (float)round, 1, 0},
                                                .fov = 70,
                                                .near = 0.3f,
                                                .far = 1000};
            rig_triangles(rig, corners, COUNT_OF(corners));
            blend_one_one(rig_builtin(rig, "Unlit", PASS_ALWAYS, (vec4){0.4f, 0.4f, 0.4f, 1}));
            cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
            for (int pixel = 0; pixel < RIG_SIDE * RIG_SIDE; pixel++)
                rig_expect(rig, pixel % RIG_SIDE, pixel / RIG_SIDE, (vec3){0.4f, 0.4f, 0.4f});
            rig_destroy(rig);
        }
    }
}
