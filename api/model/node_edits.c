#include "api/model/node_edits.h"

#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *edit)
{
    return strcmp(name, ((const struct node_edit *)edit)->name);
}

const struct node_edit *node_edit_find(const struct model_options *options, const char *name)
{
    return name && options->edit_count ? bsearch(name, options->edits, (size_t)options->edit_count,
                                                 sizeof *options->edits, compare_name)
                                       : NULL;
}

static bool same_axes(const struct affine *a, const struct affine *b)
{
    bool same = true;
    for (int i = 0; i < 9; i++)
        same &= a->m[i / 3][i % 3] == b->m[i / 3][i % 3];
    return same;
}

/* Into unit axes and their scales. A bare matrix does not say which axis it mirrors, so that is x. */
static struct affine take_apart(const struct affine *whole, const struct placement *stated, double scale[3])
{
    struct affine axes = stated ? affine_of_placement(stated) : affine_identity();
    if (stated && same_axes(&axes, whole)) {
        struct placement turn = {.scale = {1, 1, 1}};
        memcpy(turn.rotation, stated->rotation, sizeof turn.rotation);
        memcpy(scale, stated->scale, sizeof stated->scale);
        return affine_of_placement(&turn);
    }
    mat4 matrix = affine_to_mat4(whole);
    for (int column = 0; column < 3; column++) {
        scale[column] = hypot(hypot(whole->m[0][column], whole->m[1][column]), whole->m[2][column]);
        scale[column] *= column == 0 && mat4_mirrors(&matrix) ? -1 : 1;
        for (int row = 0; row < 3; row++)
            axes.m[row][column] = scale[column] ? whole->m[row][column] / scale[column] : row == column;
    }
    return axes;
}

struct affine node_edit_apply(const struct node_edit *edit, const struct affine *to_parent,
                              const struct placement *stated)
{
    double scale[3];
    const float new_scale[3] = {edit->scale.x, edit->scale.y, edit->scale.z};
    const float position[3] = {edit->position.x, edit->position.y, edit->position.z};
    struct affine result = take_apart(to_parent, stated, scale);
    vec4 q = edit->rotation;
    if (edit->has_rotation)
        result =
            affine_of_placement(&(struct placement){.rotation = {q.x, q.y, q.z, q.w}, .scale = {1, 1, 1}});
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            result.m[row][column] *= edit->has_scale ? new_scale[column] : scale[column];
        result.m[row][3] = edit->has_position ? position[row] : to_parent->m[row][3];
    }
    return result;
}
