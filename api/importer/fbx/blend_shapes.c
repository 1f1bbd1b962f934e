#include "api/importer/fbx/deformers.h"

#include <stdlib.h>

static int compare_targets(const void *one, const void *other)
{
    const struct blend_target *a = one, *b = other;
    return a->percent < b->percent ? -1 : a->percent > b->percent;
}

static void add_channel(struct morph *morph, const struct fbx_object *owner, const char *property,
                        size_t first)
{
    size_t count = morph->targets.count - first;
    if (!count)
        return;
    qsort(morph->targets.items + first, count, sizeof(struct blend_target), compare_targets);
    *LIST_ADD(morph->channels) = (struct blend_channel){owner, property, first, count, 0};
}

/* Before version 7 a mesh holds its shapes, and its model has a property of each one's name. */
static void find_channels(struct morph *morph, const struct fbx_object *geometry, bool from_blender)
{
    FOR_EACH_CHILD(shape, geometry->element, "Shape") {
        *LIST_ADD(morph->targets) = (struct blend_target){.shape = shape, .percent = 100};
        add_channel(morph, geometry, element_text(shape, 0), morph->targets.count - 1);
    }
    FOR_EACH_SOURCE(deformer, geometry, "Deformer", "BlendShape")
        FOR_EACH_SOURCE(channel, deformer, "Deformer", "BlendShapeChannel") {
            struct numbers percents = child_numbers(channel->element, "FullWeights");
            size_t first = morph->targets.count;
            FOR_EACH_SOURCE(shape, channel, "Geometry", "Shape")
                LIST_ADD(morph->targets)->shape = shape->element;
            size_t count = morph->targets.count - first;
            for (size_t i = 0; i < count; i++) {
                struct blend_target *target = &morph->targets.items[first + i];
                target->percent = 100.0 * (double)(i + 1) / (double)count;
                if (from_blender) /* which keeps the shape's vertex group there */
                    target->strengths = percents;
                else if (percents.count == count)
                    target->percent = number_or(percents, i, 100);
            }
            add_channel(morph, channel, "DeformPercent", first);
        }
}

/* The percentage lies between two stops, or beyond the last pair. The unchanged mesh is a stop too, at 0. */
void morph_weigh(const struct morph *morph, const struct blend_channel *channel, double percent,
                 double *weights)
{
    const struct blend_target *targets = morph->targets.items + channel->first;
    size_t zero = 0, upper = 1;
    for (size_t i = 0; i < channel->count; i++) {
        weights[channel->first + i] = 0;
        zero += targets[i].percent < 0;
    }
    double stops[2];
    for (;; upper++) {
        for (size_t i = 0, stop = upper - 1; i < 2; i++, stop++)
            stops[i] = stop == zero ? 0 : targets[stop - (stop > zero)].percent;
        if (stops[1] > percent || upper == channel->count)
            break;
    }
    double share = stops[1] > stops[0] ? (percent - stops[0]) / (stops[1] - stops[0]) : 1;
    for (size_t i = 0, stop = upper - 1; i < 2; i++, stop++)
        if (stop != zero)
            weights[channel->first + stop - (stop > zero)] = i ? share : 1 - share;
}

static vec3 vector_at(struct numbers numbers, size_t index)
{
    return (vec3){(float)number_or(numbers, 3 * index, 0), (float)number_or(numbers, 3 * index + 1, 0),
                  (float)number_or(numbers, 3 * index + 2, 0)};
}

static void read_target(struct morph *morph, size_t number, bool animated, size_t point_count)
{
    const struct blend_target *target = &morph->targets.items[number];
    struct numbers points = child_numbers(target->shape, "Indexes");
    struct numbers moves[2] = {child_numbers(target->shape, "Vertices"),
                               child_numbers(target->shape, "Normals")};
    if (target->rest_weight != 0 && !morph->at_rest)
        morph->at_rest = allocate(point_count, sizeof *morph->at_rest);
    if (animated && !morph->newest)
        morph->newest = allocate(point_count, sizeof *morph->newest);
    for (size_t i = 0; i < points.count; i++) {
        size_t point = index_below(points.items[i], point_count);
        if (point == point_count)
            continue;
        float strength = (float)number_or(target->strengths, i, 100) / 100;
        vec3 move[2] = {vec3_scale(vector_at(moves[0], i), strength),
                        vec3_scale(vector_at(moves[1], i), strength)};
        for (int k = 0; target->rest_weight != 0 && k < 2; k++)
            morph->at_rest[point][k] =
                vec3_add(morph->at_rest[point][k], vec3_scale(move[k], target->rest_weight));
        if (!animated || vec3_length(move[0]) + vec3_length(move[1]) == 0)
            continue;
        struct point_offset *added = LIST_ADD(morph->offsets);
        *added = (struct point_offset){morph->newest[point], {.target = (uint32_t)number}};
        memcpy(added->offset.position, &move[0], sizeof move[0]);
        memcpy(added->offset.normal, &move[1], sizeof move[1]);
        morph->newest[point] = (uint32_t)morph->offsets.count;
    }
    element_release(target->shape);
}

struct morph *morph_read(struct fbx_scene *scene, struct fbx_object *geometry, size_t point_count)
{
    struct morph *morph = allocate(1, sizeof *morph);
    morph->node = geometry->instances.items[0]->own;
    find_channels(morph, geometry, scene->document.exporter >= EXPORTER_OLD_BLENDER);
    double *weights = allocate(morph->targets.count, sizeof *weights);
    for (size_t c = 0; c < morph->channels.count; c++) {
        struct blend_channel *channel = &morph->channels.items[c];
        const struct object_property *own = own_property(channel->owner, channel->property);
        struct numbers percent = own || channel->owner == geometry
                                     ? property_numbers(channel->owner, channel->property)
                                     : child_numbers(channel->owner->element, channel->property);
        channel->rest_percent = number_or(percent, 0, 0);
        morph_weigh(morph, channel, channel->rest_percent, weights);
        for (size_t i = channel->first; i < channel->first + channel->count; i++) {
            morph->targets.items[i].rest_weight = (float)weights[i];
            if (weights[i] != 0 || channel->owner->animated)
                read_target(morph, i, channel->owner->animated, point_count);
        }
    }
    free(weights);
    if (morph->offsets.count)
        *LIST_ADD(scene->morphs) = morph;
    return morph;
}

void morph_send(const struct morph *morph, const struct mesh_arrays *mesh)
{
    LIST(struct offset_record) offsets = {0};
    for (uint32_t vertex = 0; morph->newest && vertex < mesh->vertex_count; vertex++)
        for (uint32_t at = morph->newest[mesh->sources[vertex]]; at;
             at = morph->offsets.items[at - 1].older) {
            struct offset_record *offset = LIST_ADD(offsets);
            *offset = morph->offsets.items[at - 1].offset;
            offset->vertex = vertex;
        }
    if (offsets.count) {
        size_t size = offsets.count * sizeof *offsets.items;
        send_record(RECORD_MORPH, &(uint32_t){(uint32_t)morph->node}, sizeof(uint32_t), size);
        send_bytes(offsets.items, size);
    }
    LIST_FREE(offsets);
}

void morph_release(struct morph *morph)
{
    free(morph->at_rest);
    free(morph->newest);
    LIST_FREE(morph->offsets);
}
