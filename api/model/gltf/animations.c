/* Skins and animations. A faulty animation fails only the requests that play it. */
#include "api/model/gltf/accessors.h"

#include <string.h>

static struct skin *read_skin(struct gltf *gltf, const json_t *object)
{
    const json_t *nodes = gltf_array(gltf, object, "joints");
    size_t count = json_array_size(nodes);
    uint32_t matrix_count = 0;
    const float *matrices = accessor_read_finite(
        gltf, gltf_index(gltf, object, "inverseBindMatrices", "accessors"), 16, &matrix_count);
    if (matrices && matrix_count < count)
        (void)GLTF_FAIL(gltf, "it has %zu joints but only %u inverse bind matrices", count, matrix_count);
    struct skin *skin = asset_take(gltf->builder, 1, sizeof *skin);
    struct joint *joints = asset_take(gltf->builder, count, sizeof *joints);
    if (!skin || !joints)
        return NULL;
    for (size_t i = 0; i < count && gltf_ok(gltf); i++) {
        int node = gltf_as_index(gltf, json_array_get(nodes, i), "nodes");
        joints[i] = (struct joint){node < 0 ? -1 : gltf->nodes[node], affine_identity()};
        for (size_t k = 0; matrices && k < 12; k++)
            joints[i].inverse_bind.m[k % 3][k / 3] = matrices[16 * i + k / 3 * 4 + k % 3];
    }
    *skin = (struct skin){joints, (int)count};
    return skin;
}

const struct skin *gltf_skin(struct gltf *gltf, int index)
{
    if (!gltf->skins[index])
        gltf->skins[index] = read_skin(gltf, gltf_item(gltf, "skins", index));
    return gltf_ok_at(gltf, "skins", index) ? gltf->skins[index] : NULL;
}

/* An accessor's lasting copy, which all the samplers that name it share. */
struct track {
    const float *numbers;
    uint32_t count;
    int width;
    bool ordered;
};

static const struct track *find_track(struct gltf *gltf, struct track *tracks, const json_t *sampler,
                                      const char *key, int width)
{
    int index = gltf_required_index(gltf, sampler, key, "accessors");
    if (index < 0 || !gltf_ok(gltf))
        return NULL;
    struct track *track = &tracks[index];
    if (track->width == width)
        return track;
    uint32_t count = 0;
    const float *numbers = accessor_read_finite(gltf, index, width, &count);
    size_t size = (size_t)count * (size_t)width * sizeof *numbers;
    float *copy =
        numbers && gltf_count_unpacked(gltf, (double)size) ? asset_take(gltf->builder, size, 1) : NULL;
    if (!copy)
        return NULL;
    *track = (struct track){memcpy(copy, numbers, size), count, width, true};
    for (uint32_t i = 1; i < count; i++)
        track->ordered &= numbers[i - 1] <= numbers[i];
    return track;
}

static bool read_keys(struct gltf *gltf, struct track *tracks, const json_t *sampler, struct channel *channel)
{
    static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
    static const int widths[] = {3, 4, 3, 1};
    channel->interpolation = gltf_choice(gltf, sampler, "interpolation", interpolations);
    const struct track *times = find_track(gltf, tracks, sampler, "input", 1);
    const struct track *values = find_track(gltf, tracks, sampler, "output", widths[channel->path]);
    if (!times || !values)
        return false;
    if (!times->count || !times->ordered)
        return GLTF_FAIL(gltf, "its times must increase, and there must be at least one");
    size_t rows = (size_t)times->count * (channel->interpolation == INTERPOLATION_CUBIC ? 3 : 1);
    size_t each = channel->path == CHANNEL_WEIGHTS ? values->count / rows : 1;
    if (!each || values->count != rows * each)
        return GLTF_FAIL(gltf, "%u values do not go with %u times", values->count, times->count);
    channel->times = times->numbers;
    channel->key_count = times->count;
    channel->values = values->numbers;
    channel->width = (int)each * values->width;
    return true;
}

/* False for a channel that moves no node, which is left to extensions, as well as on failure. */
static bool read_channel(struct gltf *gltf, struct track *tracks, const json_t *samplers,
                         const json_t *object, struct channel *channel)
{
    static const char *const paths[] = {"translation", "rotation", "scale", "weights", NULL};
    const json_t *target = gltf_object(gltf, object, "target");
    int node = gltf_index(gltf, target, "node", "nodes");
    if (node < 0)
        return false;
    channel->node = gltf->nodes[node];
    channel->path = gltf_choice(gltf, target, "path", paths);
    uint32_t sampler = gltf_whole(gltf, object, "sampler", 0);
    if (sampler >= json_array_size(samplers))
        return GLTF_FAIL(gltf, "there is no samplers[%u]", sampler);
    return read_keys(gltf, tracks, json_array_get(samplers, sampler), channel);
}

static bool read_animation(struct gltf *gltf, struct track *tracks, const json_t *object,
                           struct animation *animation)
{
    const json_t *list = gltf_array(gltf, object, "channels"),
                 *samplers = gltf_array(gltf, object, "samplers");
    struct channel *channels = asset_take(gltf->builder, json_array_size(list), sizeof *channels);
    animation->channels = channels;
    for (size_t i = 0; channels && i < json_array_size(list) && gltf_ok(gltf); i++) {
        struct channel *channel = &channels[animation->channel_count];
        if (read_channel(gltf, tracks, samplers, json_array_get(list, i), channel)) {
            animation->duration = max_float(animation->duration, channel->times[channel->key_count - 1]);
            animation->channel_count++;
        }
        scratch_release(&gltf->brief);
        gltf_ok_at(gltf, "channels", (int)i);
    }
    return gltf_ok(gltf);
}

static void defer_fault(struct gltf *gltf, struct animation *animation)
{
    struct problem *problem = gltf->load->problem;
    animation->fault =
        problem->fault == FAULT_BAD_FILE ? asset_copy_text(gltf->builder, problem->detail) : NULL;
    if (animation->fault)
        *problem = (struct problem){0};
}

bool gltf_add_animations(struct gltf *gltf)
{
    size_t count = json_array_size(gltf_array(gltf, gltf->root, "animations"));
    if (!count)
        return gltf_ok(gltf);
    struct animation *animations = asset_take(gltf->builder, count, sizeof *animations);
    struct track *tracks =
        SCRATCH_NEW(&gltf->builder->scratch, struct track, (size_t)gltf_count(gltf, "accessors"));
    gltf->rig->animations = animations;
    gltf->rig->animation_count = (int)count;
    for (int i = 0; animations && tracks && i < (int)count && gltf_ok(gltf); i++) {
        const json_t *object = gltf_item(gltf, "animations", i);
        animations[i].name = gltf_name(gltf, object, "animation", i);
        if (animations[i].name && !read_animation(gltf, tracks, object, &animations[i]))
            defer_fault(gltf, &animations[i]);
    }
    return gltf_ok(gltf);
}
