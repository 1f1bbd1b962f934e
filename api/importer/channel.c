#include "api/importer/channel.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

void receive(void *bytes, size_t size)
{
    for (ssize_t moved; size; bytes = (char *)bytes + moved, size -= (size_t)moved)
        if ((moved = read(IMPORT_CHANNEL, bytes, size)) <= 0)
            _exit(EXIT_FAILURE);
}

static void send_bytes(const void *bytes, size_t size)
{
    for (ssize_t moved; size; bytes = (const char *)bytes + moved, size -= (size_t)moved)
        if ((moved = write(IMPORT_CHANNEL, bytes, size)) <= 0)
            _exit(EXIT_FAILURE);
}

/* The caller sends the `more` bytes that complete the record. */
static void send_record(enum record_kind kind, const void *bytes, size_t size, size_t more)
{
    send_bytes(&(struct record_header){kind, size + more}, sizeof(struct record_header));
    send_bytes(bytes, size);
}

static void send_text(enum record_kind kind, const char *format, va_list arguments)
{
    char text[IMPORT_NAME_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    send_record(kind, text, strlen(text), 0);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_text(RECORD_FAILURE, format, arguments);
    va_end(arguments);
    _exit(EXIT_FAILURE);
}

void warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_text(RECORD_WARNING, format, arguments);
    va_end(arguments);
}

void fail_for_memory(void)
{
    send_record(RECORD_NO_MEMORY, NULL, 0, 0);
    _exit(EXIT_FAILURE);
}

void finish(void)
{
    send_record(RECORD_END, NULL, 0, 0);
    _exit(EXIT_SUCCESS);
}

void *allocate(size_t count, size_t item_bytes)
{
    void *memory = calloc(count ? count : 1, item_bytes);
    if (!memory)
        fail_for_memory();
    return memory;
}

void *list_grow(void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count == *capacity) {
        *capacity += *capacity / 2 + 8;
        items = reallocarray(items, *capacity, item_bytes);
        if (!items)
            fail_for_memory();
    }
    memset((char *)items + count * item_bytes, 0, item_bytes);
    return items;
}

struct content receive_content(size_t size)
{
    struct content content = {allocate(size + 1, 1), size};
    receive(content.data, size);
    return content;
}

struct content receive_side_file(const char *name)
{
    int64_t size;
    send_record(RECORD_SIDE_FILE, name, strnlen(name, IMPORT_NAME_BYTES - 1), 0);
    receive(&size, sizeof size);
    return size < 0 ? (struct content){0} : receive_content((size_t)size);
}

void send_up(enum up_axis up)
{
    send_record(RECORD_UP, &(uint32_t){up}, sizeof(uint32_t), 0);
}

int send_image(const char *name, const void *bytes, size_t size)
{
    static const char *const undecoded[] = {".tga", ".bmp", ".dds", ".tif", ".tiff", ".psd", ".gif", ".exr"};
    static int count;
    const char *suffix = strrchr(name, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(undecoded); i++) {
        if (strcasecmp(suffix, undecoded[i]) == 0) {
            warn("the texture %s is left out: only PNG, JPEG, WebP and Radiance images are read", name);
            return NO_IMAGE;
        }
    }
    char padded[IMPORT_NAME_BYTES] = "";
    memcpy(padded, name, strnlen(name, sizeof padded - 1));
    send_record(RECORD_IMAGE, padded, sizeof padded, size);
    send_bytes(bytes, size);
    return count++;
}

int send_material(const struct material_record *material)
{
    static int count;
    send_record(RECORD_MATERIAL, material, sizeof *material, 0);
    return count++;
}

int send_mesh(const struct mesh_source *mesh, const double origin[3], int skin)
{
    static int count;
    const float *arrays[ARRAY_KINDS] = {mesh->positions, mesh->normals, mesh->uvs, mesh->uvs2, mesh->colors};
    struct mesh_record record = {
        {origin[0], origin[1], origin[2]}, mesh->topology, 0, mesh->vertex_count, mesh->index_count, skin,
    };
    size_t sizes[ARRAY_KINDS], index_bytes = sizeof(uint32_t) * mesh->index_count, total = index_bytes;
    for (int i = 0; i < ARRAY_KINDS; i++) {
        record.arrays |= (unsigned)(arrays[i] != NULL) << i;
        sizes[i] = arrays[i] ? sizeof(float) * array_floats(i) * mesh->vertex_count : 0;
        total += sizes[i];
    }
    send_record(RECORD_MESH, &record, sizeof record, total);
    for (int i = 0; i < ARRAY_KINDS; i++)
        send_bytes(arrays[i], sizes[i]);
    send_bytes(mesh->indices, index_bytes);
    return count++;
}

int send_node(const struct link_record *node)
{
    static int count;
    send_record(RECORD_NODE, node, sizeof *node, 0);
    return count++;
}

int send_skin(struct skin_record skin, const struct link_record *joints,
              const struct influence_record *influences)
{
    static int count;
    size_t joint_bytes = sizeof *joints * skin.joint_count;
    size_t influence_bytes = sizeof *influences * VERTEX_INFLUENCES * skin.vertex_count;
    send_record(RECORD_SKIN, &skin, sizeof skin, joint_bytes + influence_bytes);
    send_bytes(joints, joint_bytes);
    send_bytes(influences, influence_bytes);
    return count++;
}

void send_part(int node, int mesh, int material)
{
    send_record(RECORD_PART, &(struct part_record){node, mesh, material}, sizeof(struct part_record), 0);
}

void send_animation(const char *name)
{
    send_record(RECORD_ANIMATION, name, strlen(name), 0);
}

void send_channel(struct channel_record channel, const struct key_record *keys)
{
    send_record(RECORD_CHANNEL, &channel, sizeof channel, sizeof *keys * channel.key_count);
    send_bytes(keys, sizeof *keys * channel.key_count);
}

struct material_record material_plain(const char *name)
{
    struct material_record material = {.color = {1, 1, 1, 1}, .roughness = 0.6f};
    memcpy(material.name, name, strnlen(name, sizeof material.name - 1));
    for (int i = 0; i < MAP_COUNT; i++)
        material.maps[i] = (struct map_record){.image = NO_IMAGE, .transform = {{1, 0, 0}, {0, 1, 0}}};
    return material;
}

struct link_record link_scaled(int node, double scale)
{
    return (struct link_record){{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}, node};
}
