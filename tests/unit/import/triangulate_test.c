#include "api/importer/common/triangulate.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { SIDE = 9, MOST_CORNERS = 40000 };

static vec3 points[MOST_CORNERS];
static size_t ring_ends[SIDE * SIDE], ring_count, count;
static triangle_list triangles;
static unsigned seed = 1;

void fail_for_memory(void)
{
    abort();
}

static void release(void)
{
    free(triangles.items);
}

TestSuite(triangulate, .fini = release);

static int random_below(int limit)
{
    return rand_r(&seed) / 7 % limit;
}

static void add(double x, double y)
{
    points[count++] = (vec3){(float)x, (float)y, 0};
}

static void close_ring(void)
{
    ring_ends[ring_count++] = count;
}

static double area_of(vec3 a, vec3 b, vec3 c)
{
    return (((double)b.x - a.x) * ((double)c.y - a.y) - ((double)b.y - a.y) * ((double)c.x - a.x)) / 2;
}

/* By the even-odd rule. */
static bool polygon_holds(vec3 point)
{
    bool inside = false;
    for (size_t ring = 0, start = 0; ring < ring_count; start = ring_ends[ring++]) {
        for (size_t i = start; i < ring_ends[ring]; i++) {
            vec3 a = points[i], b = points[i + 1 < ring_ends[ring] ? i + 1 : start];
            inside ^= (a.y > point.y) != (b.y > point.y) && (area_of(a, b, point) > 0) == (b.y > a.y);
        }
    }
    return inside;
}

static int triangles_over(vec3 point)
{
    int found = 0;
    for (size_t i = 0; i < triangles.count; i++) {
        const uint32_t *corners = triangles.items[i].corners;
        vec3 a = points[corners[0]], b = points[corners[1]], c = points[corners[2]];
        double ab = area_of(a, b, point), bc = area_of(b, c, point), ca = area_of(c, a, point);
        found += ab * bc > 0 && bc * ca > 0;
    }
    return found;
}

/* Triangulates in a tilted plane, checks the winding and a sample of points, and starts a new polygon. */
static void assert_covers(int samples)
{
    static vec3 tilted[MOST_CORNERS];
    int tilt = random_below(4);
    for (size_t i = 0; i < count; i++) {
        vec3 p = points[i];
        tilted[i] = tilt == 0   ? p
                    : tilt == 1 ? (vec3){p.y, 3, p.x}
                    : tilt == 2 ? (vec3){-1, -p.x, p.y}
                                : (vec3){p.y, p.x, p.x};
    }
    triangulate(tilted, ring_ends, ring_count, &triangles);
    double outline = 0;
    for (size_t i = 2; i < ring_ends[0]; i++)
        outline += area_of(points[0], points[i - 1], points[i]);
    for (size_t i = 0; i < triangles.count; i++) {
        const uint32_t *corners = triangles.items[i].corners;
        if (area_of(points[corners[0]], points[corners[1]], points[corners[2]]) * outline < -1e-4)
            cr_assert_fail("a triangle of %zu corners is wound backwards", count);
    }
    for (int i = 0; i < samples; i++) {
        vec3 point = {(float)random_below(SIDE * 101) / 101 + 0.00317f,
                      (float)random_below(SIDE * 103) / 103 + 0.00271f, 0};
        if (triangles_over(point) != polygon_holds(point))
            cr_assert_fail("%d triangles cover (%g, %g), of %zu corners", triangles_over(point), point.x,
                           point.y, count);
    }
    count = ring_count = 0;
}

static bool cells[SIDE + 2][SIDE + 2];

/* A random clump, which may have holes, and cells that meet only at a corner. */
static void grow_cells(void)
{
    memset(cells, 0, sizeof cells);
    cells[SIDE / 2][SIDE / 2] = true;
    for (int tries = 50 + random_below(300); tries--;) {
        int x = 1 + random_below(SIDE), y = 1 + random_below(SIDE);
        cells[y][x] |= cells[y - 1][x] || cells[y + 1][x] || cells[y][x - 1] || cells[y][x + 1];
    }
}

/* The outline comes first, since it has the lowest edge. Every grid point on the way is a corner. */
static void trace_cells(void)
{
    static const int steps[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}},
                     starts[4][2] = {{-1, -1}, {0, -1}, {0, 0}, {-1, 0}};
    bool edges[SIDE + 1][SIDE + 1][4] = {0};
    for (int y = 1; y <= SIDE; y++)
        for (int x = 1; x <= SIDE; x++)
            for (int way = 0; way < 4; way++)
                edges[y + starts[way][1]][x + starts[way][0]][way] =
                    cells[y][x] && !cells[y - steps[way][0]][x + steps[way][1]];
    for (int start = 0; start < (SIDE + 1) * (SIDE + 1); start++) {
        size_t before = count;
        for (int x = start % (SIDE + 1), y = start / (SIDE + 1), way = 0, tried = 0; tried < 4;
             tried++, way = (way + 1) % 4) {
            if (!edges[y][x][way])
                continue;
            edges[y][x][way] = false;
            add(x, y);
            x += steps[way][0];
            y += steps[way][1];
            tried = -1;
        }
        if (count > before)
            close_ring();
    }
}

Test(triangulate, covers_clumps_of_cells_with_their_holes)
{
    for (int i = 0; i < 300; i++) {
        grow_cells();
        trace_cells();
        assert_covers(200);
    }
}

Test(triangulate, covers_stars_with_repeated_corners)
{
    for (int i = 0; i < 300; i++) {
        int corners = 4 + random_below(40), way = random_below(2) ? 1 : -1;
        for (int k = 0; k < corners; k++) {
            double radius = 0.2 + random_below(400) / 100.0, angle = way * 2 * M_PI * k / corners;
            for (int copies = 1 + (random_below(8) == 0); copies--;)
                add(4.5 + radius * cos(angle), 4.5 + radius * sin(angle));
        }
        close_ring();
        assert_covers(200);
    }
}

Test(triangulate, covers_a_keyhole_a_spike_and_a_touching_notch)
{
    static const int outlines[][12][2] = {
        {{0, 0}, {8, 0}, {8, 8}, {0, 8}, {0, 0}, {2, 3}, {2, 6}, {6, 6}, {6, 3}, {2, 3}, {0, 0}, {0, 0}},
        {{0, 0}, {4, 0}, {4, 2}, {8, 2}, {6, 2}, {4, 2}, {4, 4}, {2, 4}, {2, 1}, {2, 3}, {2, 4}, {0, 4}},
        {{0, 0}, {8, 0}, {8, 8}, {6, 8}, {4, 0}, {2, 8}, {0, 8}, {0, 6}, {2, 5}, {0, 4}, {0, 2}, {0, 1}},
    };
    for (int i = 0; i < 3 * 12 * 2; i++) {
        for (int k = 0; k < 12; k++) {
            const int *corner = outlines[i % 3][(i / 6 + k) % 12];
            add(corner[i / 3 % 2], corner[!(i / 3 % 2)]);
        }
        close_ring();
        assert_covers(300);
    }
}

Test(triangulate, a_long_comb_keeps_its_own_edges_and_no_others)
{
    enum { TEETH = MOST_CORNERS / 2 - 1 };
    for (int i = 0; i < 2 * TEETH; i++)
        add(i / 4096.0, i % 2 ? 8 : 1);
    add(9.9, 0);
    add(-0.1, 0);
    close_ring();
    assert_covers(50);
    cr_assert_eq(triangles.count, MOST_CORNERS - 2);
    for (size_t i = 0; i < 3 * triangles.count; i++) {
        const struct polygon_triangle *triangle = &triangles.items[i / 3];
        bool own = (triangle->corners[i % 3] + 1) % MOST_CORNERS == triangle->corners[(i + 1) % 3];
        if (own == (triangle->diagonals >> i % 3 & 1))
            cr_assert_fail("triangle %zu marks the wrong edges", i / 3);
    }
}

Test(triangulate, a_dart_is_cut_from_its_notch)
{
    add(0, 0);
    add(2, 1);
    add(4, 0);
    add(2, 5);
    close_ring();
    assert_covers(300);
    cr_expect(triangles.count == 2 && triangles.items[0].diagonals == 4 && triangles.items[1].diagonals == 1);
}

Test(triangulate, scribbles_give_few_triangles_of_their_own_corners)
{
    for (int i = 0; i < 3000; i++) {
        count = ring_count = 0;
        for (int rings = 1 + random_below(3), grid = 2 + random_below(20); rings--; close_ring())
            for (int corners = random_below(30) + (ring_count ? 0 : 3); corners--;)
                add(random_below(grid), i % 500 ? (double)random_below(grid) : NAN);
        triangulate(points, ring_ends, ring_count, &triangles);
        bool sound = triangles.count <= 6 * count;
        for (size_t k = 0; k < 3 * triangles.count; k++)
            sound &= triangles.items[k / 3].corners[k % 3] < count;
        if (!sound)
            cr_assert_fail("scribble %d", i);
    }
}
