/* A mesh as files describe it: shared positions, and polygons, lines and points whose corners may each have a
 * normal, uvs and a colour. It is sorted into pieces as it grows, and each piece becomes one of the
 * renderer's meshes. Time and memory grow in step with the corners, however many pieces there are. */
#pragma once

#include "api/importer/common/channel.h"
#include "api/importer/common/triangulate.h"

enum {
    HAS_NORMAL = 1 << ARRAY_NORMAL,
    HAS_UV = 1 << ARRAY_UV,
    HAS_UV2 = 1 << ARRAY_UV2,
    HAS_COLOR = 1 << ARRAY_COLOR,
};

struct corner {
    uint32_t position; /* from checked_index */
    unsigned has;      /* which of the rest count */
    vec3 normal;
    float uv[2], uv2[2]; /* v runs upwards, as in all of these formats */
    vec3 color;          /* sRGB-encoded */
};

/* The primitives of one topology that share a group and a material. Both numbers are the reader's own. */
struct piece {
    int group, material;
    enum topology topology;
    unsigned has; /* what any of its corners has */
    LIST(uint32_t) indices;
    LIST(uint8_t) diagonals;
};

struct polygon_vertex {
    uint32_t position, older; /* the vertex made before it at that position, plus 1 */
};

/* Starts zeroed. */
struct polygon_mesh {
    int group, material; /* of the primitives to come; the reader sets them */
    LIST(vec3) positions;
    LIST(struct piece) pieces;
    bool has_origin;
    double origin[3]; /* the first position, so that floats serve however far out the mesh is */

    LIST(struct polygon_vertex) vertices; /* the distinct corners */
    LIST(float) attributes[ARRAY_KINDS];  /* of the vertices; each list is empty until a corner has it */
    LIST(uint32_t) newest;                /* for each position, its last vertex plus 1 */
    LIST(uint32_t) slots;                 /* a hash table of positions, each plus 1 */
    struct lookup piece_numbers;
    size_t last_piece;
    LIST(vec3) outline;
    triangle_list triangles;
    LIST(uint32_t) renumbered;
};

/* A file's index as one below `count`; fails if it is not. `what` is "vertex", "normal" and so on. */
uint32_t checked_index(double index, size_t count, const char *what);

uint32_t polygon_mesh_add_position(struct polygon_mesh *mesh, const double position[3]);
/* For a file that repeats its positions: equal ones get one number. Use it for all of a mesh's, or none. */
uint32_t polygon_mesh_weld_position(struct polygon_mesh *mesh, const double position[3]);
/* One of fewer than three corners draws nothing. */
void polygon_mesh_add_face(struct polygon_mesh *mesh, const struct corner *corners, size_t count);
/* The corners are the outline's and then each hole's, and ring i ends before ring_ends[i]. */
void polygon_mesh_add_rings(struct polygon_mesh *mesh, const struct corner *corners, const size_t *ring_ends,
                            size_t ring_count);
/* A line through the corners in turn. */
void polygon_mesh_add_line(struct polygon_mesh *mesh, const struct corner *corners, size_t count);
/* One that is not finite is left out, since scanners so mark what they missed. */
void polygon_mesh_add_point(struct polygon_mesh *mesh, const struct corner *corner);

/* A piece as send_mesh takes it, for drawing with a material that has been sent, or NO_MATERIAL. Its
 * `sources` tell a reader which position's weights or offsets each vertex takes. */
struct mesh_arrays polygon_mesh_gather(struct polygon_mesh *mesh, const struct piece *piece, int material);
void mesh_arrays_free(struct mesh_arrays *arrays);
/* Gathers and sends a piece that has no skin, and returns its mesh's number. */
int polygon_mesh_send_piece(struct polygon_mesh *mesh, const struct piece *piece, int material);
/* Sends every piece and a part that draws it, and frees the mesh. Each group is a node or NO_NODE, and each
 * material one that has been sent or NO_MATERIAL. */
void polygon_mesh_send(struct polygon_mesh *mesh);
/* Leaves it zeroed. */
void polygon_mesh_free(struct polygon_mesh *mesh);
