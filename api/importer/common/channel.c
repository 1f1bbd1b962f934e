#include "api/importer/common/channel.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* What has been sent. */
static struct sent {
    int images, meshes, nodes, skins;
    LIST(bool) textured;       /* for each material */
    struct lookup side_images; /* each one's number plus 1 */
} sent;

void channel_reset(void)
{
    sent = (struct sent){0};
}

void send_record(int kind, const void *bytes, size_t size, size_t more)
{
    send_bytes(&(struct record_header){kind, size + more}, sizeof(struct record_header));
    send_bytes(bytes, size);
}

static void send_text(int kind, const char *format, va_list arguments)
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
    leave(EXIT_FAILURE);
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
    leave(EXIT_FAILURE);
}

void finish(void)
{
    send_record(RECORD_END, NULL, 0, 0);
    leave(EXIT_SUCCESS);
}

struct content receive_content(size_t size)
{
    struct content content = {allocate(size + 1, 1), size};
    receive(content.data, size);
    return content;
}

static void send_name(enum record_kind kind, const char *name)
{
    send_record(kind, name, strnlen(name, IMPORT_NAME_BYTES - 1), 0);
}

static int64_t ask_about_file(enum record_kind kind, const char *name)
{
    int64_t size;
    send_name(kind, name);
    receive(&size, sizeof size);
    return size;
}

struct content receive_side_file(const char *name)
{
    int64_t size = ask_about_file(RECORD_SIDE_FILE, name);
    return size < 0 ? (struct content){0} : receive_content((size_t)size);
}

bool side_file_exists(const char *name)
{
    return ask_about_file(RECORD_FIND_FILE, name) >= 0;
}

void send_unit(double metres)
{
    send_record(RECORD_UNIT, &metres, sizeof metres, 0);
}

void send_up(enum up_axis up)
{
    send_record(RECORD_UP, &(uint32_t){up}, sizeof(uint32_t), 0);
}

int send_image(const char *name, const void *bytes, size_t size)
{
    const char *suffix = strrchr(name, '.');
    if (suffix && strcasecmp(suffix, ".exr") == 0) {
        warn("the texture %s is left out: OpenEXR images are not read", name);
        return NO_IMAGE;
    }
    char padded[IMPORT_NAME_BYTES] = "";
    memcpy(padded, name, strnlen(name, sizeof padded - 1));
    if (ask_about_file(RECORD_TRY_IMAGE, padded) > 0)
        return NO_IMAGE;
    send_record(RECORD_IMAGE, padded, sizeof padded, size);
    send_bytes(bytes, size);
    return sent.images++;
}

int send_side_image(const char *name)
{
    int *known = lookup_entry(&sent.side_images, name, strlen(name));
    if (*known == NOT_FOUND) {
        bool exists = side_file_exists(name);
        if (!exists)
            send_name(RECORD_MISSING_IMAGE, name);
        *known = 1 + (exists ? send_image(name, NULL, 0) : NO_IMAGE);
    }
    return *known - 1;
}

int send_material(const struct material_record *material)
{
    send_record(RECORD_MATERIAL, material, sizeof *material, 0);
    *LIST_ADD(sent.textured) = material->maps[MAP_COLOR].image != NO_IMAGE;
    return (int)sent.textured.count - 1;
}

bool material_is_textured(int material)
{
    return material != NO_MATERIAL && sent.textured.items[material];
}

int send_mesh(const struct mesh_arrays *mesh, int skin)
{
    struct mesh_record record = {
        .topology = mesh->topology,
        .arrays = mesh->diagonals ? HAS_DIAGONALS : 0,
        .vertex_count = mesh->vertex_count,
        .index_count = mesh->index_count,
        .skin = skin,
    };
    memcpy(record.origin, mesh->origin, sizeof record.origin);
    size_t diagonal_bytes =
        mesh->diagonals ? (mesh->indices ? mesh->index_count : mesh->vertex_count) / 3 : 0;
    size_t sizes[ARRAY_KINDS], index_bytes = sizeof(uint32_t) * mesh->index_count;
    size_t total = index_bytes + diagonal_bytes;
    for (int i = 0; i < ARRAY_KINDS; i++) {
        record.arrays |= (unsigned)(mesh->of[i] != NULL) << i;
        sizes[i] = mesh->of[i] ? sizeof(float) * array_floats(i) * mesh->vertex_count : 0;
        total += sizes[i];
    }
    send_record(RECORD_MESH, &record, sizeof record, total);
    for (int i = 0; i < ARRAY_KINDS; i++)
        send_bytes(mesh->of[i], sizes[i]);
    send_bytes(mesh->indices, index_bytes);
    send_bytes(mesh->diagonals, diagonal_bytes);
    return sent.meshes++;
}

int send_node(const struct link_record *node, const char *name)
{
    size_t name_bytes = strnlen(name, IMPORT_NAME_BYTES - 1);
    send_record(RECORD_NODE, node, sizeof *node, name_bytes);
    send_bytes(name, name_bytes);
    return sent.nodes++;
}

int send_skin(struct skin_record skin, const struct link_record *joints,
              const struct influence_record *influences)
{
    size_t joint_bytes = sizeof *joints * skin.joint_count;
    size_t influence_bytes = sizeof *influences * VERTEX_INFLUENCES * skin.vertex_count;
    send_record(RECORD_SKIN, &skin, sizeof skin, joint_bytes + influence_bytes);
    send_bytes(joints, joint_bytes);
    send_bytes(influences, influence_bytes);
    return sent.skins++;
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
    struct material_record material = {.color = {1, 1, 1, 1}, .roughness = 0.6f, .bump_scale = 1};
    memcpy(material.name, name, strnlen(name, sizeof material.name - 1));
    for (int i = 0; i < MAP_COUNT; i++)
        material.maps[i] = (struct map_record){.image = NO_IMAGE, .transform = {{1, 0, 0}, {0, 1, 0}}};
    return material;
}

struct link_record link_scaled(int node, double scale)
{
    return (struct link_record){{{scale, 0, 0, 0}, {0, scale, 0, 0}, {0, 0, scale, 0}}, node};
}
