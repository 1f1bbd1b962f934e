#include "api/importer/fbx/takes.h"

#include <stdlib.h>

static const struct take_layer base_layer = {.blend = LAYER_REPLACES, .weight = 1};

static const struct curve *curve_of(const struct document *document, struct fbx_object *object)
{
    if (!object->curve)
        object->curve = curve_read(document, object->element);
    return object->curve;
}

static void read_curve_node(const struct document *document, const struct fbx_object *curve_node,
                            struct motion *motion)
{
    static const char *const components[] = {"d|X", "d|Y", "d|Z"};
    for (int i = 0; i < 3; i++)
        motion->defaults[i] =
            own_property(curve_node, components[i]) ? property_number(curve_node, components[i], NAN) : NAN;
    for (size_t i = 0; i < curve_node->sources.count; i++) {
        const struct connection *connection = &curve_node->sources.items[i];
        int axis = strcmp(connection->property, components[1]) == 0   ? 1
                   : strcmp(connection->property, components[2]) == 0 ? 2
                                                                      : 0;
        if (object_is(connection->source, "AnimationCurve", NULL))
            motion->curves[axis] = curve_of(document, connection->source);
    }
}

static struct take_layer read_layer(const struct document *document, const struct fbx_object *object)
{
    double blend = property_number(object, "BlendMode", LAYER_ADDS);
    struct take_layer layer = {
        .blend = blend == 1   ? LAYER_REPLACES
                 : blend == 2 ? LAYER_MIXES
                              : LAYER_ADDS,
        .weight = property_number(object, "Weight", 100) / 100,
        .joins_rotations = property_number(object, "RotationAccumulationMode", 0) == 0,
        .multiplies_scales = property_number(object, "ScaleAccumulationMode", 0) == 0,
    };
    for (size_t i = 0; i < object->sources.count; i++) {
        struct motion weight = {0};
        if (strcmp(object->sources.items[i].property, "Weight") != 0)
            continue;
        read_curve_node(document, object->sources.items[i].source, &weight);
        layer.weight_curve = weight.curves[0];
    }
    return layer;
}

/* A curve node leads both to its layer and to what it drives, so the second is turned round here. */
static void find_driven(const struct document *document)
{
    for (size_t i = 0; i < document->objects.count; i++) {
        struct fbx_object *object = document->objects.items[i];
        if (!object_is(object, "Model", NULL) && !object_is(object, "Deformer", "BlendShapeChannel"))
            continue;
        for (size_t k = 0; k < object->sources.count; k++) {
            struct connection connection = object->sources.items[k];
            if (*connection.property && object_is(connection.source, "AnimationCurveNode", NULL))
                *LIST_ADD(connection.source->sources) = (struct connection){object, connection.property};
        }
    }
}

static void read_stack(struct take *take, const struct document *document, const struct fbx_object *stack)
{
    take->start = property_number(stack, "LocalStart", 0) / document->ticks_per_second;
    take->stop = property_number(stack, "LocalStop", 0) / document->ticks_per_second;
    bool is_first = true;
    FOR_EACH_SOURCE(object, stack, "AnimationLayer", NULL) {
        struct take_layer layer = is_first ? base_layer : read_layer(document, object);
        is_first = false;
        if (property_number(object, "Mute", 0) != 0)
            continue;
        FOR_EACH_SOURCE(curve_node, object, "AnimationCurveNode", NULL) {
            struct motion motion = {.layer = layer};
            read_curve_node(document, curve_node, &motion);
            for (size_t i = 0; i < curve_node->sources.count; i++) {
                motion.object = curve_node->sources.items[i].source;
                motion.property = curve_node->sources.items[i].property;
                if (object_is(motion.object, "Model", NULL) || object_is(motion.object, "Deformer", NULL))
                    *LIST_ADD(take->motions) = motion;
            }
        }
    }
}

/* A channel holds keys, or a channel for each axis; "Transform" holds three of those. */
static void read_channel(struct take *take, const struct document *document, struct fbx_object *model,
                         struct element *channel)
{
    char *name = (char *)element_text(channel, 0), *suffix = strstr(name, " (Shape)");
    if (strcmp(name, "Transform") == 0) {
        FOR_EACH_CHILD(part, channel, "Channel")
            read_channel(take, document, model, part);
        return;
    }
    if (suffix)
        *suffix = '\0';
    struct motion motion = {.object = model, .layer = base_layer, .defaults = {NAN, NAN, NAN}};
    motion.property = strcmp(name, "T") == 0   ? "Lcl Translation"
                      : strcmp(name, "R") == 0 ? "Lcl Rotation"
                      : strcmp(name, "S") == 0 ? "Lcl Scaling"
                                               : name;
    bool has_axes = element_child(channel, "Channel");
    for (struct element *part = has_axes ? channel->children : channel; part;
         part = has_axes ? part->next : NULL) {
        int axis = has_axes ? *element_text(part, 0) - 'X' : 0;
        if (strcmp(part->name, "Channel") != 0 || axis < 0 || axis > 2)
            continue;
        motion.curves[axis] = curve_read(document, part);
        motion.defaults[axis] = number_or(child_numbers(part, "Default"), 0, NAN);
    }
    *LIST_ADD(take->motions) = motion;
}

static void read_old_take(struct take *take, const struct document *document, struct element *element)
{
    take->start = number_or(child_numbers(element, "LocalTime"), 0, 0) / document->ticks_per_second;
    take->stop = number_or(child_numbers(element, "LocalTime"), 1, 0) / document->ticks_per_second;
    FOR_EACH_CHILD(channels, element, "Model") {
        struct fbx_object *model = document_find(document, element_text(channels, 0));
        if (model && object_is(model, "Model", NULL))
            FOR_EACH_CHILD(channel, channels, "Channel")
                read_channel(take, document, model, channel);
    }
}

static void mark_object(const struct motion *motion)
{
    struct node *node = motion->object->node;
    motion->object->animated = true;
    double rest[3];
    property_vector(motion->object, motion->property, 1, rest);
    bool changes = motion->layer.blend != LAYER_REPLACES;
    for (int i = 0; i < 3; i++) {
        const struct curve *curve = motion->curves[i];
        changes |= curve ? !curve->is_constant || curve->keys.items[0].value != rest[i]
                         : !isnan(motion->defaults[i]) && motion->defaults[i] != rest[i];
    }
    if (node && changes) {
        node->scale_animated |= strcmp(motion->property, "Lcl Scaling") == 0;
        node->visibility_animated |= strcmp(motion->property, "Visibility") == 0;
    }
}

/* A take runs from its stated start to its last key, within its stated end. One with no keys is dropped. */
static void keep_take(struct fbx_scene *scene, struct take *take)
{
    double first = INFINITY, last = -INFINITY;
    bool goes_on = false;
    for (size_t i = 0; i < 3 * take->motions.count; i++) {
        const struct curve *curve = take->motions.items[i / 3].curves[i % 3];
        if (!curve)
            continue;
        first = fmin(first, curve->keys.items[0].seconds);
        last = fmax(last, curve->keys.items[curve->keys.count - 1].seconds);
        goes_on |= curve_goes_on(curve, 1);
    }
    if (first > last) {
        LIST_FREE(take->motions);
        return;
    }
    if (!(take->stop > take->start) || take->stop < first || (take->start > last && !goes_on)) {
        take->start = first;
        take->stop = last;
    }
    if (!goes_on)
        take->stop = fmin(take->stop, last);
    for (size_t i = 0; i < take->motions.count; i++)
        mark_object(&take->motions.items[i]);
    *LIST_ADD(scene->takes) = *take;
}

void takes_read(struct fbx_scene *scene)
{
    const struct document *document = &scene->document;
    find_driven(document);
    for (size_t i = 0; i < document->objects.count; i++) {
        struct take take = {.name = document->objects.items[i]->name};
        if (!object_is(document->objects.items[i], "AnimationStack", NULL))
            continue;
        read_stack(&take, document, document->objects.items[i]);
        keep_take(scene, &take);
    }
    FOR_EACH_CHILD(element, element_child(&document->tree.root, "Takes"), "Take") {
        struct take take = {.name = element_text(element, 0)};
        read_old_take(&take, document, element);
        keep_take(scene, &take);
    }
}

void take_select(struct take *take, bool on)
{
    for (size_t i = take->motions.count; i--;) {
        struct motion *motion = &take->motions.items[i];
        motion->next = motion->object->motions;
        motion->object->motions = on ? motion : NULL;
    }
}

static double weight_of(const struct take_layer *layer, double seconds)
{
    return fmin(fmax(layer->weight_curve ? curve_at(layer->weight_curve, seconds) / 100 : layer->weight, 0),
                1);
}

static double component_of(const struct motion *motion, int axis, double seconds, double otherwise)
{
    return motion->curves[axis]            ? curve_at(motion->curves[axis], seconds)
           : isnan(motion->defaults[axis]) ? otherwise
                                           : motion->defaults[axis];
}

static double signed_power(double base, double exponent)
{
    return exponent == 0 ? 1 : copysign(pow(fabs(base), exponent), base);
}

static void blend_components(const struct motion *motion, double seconds, bool multiplies, double value[3])
{
    enum layer_blend blend = motion->layer.blend;
    double weight = weight_of(&motion->layer, seconds), kept = blend == LAYER_ADDS ? 1 : 1 - weight;
    for (int i = 0; i < 3; i++) {
        double own = component_of(motion, i, seconds, blend == LAYER_ADDS ? multiplies : value[i]);
        value[i] = blend == LAYER_REPLACES ? own
                   : multiplies            ? signed_power(value[i], kept) * signed_power(own, weight)
                                           : value[i] * kept + own * weight;
    }
}

void motions_apply(const struct fbx_object *object, const char *property, double seconds, double value[3])
{
    for (const struct motion *motion = object->motions; motion; motion = motion->next)
        if (strcmp(motion->property, property) == 0)
            blend_components(motion, seconds,
                             motion->layer.multiplies_scales && strcmp(property, "Lcl Scaling") == 0, value);
}

/* Angles are blended until a layer joins whole rotations; from there on all layers do. */
void motions_rotation(const struct node *node, double seconds, double rotation[4])
{
    double degrees[3];
    property_vector(node->model, "Lcl Rotation", 0, degrees);
    bool joined = false;
    for (const struct motion *motion = node->model->motions; motion; motion = motion->next) {
        const struct take_layer *layer = &motion->layer;
        if (strcmp(motion->property, "Lcl Rotation") != 0)
            continue;
        if (layer->blend == LAYER_REPLACES || (!joined && !layer->joins_rotations)) {
            blend_components(motion, seconds, false, degrees);
            joined = false;
            continue;
        }
        if (!joined)
            rotation_of_euler(degrees, node->pivots.order, rotation);
        joined = true;
        double own[3], goal[4];
        for (int i = 0; i < 3; i++)
            own[i] = component_of(motion, i, seconds, 0);
        rotation_of_euler(own, node->pivots.order, goal);
        if (layer->blend == LAYER_ADDS)
            rotation_multiply(rotation, goal, goal);
        rotation_approach(rotation, goal, weight_of(layer, seconds));
    }
    if (!joined)
        rotation_of_euler(degrees, node->pivots.order, rotation);
}
