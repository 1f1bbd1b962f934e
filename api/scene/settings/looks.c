#include "api/scene/settings/looks.h"

#define RADIUS_SHARE 0.15f /* of the subject's diagonal */

static const struct key occlusion_keys[] = {
    {KEY(occlusion, strength, NUMBER), RANGE(0, 10), DEFAULT(2),
     .summary = "The power to which the share of light that gets through is raised. 0 is off."},
    {KEY(occlusion, radius, NUMBER), RANGE(1e-15, MAX_COORDINATE),
     .summary = "How near a surface must be to shade another, in scene units. Left out, it is 0.15 of the "
                "scene's diagonal."},
};

static const struct key wireframe_keys[] = {
    {KEY(wireframe, width, NUMBER), RANGE(0, 100), DEFAULT(1), .summary = "In pixels."},
    {KEY(wireframe, color, COLOR), DEFAULT(0, 0, 0, 1), .summary = "Unlit. Its alpha lets the surface show."},
};

const struct key_table occlusion_table = {"occlusion", "Shade in creases, and where things meet.",
                                          KEYS(occlusion_keys)};
const struct key_table wireframe_table = {"wireframe", "Lines along the edges of an object's polygons.",
                                          KEYS(wireframe_keys)};

/* A number stands for the table's first key, and false for a 0 there. */
static bool read_short_form(const struct key_table *table, const struct node *node, void *target)
{
    const struct key *first = table->keys;
    float *amount = (float *)((char *)target + first->offset);
    if (json_is_object(node->json))
        return keys_read(table, node, target);
    if (!json_is_boolean(node->json) && !json_is_number(node->json))
        return node_fail(node, "must be true, false, a %s, or an object with \"%s\" and \"%s\"", first->name,
                         first->name, first[1].name);
    if (!keys_read(table, &(struct node){.context = node->context}, target))
        return false;
    if (json_is_false(node->json))
        *amount = 0;
    return json_is_boolean(node->json) || node_number(node, first->low, first->high, amount);
}

bool occlusion_read(const struct node *node, const struct key *key, void *field)
{
    (void)key;
    return read_short_form(&occlusion_table, node, field);
}

void occlusion_complete(struct scene_reading *reading)
{
    struct occlusion *occlusion = &reading->scene.occlusion;
    struct box bounds = reading->subject_bounds;
    if (reading->rig.shows_form && !node_has(&reading->sections.settings, "occlusion"))
        occlusion->strength = occlusion_keys[0].initial[0];
    float diagonal = box_is_empty(bounds) ? 1 : vec3_length(vec3_sub(bounds.high, bounds.low));
    if (occlusion->radius == 0)
        occlusion->radius = max_float(RADIUS_SHARE * diagonal, 1e-15f);
}

bool wireframe_read(struct load *load, const struct node *node, const struct wireframe **wireframe)
{
    if (!node->json)
        return true;
    struct wireframe *own = LOAD_NEW(load, struct wireframe, 1);
    if (!own || !read_short_form(&wireframe_table, node, own))
        return false;
    *wireframe = own->width > 0 ? own : NULL;
    return true;
}
