/* Each search ends at the first thing that shows, so for a sound model it costs next to nothing. */
#include "api/model/unseen.h"

/* A triangle this much longer than it is wide covers no sample of any picture. */
#define THINNEST 1e-6f

static bool has_extent(const struct mesh *mesh, const mat4 *transform)
{
    size_t corners = mesh_corner_count(mesh->topology);
    for (size_t i = 0; i < corners * mesh->primitive_count; i += corners) {
        vec3 sides[2] = {0};
        for (size_t k = 1; k < corners; k++) {
            vec3 side = vec3_sub(mesh->vertices[mesh->indices[i + k]].position,
                                 mesh->vertices[mesh->indices[i]].position);
            side = transform ? mat4_direction(transform, side) : side;
            float longest = max_float(fabsf(side.x), max_float(fabsf(side.y), fabsf(side.z)));
            sides[k - 1] = longest > 0 ? (vec3){side.x / longest, side.y / longest, side.z / longest} : side;
        }
        if (corners == 1 || vec3_length(corners == 2 ? sides[0] : vec3_cross(sides[0], sides[1])) > THINNEST)
            return true;
    }
    return false;
}

static bool is_clear(const struct model_material *material)
{
    if (!material->values || material->mode == MODE_OPAQUE)
        return false;
    float alpha = material->values[P_COLOR].vector.w;
    return material->mode == MODE_CUTOUT ? alpha < material->values[P_CUTOFF].number : alpha == 0;
}

const char *model_unseen_cause(const struct model *model)
{
    const struct model_part *end = model->parts + model->part_count;
    const char *cause = NULL;
    for (const struct model_part *part = model->parts; part < end; part++) {
        if (is_clear(&model->materials[part->material]))
            cause = "its materials are fully transparent";
        else if (has_extent(part->mesh, &part->to_model))
            return NULL;
        else if (has_extent(part->mesh, NULL))
            cause = "a scale of 0 leaves it no area";
        else if (!cause)
            cause = part->mesh->topology == TOPOLOGY_LINES ? "its lines have no length"
                                                           : "its faces have no area";
    }
    return cause;
}
