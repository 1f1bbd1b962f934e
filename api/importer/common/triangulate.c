/* Quads and convex polygons are cut directly. Any other is laid flat on a grid of whole numbers, where every
 * test of a turn is exact, and swept from the bottom up. The edges that the sweep line crosses part it into
 * spans, which are by turns outside and inside. Below each inside span lies a chain of corners that still
 * lack triangles; a new corner takes those of the chain that it can see. */
#include "api/importer/common/triangulate.h"

#include "api/importer/common/sequence.h"

#include <assert.h>
#include <stdlib.h>

enum {
    GRID_BITS = 29,    /* differences then take 30 bits, and their cross products 61 */
    MOST_OVERLAPS = 4, /* bounds the work at a place where many edges or corners coincide */
};

struct corner_2d {
    int32_t x, y;
    uint32_t previous, next;
    uint32_t rank; /* in the sweep's order, of the first corner at this place */
};

/* A stack of ranks. */
struct chain {
    uint32_t rank;
    const struct chain *below;
};

struct edge {
    struct sequence_node node;
    uint32_t number;               /* that of the corner that it leaves */
    uint32_t from, to;             /* ranks */
    const struct chain *chains[2]; /* of the span to its right, from the newest corner outwards; or NULL */
};

struct sweep {
    struct corner_2d *corners;
    uint32_t count, *order; /* the corners by rank */
    struct edge *edges;     /* by the corner that each first left */
    uint32_t *holders;      /* for each edge's number, the edge that has its upper end */
    struct sequence crossed;
    struct chain *links, *next_link;
    LIST(struct edge *) rising;
    uint32_t rank; /* where the sweep is */
    double least_turn;
    triangle_list *triangles;
};

static void add_fan(uint32_t count, uint32_t hub, triangle_list *triangles)
{
    for (uint32_t i = 2; i < count; i++)
        *LIST_ADD(*triangles) = (struct polygon_triangle){{hub, (hub + i - 1) % count, (hub + i) % count},
                                                          (i > 2) | (i + 1 < count) << 2};
}

/* Whether the two halves of a quad face the same way, if it is cut from this corner. */
static bool halves_agree(const vec3 points[4], int hub)
{
    vec3 across = vec3_normalize(vec3_sub(points[hub + 2], points[hub]));
    vec3 one = vec3_cross(vec3_normalize(vec3_sub(points[hub + 1], points[hub])), across);
    vec3 other = vec3_cross(across, vec3_normalize(vec3_sub(points[(hub + 3) % 4], points[hub])));
    return vec3_dot(one, other) > 0;
}

static void point_from_first(const vec3 *points, size_t index, double point[3])
{
    point[0] = (double)points[index].x - points->x;
    point[1] = (double)points[index].y - points->y;
    point[2] = (double)points[index].z - points->z;
}

/* Projects along the outline's normal, so that the outline runs anticlockwise. False if it has no area. */
static bool lay_flat(const vec3 *points, size_t outline_count, struct sweep *sweep)
{
    double normal[3] = {0}, a[3], b[3], reach = 0;
    for (size_t i = 1; i < sweep->count; i++) {
        point_from_first(points, i - 1, a);
        point_from_first(points, i, b);
        for (int k = 0; k < 3 && i < outline_count; k++)
            normal[k] += a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
        double distance = fabs(b[0]) + fabs(b[1]) + fabs(b[2]);
        if (!isfinite(distance))
            return false;
        reach = fmax(reach, distance);
    }
    int w = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    w = fabs(normal[w]) > fabs(normal[2]) ? w : 2;
    if (normal[w] == 0)
        return false;
    int u = (w + (normal[w] > 0 ? 1 : 2)) % 3, v = 3 - w - u;
    double scale = ldexp(1, GRID_BITS - 1 - ilogb(reach));
    for (size_t i = 0; i < sweep->count; i++) {
        point_from_first(points, i, a);
        sweep->corners[i].x = (int32_t)lrint((a[u] - a[w] * (normal[u] / normal[w])) * scale);
        sweep->corners[i].y = (int32_t)lrint((a[v] - a[w] * (normal[v] / normal[w])) * scale);
    }
    return true;
}

/* Positive if the way through a, b and c turns left. */
static int64_t turn(const struct corner_2d *a, const struct corner_2d *b, const struct corner_2d *c)
{
    return (int64_t)(b->x - a->x) * (c->y - a->y) - (int64_t)(b->y - a->y) * (c->x - a->x);
}

/* Corners that are all but in a line would give a sliver, whose normal is noise. */
static bool turns_left(const struct sweep *sweep, const struct corner_2d *a, const struct corner_2d *b,
                       const struct corner_2d *c)
{
    double onward = (double)(b->x - a->x) * (c->x - b->x) + (double)(b->y - a->y) * (c->y - b->y);
    return (double)turn(a, b, c) > sweep->least_turn * fmax(onward, 0);
}

static bool is_convex(const struct sweep *sweep)
{
    const struct corner_2d *corners = sweep->corners;
    for (uint32_t i = 0; i < sweep->count; i++)
        if (!turns_left(sweep, &corners[corners[i].previous], &corners[i], &corners[corners[i].next]) ||
            (i > 1 && turn(corners, &corners[i - 1], &corners[i]) <= 0))
            return false;
    return true;
}

static int compare_places(const void *one, const void *other, void *context)
{
    const struct corner_2d *corners = context;
    const struct corner_2d *a = &corners[*(const uint32_t *)one], *b = &corners[*(const uint32_t *)other];
    return a->y != b->y ? a->y - b->y : a->x != b->x ? a->x - b->x : (a > b) - (a < b);
}

static void rank_corners(struct sweep *sweep)
{
    for (uint32_t i = 0; i < sweep->count; i++)
        sweep->order[i] = i;
    qsort_r(sweep->order, sweep->count, sizeof *sweep->order, compare_places, sweep->corners);
    const struct corner_2d *last = NULL;
    for (uint32_t i = 0; i < sweep->count; i++) {
        struct corner_2d *corner = &sweep->corners[sweep->order[i]];
        corner->rank = last && last->x == corner->x && last->y == corner->y ? last->rank : i;
        last = corner;
    }
}

static const struct corner_2d *ranked(const struct sweep *sweep, uint32_t rank)
{
    return &sweep->corners[sweep->order[rank]];
}

static bool are_joined(const struct sweep *sweep, uint32_t a, uint32_t b)
{
    for (uint32_t i = a; i < sweep->count && i < a + MOST_OVERLAPS && ranked(sweep, i)->rank == a; i++)
        if (sweep->corners[ranked(sweep, i)->previous].rank == b ||
            sweep->corners[ranked(sweep, i)->next].rank == b)
            return true;
    return false;
}

/* Joins the current corner to a chain: to all of it, or as far as it can see. Returns what is left. */
static const struct chain *cut_chain(struct sweep *sweep, const struct chain *chain, enum side side, bool all)
{
    for (; chain->below; chain = chain->below) {
        uint32_t ranks[3] = {[2] = sweep->rank};
        ranks[side] = chain->below->rank;
        ranks[!side] = chain->rank;
        if (!all && !turns_left(sweep, ranked(sweep, ranks[side ? 2 : 0]), ranked(sweep, chain->rank),
                                ranked(sweep, ranks[side ? 1 : 2])))
            break;
        struct polygon_triangle *triangle = LIST_ADD(*sweep->triangles);
        for (int k = 0; k < 3; k++) {
            triangle->corners[k] = sweep->order[ranks[k]];
            triangle->diagonals |= !are_joined(sweep, ranks[k], ranks[(k + 1) % 3]) << k;
        }
    }
    return chain;
}

static const struct chain *push_corner(struct sweep *sweep, const struct chain *below)
{
    *sweep->next_link = (struct chain){sweep->rank, below};
    return sweep->next_link++;
}

/* Positive if the current corner is left of the edge. */
static int64_t side_of_edge(const struct sweep *sweep, const struct edge *edge)
{
    return turn(ranked(sweep, edge->from), ranked(sweep, edge->to), ranked(sweep, sweep->rank));
}

static bool passes_left(const struct sequence_node *node, const void *sweep)
{
    return side_of_edge(sweep, (const struct edge *)node) < 0;
}

/* Leftmost first. */
static int compare_directions(const void *one, const void *other, void *context)
{
    const struct sweep *sweep = context;
    const struct edge *a = *(struct edge *const *)one, *b = *(struct edge *const *)other;
    int64_t bend = turn(ranked(sweep, sweep->rank), ranked(sweep, a->to), ranked(sweep, b->to));
    return bend ? (bend > 0) - (bend < 0) : (a > b) - (a < b);
}

/* The edges that meet the current corner from below lie between these two nodes; the second may be NULL. */
struct gap {
    struct sequence_node *bounds[2];
    int overlaps;
};

static struct edge *edge_beside(const struct sweep *sweep, const struct gap *gap, enum side side)
{
    return gap->bounds[side] == &sweep->crossed.head ? NULL : (struct edge *)gap->bounds[side];
}

/* Takes in the neighbours that end at the corner or pass through it, and marks them as starting there. */
static void widen(struct sweep *sweep, struct gap *gap)
{
    for (int side = LEFT; side <= RIGHT; side++) {
        for (struct edge *edge; (edge = edge_beside(sweep, gap, side));) {
            if (edge->to != sweep->rank && (side_of_edge(sweep, edge) || gap->overlaps++ >= MOST_OVERLAPS))
                break;
            edge->from = sweep->rank;
            gap->bounds[side] = edge->node.neighbours[side];
        }
    }
}

/* An edge that ends here but lies outside the gap has crossed another. Trading their upper ends undoes that.
 */
static void uncross(struct sweep *sweep, struct gap *gap, struct edge *stray)
{
    struct edge *left = edge_beside(sweep, gap, LEFT), *right = edge_beside(sweep, gap, RIGHT);
    struct edge *other = !left || (right && side_of_edge(sweep, right) < 0) ? right : left;
    uint32_t number = stray->number;
    stray->number = other->number;
    stray->to = other->to;
    other->number = number;
    other->to = sweep->rank;
    sweep->holders[stray->number] = (uint32_t)(stray - sweep->edges);
    sweep->holders[other->number] = (uint32_t)(other - sweep->edges);
    widen(sweep, gap);
}

/* Lists the edges that rise from the current place, and finds the gap round those that arrive at it. */
static struct gap meet_edges(struct sweep *sweep)
{
    struct gap gap = {0};
    sweep->rising.count = 0;
    for (uint32_t i = 2 * sweep->rank; i / 2 < sweep->count && ranked(sweep, i / 2)->rank == sweep->rank;
         i++) {
        const struct corner_2d *corner = ranked(sweep, i / 2);
        uint32_t number = i % 2 ? sweep->order[i / 2] : corner->previous;
        uint32_t far = sweep->corners[i % 2 ? corner->next : corner->previous].rank;
        if (far > sweep->rank) {
            sweep->edges[number] = (struct edge){.number = number, .to = far};
            sweep->holders[number] = number;
            *LIST_ADD(sweep->rising) = &sweep->edges[number];
        } else if (far < sweep->rank) {
            struct edge *edge = &sweep->edges[sweep->holders[number]];
            if (!gap.bounds[LEFT]) {
                gap = (struct gap){.bounds = {edge->node.neighbours[LEFT], &edge->node}};
                widen(sweep, &gap);
            } else if (edge->from != sweep->rank) {
                uncross(sweep, &gap, edge);
            }
        }
    }
    if (!gap.bounds[LEFT]) {
        gap.bounds[LEFT] = sequence_find(&sweep->crossed, passes_left, sweep);
        gap.bounds[RIGHT] = gap.bounds[LEFT]->neighbours[RIGHT];
        widen(sweep, &gap);
    }
    return gap;
}

static void pass_corner(struct sweep *sweep)
{
    struct gap gap = meet_edges(sweep);
    assert(gap.bounds[LEFT]); /* the head is left of every edge */
    struct edge outside = {0}, *before = edge_beside(sweep, &gap, LEFT);
    before = before ? before : &outside;

    /* Of the spans that the corner touches, only the outermost two chains go on. */
    const struct chain *kept[2] = {NULL, NULL};
    struct sequence_node *next = gap.bounds[LEFT]->neighbours[RIGHT];
    for (struct edge *edge = before;; edge = (struct edge *)next, next = next->neighbours[RIGHT]) {
        bool outermost[2] = {edge == before, next == gap.bounds[RIGHT]};
        for (int side = LEFT; side <= RIGHT && edge->chains[side]; side++) {
            const struct chain *rest = cut_chain(sweep, edge->chains[side], side, !outermost[side]);
            if (outermost[side])
                kept[side] = push_corner(sweep, rest);
        }
        if (edge != before)
            sequence_remove(&edge->node);
        if (edge != before && edge->to != sweep->rank)
            *LIST_ADD(sweep->rising) = edge;
        if (!next || outermost[RIGHT])
            break;
    }

    if (sweep->rising.count > 1)
        qsort_r(sweep->rising.items, sweep->rising.count, sizeof(struct edge *), compare_directions, sweep);
    const struct chain *alone = push_corner(sweep, NULL);
    struct sequence_node *last = gap.bounds[LEFT];
    struct edge *edge = before;
    edge->chains[LEFT] = kept[LEFT];
    for (size_t i = 0; i < sweep->rising.count; i++) {
        bool inside = edge->chains[LEFT];
        edge->chains[RIGHT] = inside ? alone : NULL;
        edge = sweep->rising.items[i];
        edge->from = sweep->rank;
        edge->chains[LEFT] = inside ? NULL : alone;
        sequence_insert_after(&sweep->crossed, last, &edge->node);
        last = &edge->node;
    }
    edge->chains[RIGHT] = kept[RIGHT];
}

static void sweep_upwards(struct sweep *sweep)
{
    sweep->order = allocate(sweep->count, sizeof *sweep->order);
    sweep->edges = allocate(sweep->count, sizeof *sweep->edges);
    sweep->holders = allocate(sweep->count, sizeof *sweep->holders);
    sweep->next_link = sweep->links = allocate(sweep->count, 3 * sizeof *sweep->links);
    rank_corners(sweep);
    for (; sweep->rank < sweep->count; sweep->rank++)
        if (ranked(sweep, sweep->rank)->rank == sweep->rank)
            pass_corner(sweep);
    void *blocks[] = {sweep->order, sweep->edges, sweep->holders, sweep->links, sweep->rising.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        free(blocks[i]);
}

void triangulate(const vec3 *points, const size_t *ring_ends, size_t ring_count, triangle_list *triangles)
{
    uint32_t count = (uint32_t)ring_ends[ring_count - 1];
    triangles->count = 0;
    if (ring_count == 1 && count <= 4) {
        add_fan(count, count == 4 && !halves_agree(points, 0) && halves_agree(points, 1), triangles);
        return;
    }
    struct sweep sweep = {.corners = allocate(count, sizeof *sweep.corners),
                          .count = count,
                          .least_turn = 1e-3 / count,
                          .triangles = triangles};
    for (uint32_t ring = 0, start = 0; ring < ring_count; start = (uint32_t)ring_ends[ring++]) {
        for (uint32_t i = start; i < ring_ends[ring]; i++) {
            sweep.corners[i].next = i + 1 < ring_ends[ring] ? i + 1 : start;
            sweep.corners[sweep.corners[i].next].previous = i;
        }
    }
    if (!lay_flat(points, ring_ends[0], &sweep) || (ring_count == 1 && is_convex(&sweep)))
        add_fan((uint32_t)ring_ends[0], 0, triangles);
    else
        sweep_upwards(&sweep);
    free(sweep.corners);
}
