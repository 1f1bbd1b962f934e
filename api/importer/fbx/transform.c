/* The FBX SDK's documentation gives a model's transform as T Roff Rp Rpre R Rpost⁻¹ Rp⁻¹ Soff Sp S Sp⁻¹,
 * which always comes to one translation, one rotation and one scale. */
#include "api/importer/fbx/transform.h"

enum { ROTATION_ORDERS = 6 };

void rotation_multiply(const double a[4], const double b[4], double result[4])
{
    double product[4] = {[3] = a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]};
    for (int i = 0; i < 3; i++)
        product[i] =
            a[3] * b[i] + b[3] * a[i] + a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    memcpy(result, product, sizeof product);
}

void rotation_of_euler(const double degrees[3], int order, double rotation[4])
{
    static const char *const orders[ROTATION_ORDERS] = {"XYZ", "XZY", "YZX", "YXZ", "ZXY", "ZYX"};
    memcpy(rotation, (double[4]){0, 0, 0, 1}, 4 * sizeof(double));
    for (const char *axis = orders[order]; *axis; axis++) {
        double half = degrees[*axis - 'X'] * (M_PI / 360), turn[4] = {[3] = cos(half)};
        turn[*axis - 'X'] = sin(half);
        rotation_multiply(turn, rotation, rotation);
    }
}

void rotation_approach(double rotation[4], const double goal[4], double share)
{
    double step[4];
    rotation_multiply((double[4]){-rotation[0], -rotation[1], -rotation[2], rotation[3]}, goal, step);
    double sine = sqrt(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]);
    double half = share * copysign(atan2(sine, fabs(step[3])), step[3]);
    for (int i = 0; i < 3; i++)
        step[i] = sine > 0 ? step[i] / sine * sin(half) : 0;
    step[3] = cos(half);
    rotation_multiply(rotation, step, rotation);
}

struct pivots pivots_of(const struct fbx_object *model)
{
    struct pivots pivots = {.before = {0, 0, 0, 1}, .after = {0, 0, 0, 1}};
    property_vector(model, "RotationOffset", 0, pivots.rotation_offset);
    property_vector(model, "RotationPivot", 0, pivots.rotation_pivot);
    property_vector(model, "ScalingOffset", 0, pivots.scaling_offset);
    property_vector(model, "ScalingPivot", 0, pivots.scaling_pivot);
    double type = property_number(model, "InheritType", INHERIT_PRODUCT);
    pivots.inheritance = type == 0 ? INHERIT_OWN_AXES : type == 2 ? INHERIT_NO_SCALE : INHERIT_PRODUCT;
    if (property_number(model, "RotationActive", 1) == 0 ||
        property_number(model, "RotationSpaceForLimitOnly", 0) != 0)
        return pivots;
    pivots.order =
        (int)index_below(property_number(model, "RotationOrder", 0), ROTATION_ORDERS) % ROTATION_ORDERS;
    double degrees[3];
    property_vector(model, "PreRotation", 0, degrees);
    rotation_of_euler(degrees, 0, pivots.before);
    property_vector(model, "PostRotation", 0, degrees);
    rotation_of_euler(degrees, 0, pivots.after);
    for (int i = 0; i < 3; i++)
        pivots.after[i] = -pivots.after[i];
    return pivots;
}

struct scales scales_of(const struct pivots *pivots, const struct scales *parent, const double scaling[3])
{
    struct scales scales;
    for (int i = 0; i < 3; i++) {
        scales.carried[i] = pivots->inheritance == INHERIT_OWN_AXES   ? parent->whole[i]
                            : pivots->inheritance == INHERIT_NO_SCALE ? parent->carried[i]
                                                                      : 1;
        scales.whole[i] = scales.carried[i] * scaling[i];
    }
    return scales;
}

struct local_transform local_transform_of(const struct pivots *pivots, const struct scales *parent,
                                          const double translation[3], const double rotation[4],
                                          const double scaling[3])
{
    struct local_transform local = {.own.scale = {1, 1, 1}};
    rotation_multiply(pivots->before, rotation, local.own.rotation);
    rotation_multiply(local.own.rotation, pivots->after, local.own.rotation);
    struct affine turn = affine_of_placement(&local.own);
    double arm[3];
    for (int i = 0; i < 3; i++)
        arm[i] = pivots->scaling_offset[i] + pivots->scaling_pivot[i] * (1 - scaling[i]) -
                 pivots->rotation_pivot[i];
    struct scales scales = scales_of(pivots, parent, scaling);
    for (int i = 0; i < 3; i++) {
        local.own.translation[i] = translation[i] + pivots->rotation_offset[i] + pivots->rotation_pivot[i] +
                                   affine_coordinate(&turn, i, arm);
        local.own.scale[i] = scales.whole[i];
        bool undone = pivots->inheritance != INHERIT_PRODUCT && fabs(parent->whole[i]) > 1e-30;
        local.undo[i] = undone ? 1 / parent->whole[i] : 1;
    }
    return local;
}

void local_transform_split(const struct local_transform *transform, bool split, struct placement *outer,
                           struct placement *inner)
{
    *outer = (struct placement){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    *inner = transform->own;
    for (int i = 0; i < 3; i++) {
        (split ? outer : inner)->scale[i] *= transform->undo[i];
        if (split) {
            outer->translation[i] = inner->translation[i];
            inner->translation[i] = 0;
        }
    }
}

struct placement geometric_placement(const struct fbx_object *model)
{
    struct placement placement;
    double degrees[3];
    property_vector(model, "GeometricTranslation", 0, placement.translation);
    property_vector(model, "GeometricRotation", 0, degrees);
    property_vector(model, "GeometricScaling", 1, placement.scale);
    rotation_of_euler(degrees, 0, placement.rotation);
    return placement;
}

struct link_record link_of(const struct affine *transform, int node)
{
    struct link_record link = {.node = node};
    memcpy(link.matrix, transform->m, sizeof link.matrix);
    return link;
}
