/* The importer's side of the protocol, and its memory.
 *
 * The process reads one file and ends, so a failure here, or in a reader, reports itself and exits, and only
 * large buffers are worth freeing. */
#pragma once

#include "api/model/import/protocol.h"
#include "api/model/model.h"

/* A NUL follows the data. */
struct content {
    char *data;
    size_t size;
};

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void fail_for_memory(void);
_Noreturn void finish(void);
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed; never NULL. */
void *allocate(size_t count, size_t item_bytes);

/* A growing array. LIST_ADD gives a zeroed item at its end, and may move the others. */
#define LIST(type)              \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }
#define LIST_ADD(list)                                                                             \
    ((list).items = list_grow((list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     &(list).items[(list).count++])
void *list_grow(void *items, size_t count, size_t *capacity, size_t item_bytes);

void receive(void *bytes, size_t size);
struct content receive_content(size_t size);
/* A file beside the model; its data is NULL if it is missing. */
struct content receive_side_file(const char *name);

/* Those that return an int return the item's number. */
void send_up(enum up_axis up);
/* With a size of 0, the image is a side file. Gives NO_IMAGE, with a warning, for a format not decoded. */
int send_image(const char *name, const void *bytes, size_t size);
int send_material(const struct material_record *material);
int send_node(const struct link_record *node);
int send_skin(struct skin_record skin, const struct link_record *joints,
              const struct influence_record *influences);
int send_mesh(const struct mesh_source *mesh, const double origin[3], int skin);
void send_part(int node, int mesh, int material);
void send_animation(const char *name);
void send_channel(struct channel_record channel, const struct key_record *keys);

/* White and matte, with no maps. */
struct material_record material_plain(const char *name);
/* A link to a node that only scales. */
struct link_record link_scaled(int node, double scale);
