/* Nodes, skins, morphs and animations. The rig outlives the records, so it gets copies. */
#include "api/model/import/reading.h"

#include <string.h>

static bool read_link(struct reading *reading, const struct link_record *link, struct affine *transform)
{
    if (link->node < NO_NODE || link->node >= reading->builder->asset->nodes.count)
        return records_refuse(reading->builder);
    memcpy(transform->m, link->matrix, sizeof transform->m); /* posing checks the values */
    return true;
}

bool record_read_node(struct reading *reading, const struct record *record)
{
    const struct link_record *link = (const void *)record->content;
    struct affine to_parent;
    if (record->header.size_bytes < sizeof *link)
        return records_refuse(reading->builder);
    return read_link(reading, link, &to_parent) &&
           asset_add_node(reading->builder, (int)link->node, &to_parent, record->content + sizeof *link) >= 0;
}

static bool read_influences(struct reading *reading, const struct influence_record *influences,
                            struct skin_slot *slot)
{
    for (size_t set = 0; set < COUNT_OF(slot->influences); set++) {
        float *joints = asset_take(reading->builder, slot->vertex_count, 4 * sizeof(float));
        float *weights = asset_take(reading->builder, slot->vertex_count, 4 * sizeof(float));
        if (!joints || !weights)
            return false;
        for (size_t i = 0; i < 4 * (size_t)slot->vertex_count; i++) {
            struct influence_record influence = influences[i / 4 * VERTEX_INFLUENCES + 4 * set + i % 4];
            if (influence.joint >= (uint32_t)slot->skin->joint_count)
                return records_refuse(reading->builder);
            joints[i] = (float)influence.joint;
            weights[i] = clamp_float(influence.weight, 0, 1e6f);
        }
        slot->influences[set] = (struct influences){joints, weights};
    }
    return true;
}

bool record_read_skin(struct reading *reading, const struct record *record)
{
    enum { MAX_JOINTS = 1 << 24 }; /* the rig keeps their numbers in floats */
    const struct skin_record *counts = (const void *)record->content;
    if (record->header.size_bytes < sizeof *counts || !counts->joint_count ||
        counts->joint_count > MAX_JOINTS ||
        record->header.size_bytes !=
            sizeof *counts + sizeof(struct link_record) * counts->joint_count +
                sizeof(struct influence_record) * VERTEX_INFLUENCES * counts->vertex_count)
        return records_refuse(reading->builder);
    struct skin *skin = asset_take(reading->builder, 1, sizeof *skin);
    struct joint *joints = asset_take(reading->builder, counts->joint_count, sizeof *joints);
    if (!skin || !joints)
        return false;
    *skin = (struct skin){joints, (int)counts->joint_count};
    const struct link_record *links = (const void *)(counts + 1);
    for (uint32_t i = 0; i < counts->joint_count; i++) {
        joints[i].node = (int)links[i].node;
        if (!read_link(reading, &links[i], &joints[i].inverse_bind))
            return false;
    }
    struct skin_slot *slot = &reading->skins[reading->skin_count++];
    *slot = (struct skin_slot){.skin = skin, .vertex_count = counts->vertex_count};
    return read_influences(reading, (const void *)(links + counts->joint_count), slot);
}

bool record_read_dual_shares(struct reading *reading, const struct record *record)
{
    struct skin_slot *slot = reading->skin_count ? &reading->skins[reading->skin_count - 1] : NULL;
    if (!slot || record->header.size_bytes != sizeof(float) * slot->vertex_count)
        return records_refuse(reading->builder);
    float *shares = asset_take(reading->builder, slot->vertex_count, sizeof *shares);
    for (size_t i = 0; shares && i < slot->vertex_count; i++)
        shares[i] = clamp_float(((const float *)record->content)[i], 0, 1);
    slot->dual_shares = shares;
    return shares;
}

/* NULL stays NULL. */
static const void *kept(struct asset_builder *builder, const void *items, size_t count, size_t item_bytes)
{
    void *copy = items ? asset_take(builder, count, item_bytes) : NULL;
    return copy ? memcpy(copy, items, count * item_bytes) : NULL;
}

bool record_read_morph(struct reading *reading, const struct record *record)
{
    const uint32_t *node = (const void *)record->content;
    reading->morph = record;
    return (record->header.size_bytes % sizeof(struct offset_record) == sizeof *node &&
            *node < (uint32_t)reading->rig->node_count) ||
           records_refuse(reading->builder);
}

/* Takes up the morph that came before the mesh, if one did. */
static bool read_offsets(struct reading *reading, struct rest_mesh *rest, int *node)
{
    const struct record *record = reading->morph;
    reading->morph = NULL;
    if (!record)
        return true;
    *node = (int)*(const uint32_t *)record->content;
    const struct offset_record *offsets = (const void *)(record->content + sizeof(uint32_t));
    rest->offset_count = record->header.size_bytes / sizeof *offsets;
    struct vertex_offset *copies = asset_take(reading->builder, rest->offset_count, sizeof *copies);
    rest->offsets = copies;
    for (size_t i = 0; copies && i < rest->offset_count; i++) {
        if (offsets[i].vertex >= rest->vertex_count)
            return records_refuse(reading->builder);
        copies[i] = (struct vertex_offset){.target = offsets[i].target, .vertex = offsets[i].vertex};
        memcpy(copies[i].of[ATTRIBUTE_POSITION], offsets[i].position, sizeof offsets[i].position);
        memcpy(copies[i].of[ATTRIBUTE_NORMAL], offsets[i].normal, sizeof offsets[i].normal);
    }
    return copies;
}

/* The values are checked each time that the mesh is posed. */
int record_add_deformed_mesh(struct reading *reading, const struct mesh_source *source,
                             const struct skin_slot *skin)
{
    struct asset_builder *builder = reading->builder;
    if ((skin && source->vertex_count != skin->vertex_count) || !reading->rig->node_count) {
        records_refuse(builder);
        return -1;
    }
    struct rest_mesh rest = {
        .topology = source->topology,
        .vertex_count = source->vertex_count,
        .index_count = source->index_count,
        .indices = kept(builder, source->indices, source->index_count, sizeof(uint32_t)),
        .diagonals = kept(builder, source->diagonals, source->index_count / 3, 1),
        .crease_degrees = source->crease_degrees,
        .srgb_colors = source->srgb_colors,
    };
    const float *arrays[ATTRIBUTE_COUNT] = {
        [ATTRIBUTE_POSITION] = source->positions,
        [ATTRIBUTE_NORMAL] = source->normals,
        [ATTRIBUTE_UV] = source->uvs,
        [ATTRIBUTE_UV2] = source->uvs2,
        [ATTRIBUTE_COLOR] = source->colors,
    };
    for (int i = 0; i < ATTRIBUTE_COUNT; i++)
        rest.base.of[i] = kept(builder, arrays[i], rest.vertex_count, attribute_width(i) * sizeof(float));
    if (skin) {
        memcpy(rest.influences, skin->influences, sizeof skin->influences);
        rest.influence_count = COUNT_OF(skin->influences);
        rest.dual_shares = skin->dual_shares;
        rest.joint_count = skin->skin->joint_count;
    }
    int node = 0;
    if (!read_offsets(reading, &rest, &node))
        return -1;
    struct deformation deformation = {kept(builder, &rest, 1, sizeof rest), skin ? skin->skin : NULL, node};
    struct asset_mesh mesh = {.deformation = kept(builder, &deformation, 1, sizeof deformation),
                              .primitive_count = rest.index_count / mesh_corner_count(rest.topology)};
    reading->rig->deforms = true;
    return builder->load->problem->fault == FAULT_NONE ? LIST_ADD(builder, builder->asset->meshes, mesh) : -1;
}

bool record_read_animation(struct reading *reading, const struct record *record)
{
    struct animation *animation = &reading->animations[reading->rig->animation_count++];
    animation->channels = &reading->channels[reading->channel_count];
    animation->name = asset_copy_text(reading->builder, record->content);
    return animation->name;
}

static bool can_move(const struct reading *reading, uint32_t node, uint32_t key_count)
{
    return reading->rig && reading->rig->animation_count && node < (uint32_t)reading->rig->node_count &&
           key_count;
}

/* To the latest animation. */
static void add_channel(struct reading *reading, struct channel channel)
{
    struct animation *animation = &reading->animations[reading->rig->animation_count - 1];
    for (size_t i = 0; i < channel.key_count; i++) {
        if (!isfinite(channel.times[i]) || (i && channel.times[i] < channel.times[i - 1]) ||
            !all_finite(channel.values + i * channel.width, channel.width))
            animation->fault = "its keys are out of order or not finite";
        animation->duration = max_float(channel.times[i], animation->duration);
    }
    reading->channels[reading->channel_count++] = channel;
    animation->channel_count++;
}

bool record_read_channel(struct reading *reading, const struct record *record)
{
    static const enum channel_path paths[] = {CHANNEL_TRANSLATION, CHANNEL_ROTATION, CHANNEL_SCALE};
    const struct channel_record *channel = (const void *)record->content;
    const struct key_record *keys = (const void *)(channel + 1);
    if (record->header.size_bytes < sizeof *channel ||
        record->header.size_bytes != sizeof *channel + sizeof *keys * channel->key_count ||
        channel->track > TRACK_SCALE || !can_move(reading, channel->node, channel->key_count))
        return records_refuse(reading->builder);
    int width = channel->track == TRACK_ROTATION ? 4 : 3;
    float *times = asset_take(reading->builder, channel->key_count, sizeof(float));
    float *values = asset_take(reading->builder, channel->key_count, width * sizeof(float));
    if (!times || !values)
        return false;
    for (size_t i = 0; i < channel->key_count; i++) {
        times[i] = keys[i].seconds;
        memcpy(&values[i * width], keys[i].value, width * sizeof(float));
    }
    add_channel(reading, (struct channel){(int)channel->node, paths[channel->track], INTERPOLATION_LINEAR,
                                          times, values, channel->key_count, width});
    return true;
}

bool record_read_weights(struct reading *reading, const struct record *record)
{
    enum { MAX_TARGETS = 1 << 24 };
    const struct weights_record *channel = (const void *)record->content;
    if (record->header.size_bytes < sizeof *channel || channel->target_count > MAX_TARGETS ||
        record->header.size_bytes !=
            sizeof *channel + sizeof(float) * (channel->target_count + 1) * channel->key_count ||
        !can_move(reading, channel->node, channel->key_count))
        return records_refuse(reading->builder);
    const float *times = kept(reading->builder, channel + 1, 1, record->header.size_bytes - sizeof *channel);
    if (times)
        add_channel(reading, (struct channel){(int)channel->node, CHANNEL_WEIGHTS, INTERPOLATION_LINEAR,
                                              times, times + channel->key_count, channel->key_count,
                                              (int)channel->target_count});
    return times;
}
