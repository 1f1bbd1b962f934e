#include "api/inspect/weld.h"

#include <math.h>
#include <string.h>

/* A few of a float's last places, as a share of the box's longest side. */
#define TOLERANCE 0x1p-21
/* In tolerances. Wider cells mean fewer neighbours to look in, but more points that one may hold. */
#define CELL_SIDE 16

bool welder_start(struct welder *welder, struct scratch *scratch, size_t capacity, const double low[3],
                  const double high[3])
{
    size_t slot_count = 16;
    while (slot_count < capacity + capacity / 2)
        slot_count *= 2;
    double side = fmax(fmax(high[0] - low[0], high[1] - low[1]), high[2] - low[2]);
    *welder = (struct welder){.points = scratch_take(scratch, capacity + 1, sizeof *welder->points),
                              .slots = SCRATCH_NEW(scratch, uint32_t, slot_count),
                              .mask = slot_count - 1,
                              .tolerance = fmax(side * TOLERANCE, 1e-200)};
    memcpy(welder->origin, low, sizeof welder->origin);
    return welder->points && welder->slots;
}

/* Round coordinates fall in the middle of their cells. */
static uint64_t cell_of(const struct welder *welder, const double point[3], int axis, int tolerances)
{
    double offset = (point[axis] - welder->origin[axis]) / welder->tolerance;
    return (uint64_t)((offset + tolerances) / CELL_SIDE + 0.5);
}

static bool is_near(const struct welder *welder, const double a[3], const double b[3])
{
    return fabs(a[0] - b[0]) <= welder->tolerance && fabs(a[1] - b[1]) <= welder->tolerance &&
           fabs(a[2] - b[2]) <= welder->tolerance;
}

/* The slot of a point near this one, or else the free one that the cell leads to. */
static uint32_t *search_cell(const struct welder *welder, const uint64_t cell[3], const double point[3])
{
    uint64_t hash = cell[0] << 42 | cell[1] << 21 | cell[2];
    hash = (hash ^ hash >> 31) * UINT64_C(0x9e3779b97f4a7c15);
    hash = (hash ^ hash >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t at = hash >> 24;; at++) {
        uint32_t *slot = &welder->slots[at & welder->mask];
        if (!*slot || is_near(welder, welder->points[*slot - 1], point))
            return slot;
    }
}

uint32_t welder_add(struct welder *welder, const double point[3])
{
    uint64_t own[3], neighbour[3];
    unsigned borders = 0;
    for (int axis = 0; axis < 3; axis++) {
        own[axis] = cell_of(welder, point, axis, 0);
        neighbour[axis] = cell_of(welder, point, axis, -1) + cell_of(welder, point, axis, 1) - own[axis];
        borders |= (unsigned)(neighbour[axis] != own[axis]) << axis;
    }
    uint32_t *place = search_cell(welder, own, point), found = *place;
    for (unsigned axes = borders; !found && axes; axes = (axes - 1) & borders) {
        uint64_t cell[3];
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = axes >> axis & 1 ? neighbour[axis] : own[axis];
        found = *search_cell(welder, cell, point);
    }
    if (found)
        return found - 1;
    memcpy(welder->points[welder->count], point, sizeof *welder->points);
    *place = ++welder->count;
    return welder->count - 1;
}
