/* Samples an animation's channels, by the formulas of glTF's appendix on interpolation. */
#include "api/model/asset/rig.h"

#include <string.h>

/* A time's place between two keys. Outside the keys both are the nearest. */
struct span {
    size_t from, to;
    double share, seconds;
};

static struct span find_span(const struct channel *channel, float time)
{
    const float *times = channel->times;
    size_t low = 0, high = channel->key_count - 1;
    if (time >= times[high])
        return (struct span){.from = high, .to = high};
    if (time < times[0])
        return (struct span){0};
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (times[middle] <= time)
            low = middle;
        else
            high = middle;
    }
    double seconds = (double)times[high] - times[low];
    double share = channel->interpolation == INTERPOLATION_STEP ? 0 : ((double)time - times[low]) / seconds;
    return (struct span){low, high, share, seconds};
}

static double sample_component(const struct channel *channel, struct span span, int component)
{
    const float *values = channel->values + component;
    size_t width = (size_t)channel->width;
    double t = span.share, rest = 1 - t;
    if (channel->interpolation != INTERPOLATION_CUBIC)
        return rest * values[span.from * width] + t * values[span.to * width];
    const float *from = values + 3 * span.from * width, *to = values + 3 * span.to * width;
    return rest * rest * ((1 + 2 * t) * from[width] + t * span.seconds * from[2 * width]) +
           t * t * ((1 + 2 * rest) * to[width] - rest * span.seconds * to[0]);
}

/* Takes the shorter arc. */
static void slerp(const float *from, const float *to, double share, double *result)
{
    double cosine = 0;
    for (int i = 0; i < 4; i++)
        cosine += (double)from[i] * to[i];
    double from_weight = 1 - share, to_weight = share;
    if (fabs(cosine) < 0.99999) {
        double angle = acos(fabs(cosine));
        from_weight = sin(from_weight * angle) / sin(angle);
        to_weight = sin(to_weight * angle) / sin(angle);
    }
    for (int i = 0; i < 4; i++)
        result[i] = from_weight * from[i] + copysign(to_weight, cosine) * to[i];
}

static void move_node(const struct channel *channel, struct span span, struct rig_node *node)
{
    double *result = channel->path == CHANNEL_TRANSLATION ? node->placement.translation
                     : channel->path == CHANNEL_ROTATION  ? node->placement.rotation
                                                          : node->placement.scale;
    node->moved = true;
    if (channel->path == CHANNEL_ROTATION && channel->interpolation == INTERPOLATION_LINEAR) {
        slerp(channel->values + 4 * span.from, channel->values + 4 * span.to, span.share, result);
        return;
    }
    for (int i = 0; i < channel->width; i++)
        result[i] = sample_component(channel, span, i);
}

static bool weigh_node(struct load *load, const struct channel *channel, struct span span,
                       struct rig_node *node)
{
    float *values = LOAD_NEW(load, float, (size_t)channel->width);
    if (!values)
        return false;
    for (int i = 0; i < channel->width; i++)
        values[i] = (float)sample_component(channel, span, i);
    node->weights = (struct weights){values, channel->width};
    return load_continues(load);
}

const struct rig_node *rig_animate(struct load *load, const struct rig *rig,
                                   const struct animation *animation, float time)
{
    struct rig_node *nodes = LOAD_NEW(load, struct rig_node, (size_t)rig->node_count);
    if (!nodes)
        return NULL;
    memcpy(nodes, rig->nodes, (size_t)rig->node_count * sizeof *nodes);
    for (int i = 0; i < animation->channel_count; i++) {
        const struct channel *channel = &animation->channels[i];
        struct span span = find_span(channel, time);
        if (channel->path != CHANNEL_WEIGHTS)
            move_node(channel, span, &nodes[channel->node]);
        else if (!weigh_node(load, channel, span, &nodes[channel->node]))
            return NULL;
    }
    return nodes;
}
