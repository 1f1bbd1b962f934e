/* Fills the specular cube. A rough level is the sky weighted by GGX, with the view and the normal along the
 * reflection, as the split-sum approximation has it. */
#include "renderer/environment/block.h"
#include "renderer/texture/sample.h"

/* Far above the sun against a daylight sky, and far below where sums overflow. */
#define BRIGHTEST 1e9f

void SIMD_NAME(resample_block)(const struct cube_block *block, const struct texture *sky)
{
    struct sampler sampler = {.texture = sky};
    vfloat level = positive(vlog2(vf((float)sky->width / (float)block->cube->width)));
    for (int first = 0; first < BLOCK_TEXELS; first += LANES) {
        vfloat3 light = sample_cube(&sampler, block_directions(block, first), level).rgb;
        block_store(block, first,
                    (vfloat3){vclamp(light.x, 0.0f, BRIGHTEST), vclamp(light.y, 0.0f, BRIGHTEST),
                              vclamp(light.z, 0.0f, BRIGHTEST)});
    }
}

static int select_for_block(const struct cube_block *block, const struct patch *patches, float alpha,
                            uint16_t *chosen)
{
    int side = block->cube->width >> block->level;
    float half = (BLOCK_SIDE - 1) / 2.0f;
    vec3 centre = face_direction(block->face, texel_place((float)block->x + half, side),
                                 texel_place((float)block->y + half, side));
    float radius = 1.4143f * (BLOCK_SIDE - 1) / (float)(side - 1) / vec3_length(centre);
    return patches_select(patches, vec3_normalize(centre), radius, min_float(2 * alpha, 0.7f), chosen);
}

void SIMD_NAME(convolve_block)(const struct cube_block *block, const struct patch *patches)
{
    float roughness = (float)block->level / (ENVIRONMENT_LEVELS - 1), alpha = roughness * roughness;
    uint16_t chosen[PATCH_LEAVES];
    int count = select_for_block(block, patches, alpha, chosen);
    /* GGX is 1 / ((N·H)² (α² - 1) + 1)² up to a factor, and here (N·H)² is (1 + N·L) / 2. */
    float slope = (alpha * alpha - 1) / 2, offset = slope + 1;
    for (int first = 0; first < BLOCK_TEXELS; first += LANES) {
        vfloat3 normal = block_directions(block, first), light = gray3(vf(0.0f));
        vfloat area = vf(0.0f);
        for (int i = 0; i < count; i++) {
            const struct patch *patch = &patches[chosen[i]];
            vfloat cosine = dot3(normal, splat3(patch->direction)), root = cosine * slope + offset;
            vfloat weight = positive(cosine) / (root * root);
            light = add3(light, scale3(splat3(patch->light), weight));
            area += weight * patch->area;
        }
        block_store(block, first, scale3(light, 1.0f / area));
    }
}
