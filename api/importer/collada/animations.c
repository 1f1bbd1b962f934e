/* A channel drives numbers in one of a node's transform elements. The daemon wants a translation, a rotation
 * and a scale, so each node's whole transform is sampled: at its channels' keys, and between them where a
 * curve or a wide turn would be lost. */
#include "api/importer/collada/reader.h"
#include "api/importer/common/text.h"

#include <stdlib.h>

enum { CURVE_STEPS = 8, MOST_STEPS = 64, DEGREES_PER_STEP = 20 };

struct curve {
    struct dom_element *transform;
    size_t first, width; /* the numbers that it drives */
    struct source times, values, in_tangents, out_tangents;
    struct words interpolations;
};

struct moved_node {
    struct dom_element *node;
    LIST(struct curve) curves;
};

struct take {
    struct collada *collada;
    LIST(struct moved_node) nodes;
    struct lookup by_node;
    double start, end; /* in the file's time */
};

typedef LIST(double) time_list;

/* ".X", ".ANGLE", "(2)" or "(1)(3)"; nothing means all. */
static void select_numbers(struct curve *curve, char *member)
{
    size_t width = transform_width(curve->transform);
    curve->width = *member ? 1 : width;
    if (*member == '.') {
        curve->first = strcmp(member, ".ANGLE") == 0 ? (dom_is(curve->transform, "skew") ? 0 : 3)
                                                     : (size_t)(member[1] - 'X');
    } else if (*member) {
        curve->first = strtoul(member + 1, &member, 10);
        if (member[0] == ')' && member[1] == '(')
            curve->first += 4 * strtoul(member + 2, NULL, 10);
    }
    if (curve->first >= width || curve->values.width < curve->width)
        curve->width = 0;
}

/* The target is a node's id, perhaps the sids of nodes below it, a transform's sid, and a member. */
static bool find_target(const struct collada *collada, const char *target, struct curve *curve)
{
    char *path = copy_text(target), *rest = path;
    struct dom_element *found = dom_find(&collada->document, "node", strsep(&rest, "/"));
    while (rest && strchr(rest, '/'))
        found = dom_with(found, "node", "sid", strsep(&rest, "/"));
    for (struct dom_element *child = rest && dom_is(found, "node") && found->made ? found->first_child : NULL;
         child; child = child->next) {
        const char *sid = dom_attribute(child, "sid");
        if (transform_width(child) && *sid && strncmp(rest, sid, strlen(sid)) == 0 &&
            strchr(".(", rest[strlen(sid)])) {
            curve->transform = child;
            select_numbers(curve, rest + strlen(sid));
            break;
        }
    }
    if (!dom_is(found, "node") &&
        (dom_is(found, "controller") || dom_is(found, "source") || strstr(target, "weights")))
        warn("morph weights do not move in animations");
    free(path);
    return curve->width;
}

static void add_channel(struct take *take, const struct dom_element *channel)
{
    struct collada *collada = take->collada;
    const struct dom_element *sampler = dom_follow(&collada->document, channel, "source", "sampler");
    struct curve curve = {
        .times = collada_source(collada, collada_input(collada, sampler, "INPUT")),
        .values = collada_source(collada, collada_input(collada, sampler, "OUTPUT")),
        .in_tangents = collada_source(collada, collada_input(collada, sampler, "IN_TANGENT")),
        .out_tangents = collada_source(collada, collada_input(collada, sampler, "OUT_TANGENT")),
        .interpolations = collada_words(collada_input(collada, sampler, "INTERPOLATION")),
    };
    curve.times.count = curve.times.count < curve.values.count ? curve.times.count : curve.values.count;
    if (!curve.times.count || !find_target(collada, dom_attribute(channel, "target"), &curve))
        return;
    struct dom_element *node = curve.transform->parent;
    int *number = lookup_entry(&take->by_node, &node, sizeof(struct dom_element *));
    if (*number == NOT_FOUND) {
        *number = (int)take->nodes.count;
        LIST_ADD(take->nodes)->node = node;
    }
    *LIST_ADD(take->nodes.items[*number].curves) = curve;
}

static void add_channels(struct take *take, const struct dom_element *animation)
{
    for (const struct dom_element *element = animation; element; element = dom_walk(element, animation))
        if (dom_is(element, "channel"))
            add_channel(take, element);
}

static double key_time(const struct curve *curve, size_t key)
{
    return source_number(&curve->times, key, 0);
}

static bool interpolates_as(const struct curve *curve, size_t key, const char *name)
{
    return key < curve->interpolations.count && strcmp(curve->interpolations.items[key], name) == 0;
}

static bool is_bezier(const struct curve *curve, size_t key)
{
    return interpolates_as(curve, key, "BEZIER") && key + 1 < curve->in_tangents.count &&
           key < curve->out_tangents.count && curve->in_tangents.width >= curve->width &&
           curve->out_tangents.width == curve->in_tangents.width;
}

static double cubic(const double points[4], double s)
{
    double r = 1 - s;
    return r * r * (r * points[0] + 3 * s * points[1]) + s * s * (3 * r * points[2] + s * points[3]);
}

/* A tangent is a control point: a time and a value, or in old files a value alone. */
static double bezier_value(const struct curve *curve, size_t key, size_t place, double share)
{
    size_t timed = curve->in_tangents.width >= 2 * curve->width, at = place << timed;
    double start = key_time(curve, key), end = key_time(curve, key + 1), time = start + share * (end - start);
    double times[] = {start, source_number(&curve->out_tangents, key, at),
                      source_number(&curve->in_tangents, key + 1, at), end};
    double values[] = {source_number(&curve->values, key, place),
                       source_number(&curve->out_tangents, key, at + timed),
                       source_number(&curve->in_tangents, key + 1, at + timed),
                       source_number(&curve->values, key + 1, place)};
    for (int i = 1; timed && i < 24; i++)
        share = (i > 1 ? share : 0.5) + ldexp(cubic(times, i > 1 ? share : 0.5) < time ? 0.5 : -0.5, -i);
    return cubic(values, share);
}

static void apply_curve(const struct curve *curve, double time, double *numbers)
{
    size_t key = 0;
    for (size_t after = curve->times.count; after - key > 1;) {
        size_t middle = (key + after) / 2;
        *(key_time(curve, middle) <= time ? &key : &after) = middle;
    }
    double start = key_time(curve, key);
    bool holds = key + 1 == curve->times.count || time <= start || interpolates_as(curve, key, "STEP");
    double share = holds ? 0 : (time - start) / (key_time(curve, key + 1) - start);
    for (size_t i = 0; i < curve->width; i++) {
        double value = source_number(&curve->values, key, i);
        numbers[curve->first + i] = holds ? value
                                    : is_bezier(curve, key)
                                        ? bezier_value(curve, key, i, share)
                                        : value + share * (source_number(&curve->values, key + 1, i) - value);
    }
}

static void add_times(const struct take *take, const struct curve *curve, time_list *times)
{
    bool turns = dom_is(curve->transform, "rotate") && curve->first + curve->width == 4;
    for (size_t key = 0; key < curve->times.count; key++) {
        bool last = key + 1 == curve->times.count;
        double start = key_time(curve, key), span = last ? 0 : key_time(curve, key + 1) - start;
        double change = source_number(&curve->values, key + !last, curve->width - 1) -
                        source_number(&curve->values, key, curve->width - 1);
        int steps = (int)fmin(
            fmax(turns ? ceil(fabs(change) / DEGREES_PER_STEP) : 1, is_bezier(curve, key) ? CURVE_STEPS : 1),
            MOST_STEPS);
        bool jumps = interpolates_as(curve, key, "STEP");
        for (int i = 0; i < (jumps ? 2 : steps); i++) {
            double time = start + span * (jumps ? 0.999 * i : (double)i / steps);
            if (isfinite(time))
                *LIST_ADD(*times) = fmin(fmax(time, take->start), take->end);
        }
    }
}

static struct placement placement_at(const struct moved_node *moved, double time)
{
    struct affine whole = affine_identity();
    for (struct dom_element *child = moved->node->first_child; child; child = child->next) {
        double numbers[SOURCE_WIDTH];
        size_t width = transform_width(child);
        if (!width)
            continue;
        memcpy(numbers, dom_numbers(child).items, width * sizeof *numbers);
        for (size_t i = 0; i < moved->curves.count; i++)
            if (moved->curves.items[i].transform == child)
                apply_curve(&moved->curves.items[i], time, numbers);
        struct affine own = transform_of(child, numbers);
        whole = affine_multiply(&whole, &own);
    }
    return placement_of(&whole);
}

static int compare_times(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

static void send_motion(const struct take *take, const struct moved_node *moved)
{
    time_list times = {0};
    for (size_t i = 0; i < moved->curves.count; i++)
        add_times(take, &moved->curves.items[i], &times);
    if (!times.count)
        return;
    qsort(times.items, times.count, sizeof *times.items, compare_times);
    LIST(struct key_record) tracks[TRACK_SCALE + 1] = {0};
    for (size_t i = 0; i < times.count; i++) {
        if (i && times.items[i] == times.items[i - 1])
            continue;
        struct placement placement = placement_at(moved, times.items[i]);
        const double *values[] = {placement.translation, placement.rotation, placement.scale};
        for (int track = 0; track <= TRACK_SCALE; track++) {
            struct key_record *key = LIST_ADD(tracks[track]);
            key->seconds = (float)(times.items[i] - take->start);
            for (int k = 0; k < (track == TRACK_ROTATION ? 4 : 3); k++)
                key->value[k] = (float)values[track][k];
        }
    }
    const struct collada_node *node = moved->node->made;
    for (uint32_t track = 0; track <= TRACK_SCALE; track++) {
        for (size_t i = 0; i < node->numbers.count; i++)
            send_channel((struct channel_record){.node = (uint32_t)node->numbers.items[i],
                                                 .track = track,
                                                 .key_count = (uint32_t)tracks[track].count},
                         tracks[track].items);
        free(tracks[track].items);
    }
    free(times.items);
}

/* Leaves the take empty. */
static void send_take(struct take *take, const struct dom_element *named)
{
    const char *name = dom_attribute(named, "name");
    if (take->nodes.count)
        send_animation(*name ? name : dom_attribute(named, "id"));
    for (size_t i = 0; i < take->nodes.count; i++) {
        send_motion(take, &take->nodes.items[i]);
        free(take->nodes.items[i].curves.items);
    }
    LIST_FREE(take->nodes);
    lookup_free(&take->by_node);
}

static bool send_clips(struct collada *collada)
{
    bool any = false;
    FOR_EACH_CHILD(library, collada->document.root, "library_animation_clips") {
        FOR_EACH_CHILD(clip, library, "animation_clip") {
            struct take take = {.collada = collada};
            text_number(&(char *){(char *)dom_attribute(clip, "start")}, &take.start);
            text_number(&(char *){(char *)dom_attribute(clip, "end")}, &take.end);
            take.end = take.end > take.start ? take.end : INFINITY;
            FOR_EACH_CHILD(instance, clip, "instance_animation")
                add_channels(&take, dom_follow(&collada->document, instance, "url", "animation"));
            any |= take.nodes.count > 0;
            send_take(&take, clip);
        }
    }
    return any;
}

/* Notes an animation's targets, and returns whether an earlier one had any of them. */
static bool repeats_a_target(const struct dom_element *animation, int number, struct lookup *targets)
{
    bool repeats = false;
    for (const struct dom_element *element = animation; element; element = dom_walk(element, animation)) {
        const char *target = dom_attribute(element, "target");
        int *owner = *target ? lookup_entry(targets, target, strlen(target)) : &number;
        repeats |= *owner != NOT_FOUND && *owner != number;
        *owner = number;
    }
    return repeats;
}

/* With no clips, the animations play together, unless they drive the same things and so are alternatives. */
void collada_animations_send(struct collada *collada)
{
    if (send_clips(collada))
        return;
    LIST(const struct dom_element *) animations = {0};
    struct lookup targets = {0};
    bool apart = false;
    FOR_EACH_CHILD(library, collada->document.root, "library_animations") {
        FOR_EACH_CHILD(animation, library, "animation") {
            apart |= repeats_a_target(animation, (int)animations.count, &targets);
            *LIST_ADD(animations) = animation;
        }
    }
    struct take take = {.collada = collada, .end = INFINITY};
    for (size_t i = 0; i < animations.count; i++) {
        add_channels(&take, animations.items[i]);
        if (apart || i + 1 == animations.count)
            send_take(&take, animations.items[apart ? i : 0]);
    }
    free(animations.items);
}
