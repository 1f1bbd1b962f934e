/* The importer's side of the protocol. A failure here, or in a reader, reports itself and exits. */
#pragma once

#include "api/importer/common/memory.h"
#include "api/importer/common/transport.h"
#include "api/model/asset/posed.h"
#include "api/model/import/protocol.h"

/* A NUL follows the data. */
struct content {
    char *data;
    size_t size;
};

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void finish(void);
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Forgets all that was sent, without freeing it. */
void channel_reset(void);
/* The caller sends the `more` bytes that complete the record. */
void send_record(int kind, const void *bytes, size_t size, size_t more);

struct content receive_content(size_t size);
/* A file beside the model; its data is NULL if it is missing. */
struct content receive_side_file(const char *name);
bool side_file_exists(const char *name);

/* A mesh as it travels. */
struct mesh_arrays {
    enum topology topology;
    uint32_t vertex_count, index_count;
    float *of[ARRAY_KINDS];   /* NULL where it has none */
    uint32_t *indices;        /* NULL: the vertices in order */
    const uint8_t *diagonals; /* as in a polygon_triangle, for each triangle; or NULL */
    double origin[3];
    uint32_t *sources; /* not sent: for each vertex, its position's number in the polygon mesh */
};

/* Those that return an int return the item's number. */
void send_up(enum up_axis up);
void send_unit(double metres);
/* These two give NO_IMAGE, with a warning, for a format that is not decoded or a file that is missing. */
int send_image(const char *name, const void *bytes, size_t size);
/* Equal names give one number. */
int send_side_image(const char *name);
int send_material(const struct material_record *material);
/* Whether a material that was sent has a colour map. Takes NO_MATERIAL too. */
bool material_is_textured(int material);
/* The name may be empty. */
int send_node(const struct link_record *node, const char *name);
int send_skin(struct skin_record skin, const struct link_record *joints,
              const struct influence_record *influences);
int send_mesh(const struct mesh_arrays *mesh, int skin);
void send_part(int node, int mesh, int material);
void send_animation(const char *name);
void send_channel(struct channel_record channel, const struct key_record *keys);

/* White and matte, with no maps. */
struct material_record material_plain(const char *name);
/* A link to a node that only scales. */
struct link_record link_scaled(int node, double scale);
