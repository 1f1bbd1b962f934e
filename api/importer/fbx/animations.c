/* Sends each take as plain keys: Euler angles, pivots, inherited scales and layers are all worked out here.
 */
#include "api/importer/fbx/deformers.h"
#include "api/importer/fbx/sampling.h"

#include <stdlib.h>

enum { PLACEMENT_WIDTH = sizeof(struct placement) / sizeof(double) };

static bool is_driven(const struct fbx_object *object, const char *property)
{
    const struct motion *motion = object->motions;
    while (motion && strcmp(motion->property, property) != 0)
        motion = motion->next;
    return motion;
}

static void vector_at(const struct node *node, const char *property, double usual, double seconds,
                      double value[3])
{
    property_vector(node->model, property, usual, value);
    motions_apply(node->model, property, seconds, value);
}

static bool takes_moving_scale(const struct node *node)
{
    return node->pivots.inheritance != INHERIT_PRODUCT && node->parent->scale_moves;
}

static struct scales scales_at(const struct node *node, double seconds)
{
    if (!node->scale_moves)
        return node->scales;
    double scaling[3];
    vector_at(node, "Lcl Scaling", 1, seconds, scaling);
    struct scales parent = takes_moving_scale(node) ? scales_at(node->parent, seconds) : node->parent->scales;
    return scales_of(&node->pivots, &parent, scaling);
}

/* The placements of its own node and of its outer one. */
static void evaluate_model(const void *subject, double seconds, double *values)
{
    const struct node *node = subject;
    double translation[3], rotation[4], scaling[3];
    vector_at(node, "Lcl Translation", 0, seconds, translation);
    vector_at(node, "Lcl Scaling", 1, seconds, scaling);
    motions_rotation(node, seconds, rotation);
    struct scales parent = takes_moving_scale(node) ? scales_at(node->parent, seconds) : node->parent->scales;
    struct local_transform local = local_transform_of(&node->pivots, &parent, translation, rotation, scaling);
    struct placement placements[2];
    local_transform_split(&local, node->outer != node->own, &placements[1], &placements[0]);
    memcpy(values, placements, sizeof placements);
}

/* The inner node's placement, which has no size while the mesh is hidden. */
static void evaluate_visibility(const void *subject, double seconds, double *values)
{
    const struct node *node = subject;
    struct placement placement = geometric_placement(node->model);
    for (; node->parent; node = node->parent) {
        double visibility[3];
        vector_at(node, "Visibility", 1, seconds, visibility);
        if (visibility[0] <= 0)
            memset(placement.scale, 0, sizeof placement.scale);
        if (!node->inherits_visibility)
            break;
    }
    memcpy(values, &placement, sizeof placement);
}

/* Sends the placement that starts at `offset` in each sample. A key between equal ones is left out. */
static void send_placement(const struct sampling *sampling, size_t offset, int node)
{
    static const size_t starts[] = {0, 3, 7, PLACEMENT_WIDTH};
    struct key_record *keys = allocate(sampling->seconds.count, sizeof *keys);
    for (uint32_t track = TRACK_TRANSLATION; track <= TRACK_SCALE; track++) {
        size_t size = (starts[track + 1] - starts[track]) * sizeof(float);
        uint32_t count = 0;
        for (size_t i = 0; i < sampling->seconds.count; i++) {
            struct key_record key = {.seconds = sampling->seconds.items[i]};
            memcpy(key.value, sampling->values.items + i * sampling->width + offset + starts[track], size);
            if (count >= 2 && memcmp(keys[count - 1].value, key.value, size) == 0 &&
                memcmp(keys[count - 2].value, key.value, size) == 0)
                count--;
            keys[count++] = key;
        }
        send_channel((struct channel_record){(uint32_t)node, track, count}, keys);
    }
    free(keys);
}

static void send_model(const struct take *take, const struct node *node)
{
    /* A translation's error counts against its own change, since units differ so. */
    static const double sizes[2 * PLACEMENT_WIDTH] = {1e-3, 1e-3, 1e-3, 1, 1, 1, 1, 1, 1, 1,
                                                      1e-3, 1e-3, 1e-3, 1, 1, 1, 1, 1, 1, 1};
    struct sampling sampling = {
        .take = take, .width = COUNT_OF(sizes), .evaluate = evaluate_model, .subject = node, .sizes = sizes};
    sampling_add_keys(&sampling, node->model, "Lcl Translation");
    sampling_add_keys(&sampling, node->model, "Lcl Rotation");
    for (const struct node *scaled = node; scaled;
         scaled = takes_moving_scale(scaled) ? scaled->parent : NULL)
        sampling_add_keys(&sampling, scaled->model, "Lcl Scaling");
    sampling_run(&sampling);
    send_placement(&sampling, 0, node->own);
    if (node->outer != node->own)
        send_placement(&sampling, PLACEMENT_WIDTH, node->outer);
    sampling_free(&sampling);
}

static void send_visibility(const struct take *take, const struct node *node)
{
    struct sampling sampling = {
        .take = take, .width = PLACEMENT_WIDTH, .evaluate = evaluate_visibility, .subject = node};
    for (const struct node *above = node; above; above = above->blinks ? above->parent : NULL)
        sampling_add_keys(&sampling, above->model, "Visibility");
    sampling_run(&sampling);
    send_placement(&sampling, 0, node->inner);
    sampling_free(&sampling);
}

static void evaluate_morph(const void *subject, double seconds, double *weights)
{
    const struct morph *morph = subject;
    for (size_t i = 0; i < morph->channels.count; i++) {
        const struct blend_channel *channel = &morph->channels.items[i];
        double percent[3] = {channel->rest_percent};
        motions_apply(channel->owner, channel->property, seconds, percent);
        morph_weigh(morph, channel, percent[0], weights);
    }
    for (size_t i = 0; i < morph->targets.count; i++)
        weights[i] -= morph->targets.items[i].rest_weight;
}

static void send_morph(const struct take *take, const struct morph *morph)
{
    struct sampling sampling = {
        .take = take, .width = morph->targets.count, .evaluate = evaluate_morph, .subject = morph};
    bool driven = false;
    for (size_t i = 0; i < morph->channels.count; i++) {
        const struct blend_channel *channel = &morph->channels.items[i];
        driven |= is_driven(channel->owner, channel->property);
        sampling_add_keys(&sampling, channel->owner, channel->property);
    }
    if (driven) {
        sampling_run(&sampling);
        struct weights_record record = {(uint32_t)morph->node, (uint32_t)sampling.width,
                                        (uint32_t)sampling.seconds.count};
        send_record(RECORD_WEIGHTS, &record, sizeof record,
                    (sampling.seconds.count + sampling.values.count) * sizeof(float));
        send_bytes(sampling.seconds.items, sampling.seconds.count * sizeof(float));
        send_bytes(sampling.values.items, sampling.values.count * sizeof(float));
    }
    sampling_free(&sampling);
}

static void send_node_channels(const struct take *take, struct node *node)
{
    const struct fbx_object *model = node->model;
    node->scale_moves = takes_moving_scale(node) || (node->scale_animated && is_driven(model, "Lcl Scaling"));
    node->blinks = is_driven(model, "Visibility") || (node->inherits_visibility && node->parent->blinks);
    if (node->scale_moves || is_driven(model, "Lcl Translation") || is_driven(model, "Lcl Rotation") ||
        is_driven(model, "Lcl Scaling"))
        send_model(take, node);
    if (node->blinks && node->visibility_animated && node->inner != node->own)
        send_visibility(take, node);
}

void takes_send(struct fbx_scene *scene)
{
    for (size_t t = 0; t < scene->takes.count; t++) {
        struct take *take = &scene->takes.items[t];
        take_select(take, true);
        send_animation(take->name);
        for (size_t i = 1; i < scene->nodes.count; i++)
            send_node_channels(take, scene->nodes.items[i]);
        for (size_t i = 0; i < scene->morphs.count; i++)
            send_morph(take, scene->morphs.items[i]);
        take_select(take, false);
    }
}
