/* The sky as a tree of patches. A lobe is summed over fine patches near its centre and coarse ones further
 * out, so prefiltering takes a few hundred terms a texel and, unlike random sampling, has no noise. */
#include "renderer/environment/prefilter.h"

/* A patch is split if it is wider than this share of its distance from the lobe, or of the lobe's width. */
#define PATCH_SPLIT 0.4f

/* Never 0, so that a black patch has its centre in the middle. */
static float pull_of(vec3 light, float area)
{
    return light.x + light.y + light.z + 1e-9f * area;
}

static struct patch gather_leaf(const struct texture *cube, int face, int column, int row)
{
    int side = cube->width, span = side / PATCH_LEAF_SIDE;
    float step = 2 / (float)(side - 1), pull = 0, x_sum = 0, y_sum = 0, texels = 0;
    vec3 light = {0};
    for (int y = row * span; y < (row + 1) * span; y++) {
        const vec4 *line = cube_texel(cube, 0, face, 0, y);
        float row_share = y == 0 || y == side - 1 ? 0.5f : 1; /* the next face has the other half */
        for (int x = column * span; x < (column + 1) * span; x++) {
            float share = x == 0 || x == side - 1 ? row_share / 2 : row_share;
            vec3 part = vec3_scale(vec4_xyz(line[x]), share);
            float part_pull = pull_of(part, share);
            light = vec3_add(light, part);
            texels += share;
            pull += part_pull;
            x_sum += part_pull * (float)x;
            y_sum += part_pull * (float)y;
        }
    }
    vec3 centre = face_direction(face, texel_place(x_sum / pull, side), texel_place(y_sum / pull, side));
    float nearness = 1 / sqrtf(vec3_dot(centre, centre));
    float texel_area = step * step * nearness * nearness * nearness;
    return (struct patch){vec3_scale(centre, nearness), texels * texel_area, vec3_scale(light, texel_area),
                          sqrtf(texels * texel_area)};
}

/* Fills the patch that is `span` leaves wide from this column and row, and those below it. */
static void gather_patch(struct patch *patches, int index, const struct texture *cube, int face, int column,
                         int row, int span)
{
    if (span == 1) {
        patches[index] = gather_leaf(cube, face, column, row);
        return;
    }
    struct patch sum = {0};
    for (int i = 0, half = span / 2; i < 4; i++) {
        gather_patch(patches, 4 * index + 6 + i, cube, face, column + i % 2 * half, row + i / 2 * half, half);
        const struct patch *child = &patches[4 * index + 6 + i];
        sum.direction =
            vec3_add(sum.direction, vec3_scale(child->direction, pull_of(child->light, child->area)));
        sum.light = vec3_add(sum.light, child->light);
        sum.area += child->area;
    }
    patches[index] = (struct patch){vec3_normalize(sum.direction), sum.area, sum.light, sqrtf(sum.area)};
}

void patches_gather(struct patch *patches, const struct texture *cube, int face)
{
    gather_patch(patches, face, cube, face, 0, 0, PATCH_LEAF_SIDE);
}

void patches_to_harmonics(const struct patch *patches, vec3 diffuse[9])
{
    /* Each band's cosine-lobe factor (1, 2/3, 1/4) over its term's mean square on the sphere. */
    static const double factors[9] = {1, 2, 2, 2, 15 / 4.0, 15 / 4.0, 15 / 4.0, 15 / 16.0, 5 / 16.0};
    double sums[9][3] = {0}, area = 0;
    for (int i = PATCH_FIRST_LEAF; i < PATCH_COUNT; i++) {
        double x = patches[i].direction.x, y = patches[i].direction.y, z = patches[i].direction.z;
        double terms[9] = {1, x, y, z, x * y, y * z, z * x, x * x - y * y, 3 * z * z - 1};
        for (int k = 0; k < 9; k++) {
            sums[k][0] += terms[k] * patches[i].light.x;
            sums[k][1] += terms[k] * patches[i].light.y;
            sums[k][2] += terms[k] * patches[i].light.z;
        }
        area += patches[i].area;
    }
    for (int k = 0; k < 9; k++)
        diffuse[k] = vec3_scale((vec3){(float)sums[k][0], (float)sums[k][1], (float)sums[k][2]},
                                (float)(factors[k] / area));
}

int patches_select(const struct patch *patches, vec3 centre, float radius, float lobe,
                   uint16_t chosen[PATCH_LEAVES])
{
    int pending[32] = {0, 1, 2, 3, 4, 5}, pending_count = 6, count = 0; /* three more for each depth */
    while (pending_count) {
        int index = pending[--pending_count];
        const struct patch *patch = &patches[index];
        float cosine = vec3_dot(patch->direction, centre), reach = patch->width / PATCH_SPLIT;
        if (cosine < -(radius + 1.5f * patch->width))
            continue;
        bool near = 2 - 2 * cosine < (reach + radius) * (reach + radius); /* squared chords */
        if (index >= PATCH_FIRST_LEAF || reach < lobe || !near) {
            chosen[count++] = (uint16_t)index;
            continue;
        }
        for (int i = 0; i < 4; i++)
            pending[pending_count++] = 4 * index + 6 + i;
    }
    return count;
}
