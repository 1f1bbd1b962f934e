/* A surface is closed if its triangles can be wound so that each edge is run along as often one way as the
 * other. That holds for solids that touch at an edge or a face too. A half-edge is numbered as the corner
 * that it starts from. */
#include "api/inspect/solid.h"

#include <math.h>

enum { STEPS_BETWEEN_CHECKS = 1 << 16 };

static bool goes_on(struct scratch *scratch, size_t step)
{
    return step % STEPS_BETWEEN_CHECKS || load_continues(scratch->load);
}

/* Disjoint sets, in which an item also knows whether it is turned against its set's root. */
struct link {
    uint32_t parent; /* + 1, so that zeroed links are roots */
    uint8_t rank;
    bool turned;
};

static uint32_t root_of(struct link *links, uint32_t item, bool *turned)
{
    for (*turned = false; links[item].parent; item = links[item].parent - 1) {
        struct link *link = &links[item], *parent = &links[link->parent - 1];
        if (parent->parent)
            *link = (struct link){parent->parent, link->rank, link->turned != parent->turned};
        *turned ^= link->turned;
    }
    return item;
}

static void unite(struct link *links, uint32_t one, uint32_t other, bool opposed)
{
    bool one_turned, other_turned;
    uint32_t a = root_of(links, one, &one_turned), b = root_of(links, other, &other_turned);
    if (a == b)
        return;
    uint32_t root = links[a].rank < links[b].rank ? b : a;
    links[root].rank += links[a].rank == links[b].rank;
    links[a + b - root] = (struct link){root + 1, 0, opposed ^ one_turned ^ other_turned};
}

static uint32_t far_point(const uint32_t *corners, uint32_t half)
{
    return corners[half % 3 == 2 ? half - 2 : half + 1];
}

static bool rises(const uint32_t *corners, uint32_t half)
{
    return corners[half] < far_point(corners, half);
}

/* The higher or the lower of its two points. */
static uint32_t end_of(const uint32_t *corners, uint32_t half, bool higher)
{
    return rises(corners, half) == higher ? far_point(corners, half) : corners[half];
}

/* One pass of a radix sort. With no `from`, it takes the half-edges in order. */
static uint32_t *sort_by_end(struct scratch *scratch, const struct triangles *triangles, const uint32_t *from,
                             bool higher)
{
    uint32_t count = 3 * triangles->count;
    uint32_t *starts = SCRATCH_NEW(scratch, uint32_t, (size_t)triangles->point_count + 1);
    uint32_t *sorted = SCRATCH_NEW(scratch, uint32_t, count);
    if (!starts || !sorted)
        return NULL;
    for (uint32_t half = 0; half < count; half++)
        starts[end_of(triangles->corners, half, higher) + 1]++;
    for (uint32_t point = 0; point < triangles->point_count; point++)
        starts[point + 1] += starts[point];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t half = from ? from[i] : i;
        sorted[starts[end_of(triangles->corners, half, higher)]++] = half;
        if (!goes_on(scratch, i))
            return NULL;
    }
    return sorted;
}

/* How many of the sorted half-edges from `first` on lie on one edge. */
static uint32_t run_length(const struct triangles *triangles, const uint32_t *halves, uint32_t first)
{
    const uint32_t *corners = triangles->corners;
    uint32_t low = end_of(corners, halves[first], false), high = end_of(corners, halves[first], true);
    uint32_t end = first + 1;
    while (end < 3 * triangles->count && end_of(corners, halves[end], false) == low &&
           end_of(corners, halves[end], true) == high)
        end++;
    return end - first;
}

struct winding {
    struct scratch *scratch;
    const struct triangles *triangles;
    const uint32_t *halves;
    struct link *sheets; /* triangles that are joined by edges with no third */
    bool *turns;         /* for each triangle */
    bool closed;
};

static bool join_sheets(struct winding *winding)
{
    const uint32_t *corners = winding->triangles->corners, *halves = winding->halves;
    for (uint32_t i = 0, length, step = 0; winding->closed && i < 3 * winding->triangles->count;
         i += length) {
        length = run_length(winding->triangles, halves, i);
        winding->closed = length % 2 == 0;
        if (length == 2)
            unite(winding->sheets, halves[i] / 3, halves[i + 1] / 3,
                  rises(corners, halves[i]) == rises(corners, halves[i + 1]));
        if (!goes_on(winding->scratch, step++))
            return false;
    }
    return true;
}

/* Each sheet is wound as most of its triangles are. */
static bool choose_turns(struct winding *winding)
{
    uint32_t count = winding->triangles->count;
    int32_t *votes = SCRATCH_NEW(winding->scratch, int32_t, count);
    bool *turns = winding->turns = SCRATCH_NEW(winding->scratch, bool, count), turned;
    if (!votes || !turns)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t root = root_of(winding->sheets, i, &turned);
        votes[root] += turned ? -1 : 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t root = root_of(winding->sheets, i, &turned);
        turns[i] = turned != (votes[root] < 0);
    }
    return load_continues(winding->scratch->load);
}

static bool check_balance(struct winding *winding)
{
    const uint32_t *halves = winding->halves;
    for (uint32_t i = 0, step = 0; winding->closed && i < 3 * winding->triangles->count;) {
        int64_t balance = 0;
        for (uint32_t end = i + run_length(winding->triangles, halves, i); i < end; i++)
            balance +=
                rises(winding->triangles->corners, halves[i]) != winding->turns[halves[i] / 3] ? 1 : -1;
        winding->closed = balance == 0;
        if (!goes_on(winding->scratch, step++))
            return false;
    }
    return true;
}

struct extent {
    double low[3], high[3];
};

static const struct extent no_extent = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void extend(struct extent *extent, const double point[3])
{
    for (int axis = 0; axis < 3; axis++) {
        extent->low[axis] = point[axis] < extent->low[axis] ? point[axis] : extent->low[axis];
        extent->high[axis] = point[axis] > extent->high[axis] ? point[axis] : extent->high[axis];
    }
}

static bool surrounds(const struct extent *extent, const double point[3])
{
    bool inside = true;
    for (int axis = 0; axis < 3; axis++)
        inside &= extent->low[axis] < point[axis] && point[axis] < extent->high[axis];
    return inside;
}

/* A shell is a set of connected points, and its root has its signed volume. One that faces inwards is a
 * cavity, unless it reaches beyond all that face outwards: then it is a solid that was wound inside out. */
static bool sum_shells(struct scratch *scratch, const struct triangles *triangles, struct link *shells,
                       const double *volumes, double *volume)
{
    bool *is_solid = SCRATCH_NEW(scratch, bool, triangles->point_count), turned;
    if (!is_solid)
        return false;
    double largest = 0;
    for (uint32_t i = 0; i < triangles->point_count; i++)
        largest = fabs(volumes[i]) > fabs(largest) ? volumes[i] : largest;
    struct extent solids = no_extent;
    for (uint32_t i = 0; i < triangles->point_count; i++)
        if (volumes[root_of(shells, i, &turned)] * largest > 0)
            extend(&solids, triangles->points[i]);
    for (uint32_t i = 0; i < triangles->point_count; i++) {
        uint32_t root = root_of(shells, i, &turned);
        is_solid[root] |= volumes[root] * largest > 0 || !surrounds(&solids, triangles->points[i]);
    }
    *volume = 0;
    for (uint32_t i = 0; i < triangles->point_count; i++)
        *volume += is_solid[i] ? fabs(volumes[i]) : -fabs(volumes[i]);
    *volume = fabs(*volume);
    return true;
}

static bool measure_volume(const struct winding *winding, double *volume)
{
    const struct triangles *triangles = winding->triangles;
    struct link *shells = SCRATCH_NEW(winding->scratch, struct link, triangles->point_count);
    double *volumes = SCRATCH_NEW(winding->scratch, double, triangles->point_count);
    if (!shells || !volumes)
        return false;
    for (uint32_t half = 0; half < 3 * triangles->count; half++) {
        if (half % 3 < 2)
            unite(shells, triangles->corners[half], triangles->corners[half + 1], false);
        if (!goes_on(winding->scratch, half))
            return false;
    }
    for (size_t i = 0; i < triangles->count; i++) {
        const uint32_t *corners = triangles->corners + 3 * i;
        bool turned;
        uint32_t root = root_of(shells, corners[0], &turned);
        const double *first = triangles->points[corners[0]], *apex = triangles->points[root];
        double normal[3], product = 0;
        triangle_normal(first, triangles->points[corners[1]], triangles->points[corners[2]], normal);
        for (int axis = 0; axis < 3; axis++)
            product += (first[axis] - apex[axis]) * normal[axis];
        volumes[root] += (winding->turns[i] ? -product : product) / 6;
        if (!goes_on(winding->scratch, i))
            return false;
    }
    return sum_shells(winding->scratch, triangles, shells, volumes, volume);
}

bool solid_measure(struct scratch *scratch, const struct triangles *triangles, bool *closed, double *volume)
{
    *closed = false;
    if (!triangles->count)
        return true;
    struct scratch brief = {.load = scratch->load};
    const uint32_t *by_higher = sort_by_end(&brief, triangles, NULL, true);
    struct winding winding = {.scratch = scratch,
                              .triangles = triangles,
                              .halves = by_higher ? sort_by_end(scratch, triangles, by_higher, false) : NULL,
                              .closed = true};
    scratch_release(&brief);
    if (!winding.halves || !(winding.sheets = SCRATCH_NEW(scratch, struct link, triangles->count)) ||
        !join_sheets(&winding) || (winding.closed && !(choose_turns(&winding) && check_balance(&winding))))
        return false;
    *closed = winding.closed;
    return !*closed || measure_volume(&winding, volume);
}
