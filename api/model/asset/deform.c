/* Turns a rest mesh into a real mesh for one pose: morph targets first, then the skin. */
#include "api/model/asset/dual_quaternion.h"
#include "api/model/asset/rig.h"

#include <string.h>

struct mesh_source rest_mesh_as_source(const struct rest_mesh *rest)
{
    const float *const *of = rest->base.of;
    return (struct mesh_source){
        .topology = rest->topology,
        .vertex_count = rest->vertex_count,
        .index_count = rest->index_count,
        .indices = rest->indices,
        .positions = of[ATTRIBUTE_POSITION],
        .normals = of[ATTRIBUTE_NORMAL],
        .tangents = of[ATTRIBUTE_TANGENT],
        .uvs = of[ATTRIBUTE_UV],
        .uvs2 = of[ATTRIBUTE_UV2],
        .colors = of[ATTRIBUTE_COLOR],
        .diagonals = rest->diagonals,
        .crease_degrees = rest->crease_degrees,
        .want_tangents = rest->want_tangents,
        .srgb_colors = rest->srgb_colors,
    };
}

static void add_offsets(const struct rest_mesh *rest, struct weights weights, enum attribute attribute,
                        float *sum)
{
    for (size_t i = 0; i < rest->offset_count; i++) {
        const struct vertex_offset *offset = &rest->offsets[i];
        for (size_t axis = 0; offset->target < (uint32_t)weights.count && axis < 3; axis++)
            sum[3 * (size_t)offset->vertex + axis] +=
                weights.values[offset->target] * offset->of[attribute][axis];
    }
}

/* Replaces the rest mesh's attributes with morphed copies, which it also leaves in `copies`. */
static bool morph(struct scratch *scratch, struct rest_mesh *rest, struct weights weights,
                  float *copies[ATTRIBUTE_COUNT])
{
    for (int attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        if (!rest->base.of[attribute])
            continue;
        size_t count = (size_t)rest->vertex_count * (size_t)attribute_width(attribute);
        float *sum = SCRATCH_NEW(scratch, float, count);
        if (!sum)
            return false;
        memcpy(sum, rest->base.of[attribute], count * sizeof *sum);
        rest->base.of[attribute] = copies[attribute] = sum;
        if (attribute <= ATTRIBUTE_NORMAL)
            add_offsets(rest, weights, attribute, sum);
        for (int target = 0; target < min_int(weights.count, rest->target_count); target++) {
            const float *offsets = rest->targets[target].of[attribute];
            float weight = weights.values[target];
            if (!offsets || weight == 0)
                continue;
            for (size_t i = 0; i < count; i++)
                sum[i] += weight * offsets[i];
            if (!load_continues(scratch->load))
                return false;
        }
        for (size_t i = 0; attribute == ATTRIBUTE_COLOR && rest->target_count && i < count; i++)
            sum[i] = clamp_float(sum[i], 0, 1);
    }
    return true;
}

/* The joints' matrices, less the first one's translation, which goes to `origin` to keep floats precise. */
static mat4 *joint_matrices(struct scratch *scratch, const struct skin *skin, int count,
                            const struct affine *to_model, double origin[3])
{
    mat4 *matrices = SCRATCH_NEW(scratch, mat4, (size_t)count);
    for (int i = 0; matrices && i < count; i++) {
        struct affine matrix =
            affine_multiply(&to_model[skin->joints[i].node], &skin->joints[i].inverse_bind);
        for (int axis = 0; axis < 3; axis++) {
            if (i == 0)
                origin[axis] = matrix.m[axis][3];
            matrix.m[axis][3] -= origin[axis];
        }
        matrices[i] = affine_to_mat4(&matrix);
    }
    return matrices;
}

/* Weights are scaled to sum to 1. A vertex with none follows the first joint. */
static mat4 blend_joints(const struct rest_mesh *rest, const mat4 *matrices, size_t vertex)
{
    mat4 sum = {0};
    for (int set = 0; set < rest->influence_count; set++)
        for (size_t i = 4 * vertex; i < 4 * vertex + 4; i++) {
            float weight = rest->influences[set].weights[i];
            if (!(weight > 0))
                continue;
            const mat4 *joint = &matrices[(int)rest->influences[set].joints[i]];
            for (int row = 0; row < 4; row++)
                for (int column = 0; column < 4; column++)
                    sum.m[row][column] += weight * joint->m[row][column];
        }
    float total = sum.m[3][3];
    if (!(total > 0))
        return matrices[0];
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++)
            sum.m[row][column] /= total;
    return sum;
}

static void mix_dual_blend(const struct rest_mesh *rest, const struct dual_joint *joints, size_t vertex,
                           mat4 *matrix)
{
    struct dual_joint sum = {0};
    float total = 0, share = rest->dual_shares[vertex];
    for (int set = 0; set < rest->influence_count; set++)
        for (size_t i = 4 * vertex; i < 4 * vertex + 4 && share > 0; i++) {
            float weight = rest->influences[set].weights[i];
            if (weight > 0)
                dual_joint_add(&sum, &joints[(int)rest->influences[set].joints[i]], weight);
            total += weight;
        }
    if (!(total > 1e-9f))
        return;
    mat4 blend = dual_joint_matrix(&sum, total);
    for (int i = 0; i < 16; i++)
        matrix->m[i / 4][i % 4] += share * (blend.m[i / 4][i % 4] - matrix->m[i / 4][i % 4]);
}

static vec3 get_vector(const float *numbers)
{
    return (vec3){numbers[0], numbers[1], numbers[2]};
}

static void put_vector(float *numbers, vec3 vector)
{
    memcpy(numbers, &vector, sizeof vector);
}

/* Returns whether the vertex was mirrored. */
static bool skin_vertex(const mat4 *matrix, float *const copies[ATTRIBUTE_COUNT], size_t vertex)
{
    bool mirrors = mat4_mirrors(matrix);
    float *position = copies[ATTRIBUTE_POSITION] + 3 * vertex;
    put_vector(position, mat4_point(matrix, get_vector(position)));
    if (copies[ATTRIBUTE_NORMAL]) {
        mat4 for_normals = mat4_for_normals(matrix);
        float *normal = copies[ATTRIBUTE_NORMAL] + 3 * vertex;
        put_vector(normal, vec3_normalize(mat4_direction(&for_normals, get_vector(normal))));
    }
    if (copies[ATTRIBUTE_TANGENT]) {
        float *tangent = copies[ATTRIBUTE_TANGENT] + 4 * vertex;
        put_vector(tangent, vec3_normalize(mat4_direction(matrix, get_vector(tangent))));
        tangent[3] = mirrors ? -tangent[3] : tangent[3];
    }
    return mirrors;
}

/* With a triangle's first and last corners exchanged, so are its first two edges. */
static bool reverse_diagonals(struct scratch *scratch, struct rest_mesh *rest)
{
    uint8_t *reversed = SCRATCH_NEW(scratch, uint8_t, rest->index_count / 3);
    for (uint32_t i = 0; reversed && i < rest->index_count / 3; i++) {
        unsigned bits = rest->diagonals[i];
        reversed[i] = (uint8_t)((bits & 4) | (bits & 1) << 1 | (bits & 2) >> 1);
    }
    rest->diagonals = reversed;
    return reversed != NULL;
}

static bool reverse_winding(struct scratch *scratch, struct rest_mesh *rest)
{
    uint32_t count = (rest->indices ? rest->index_count : rest->vertex_count) / 3 * 3;
    uint32_t *reversed = SCRATCH_NEW(scratch, uint32_t, count);
    if (!reversed)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t opposite = i - i % 3 + (2 - i % 3);
        reversed[i] = rest->indices ? rest->indices[opposite] : opposite;
    }
    rest->indices = reversed;
    rest->index_count = count;
    return !rest->diagonals || reverse_diagonals(scratch, rest);
}

static bool apply_skin(struct scratch *scratch, struct rest_mesh *rest, const mat4 *matrices,
                       float *const copies[ATTRIBUTE_COUNT])
{
    struct dual_joint *duals = NULL;
    if (rest->dual_shares && !(duals = SCRATCH_NEW(scratch, struct dual_joint, (size_t)rest->joint_count)))
        return false;
    for (int i = 0; duals && i < rest->joint_count; i++)
        duals[i] = dual_joint_of(&matrices[i]);
    size_t mirrored = 0;
    for (size_t vertex = 0; vertex < rest->vertex_count; vertex++) {
        mat4 matrix = blend_joints(rest, matrices, vertex);
        if (duals)
            mix_dual_blend(rest, duals, vertex, &matrix);
        mirrored += skin_vertex(&matrix, copies, vertex);
        if (vertex % 16384 == 0 && !load_continues(scratch->load))
            return false;
    }
    /* The renderer sees no mirror in the part's transform, so the triangles themselves must turn. */
    bool inside_out = rest->topology == TOPOLOGY_TRIANGLES && 2 * mirrored > rest->vertex_count;
    return !inside_out || reverse_winding(scratch, rest);
}

bool rig_deform(struct load *load, const struct deformation *deformation, const struct rig_node *nodes,
                const struct affine *to_model, bool linear, struct asset_mesh *made)
{
    struct scratch scratch = {.load = load};
    struct rest_mesh rest = *deformation->rest;
    float *copies[ATTRIBUTE_COUNT] = {0};
    double origin[3] = {0};
    bool posed = morph(&scratch, &rest, nodes[deformation->node].weights, copies);
    if (posed && deformation->skin) {
        const mat4 *matrices =
            joint_matrices(&scratch, deformation->skin, rest.joint_count, to_model, origin);
        posed = matrices && apply_skin(&scratch, &rest, matrices, copies);
    }
    struct mesh_source source = rest_mesh_as_source(&rest);
    posed = posed && asset_make_mesh(load, &source, origin, linear, made);
    scratch_release(&scratch);
    return posed;
}
