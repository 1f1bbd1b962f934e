/* The built-in studio: a neutral room with a darker floor, and soft boxes. The key is high on the left of a
 * camera at the front right, so the three faces of a box that such a camera sees get three tones. */
#include "renderer/environment/block.h"

#define FLOOR_LIGHT 0.21f
#define WALL_LIGHT 0.28f
#define CEILING_LIGHT 0.4f

static const struct soft_box {
    vec3 toward;
    float half_width, half_height; /* at distance 1 */
    float light;
} soft_boxes[] = {
    {{-0.36f, 0.62f, 0.70f}, 0.46f, 0.36f, 4.6f},  /* key */
    {{0.98f, 0.16f, -0.10f}, 0.26f, 0.52f, 0.8f},  /* fill */
    {{-0.80f, 0.32f, -0.50f}, 0.16f, 0.60f, 2.6f}, /* rim */
    {{0.10f, 0.90f, -0.42f}, 0.60f, 0.22f, 2.2f},  /* overhead */
    {{0.10f, -0.28f, 0.95f}, 0.80f, 0.22f, 0.45f}, /* a card that keeps upright metal from going dull */
};

/* 1 within about 0.7 of the middle, and 0 from 1.15 on. */
KERNEL vfloat soft_edge(vfloat place)
{
    vfloat t = saturate((1.15f - vabs(place)) * (1 / 0.45f));
    return t * t * (3.0f - 2.0f * t);
}

KERNEL vfloat box_light(const struct soft_box *box, vfloat3 direction)
{
    vec3 toward = box->toward;
    vfloat depth = dot3(direction, splat3(toward));
    vmask near = greater(depth, 0.6f); /* every box is within this */
    if (!any(near))
        return vf(0.0f);
    float level = 1 / sqrtf(toward.x * toward.x + toward.z * toward.z);
    vec3 right = {toward.z * level, 0, -toward.x * level}, up = vec3_cross(toward, right);
    vfloat across = soft_edge(dot3(direction, splat3(right)) / (depth * box->half_width));
    vfloat along = soft_edge(dot3(direction, splat3(up)) / (depth * box->half_height));
    return pick(near, across * along * box->light, 0.0f);
}

void SIMD_NAME(studio_block)(const struct cube_block *block)
{
    for (int first = 0; first < BLOCK_TEXELS; first += LANES) {
        vfloat3 direction = block_directions(block, first);
        vfloat light = lerp(FLOOR_LIGHT, WALL_LIGHT, smoothstep(vf(-0.3f), vf(0.05f), direction.y)) +
                       (CEILING_LIGHT - WALL_LIGHT) * positive(direction.y);
        for (size_t i = 0; i < COUNT_OF(soft_boxes); i++)
            light += box_light(&soft_boxes[i], direction);
        block_store(block, first, gray3(light));
    }
}
