#include "renderer/plan/fusion.h"

#include <string.h>

static bool same_shading(const struct pass *a, const struct pass *b)
{
    return a->program == b->program && a->values == b->values && a->cutout == b->cutout &&
           a->force_opaque == b->force_opaque && a->no_shadows == b->no_shadows &&
           a->no_attenuation == b->no_attenuation;
}

/* Depth aside, whether both passes reach the same samples and channels. */
static bool same_reach(const struct render_state *a, const struct render_state *b)
{
    bool same_stencil =
        !stencil_writes(&a->stencil) && memcmp(&a->stencil, &b->stencil, sizeof a->stencil) == 0;
    return a->cull == b->cull && a->offset_factor == b->offset_factor && a->offset_units == b->offset_units &&
           (a->color_mask & MASK_RGB) == (b->color_mask & MASK_RGB) &&
           (same_stencil || (!stencil_in_use(&a->stencil) && !stencil_in_use(&b->stencil)));
}

/* Whether the second pass reaches just the samples that the first leaves in front. */
static bool nearest_wins(const struct render_state *first, const struct render_state *then)
{
    return first->depth_write && (first->depth_test | COMPARE_EQUAL) == COMPARE_LESS_EQUAL &&
           first->depth_test != COMPARE_EQUAL && (then->depth_test | COMPARE_LESS) == COMPARE_LESS_EQUAL &&
           then->depth_test != COMPARE_LESS;
}

static bool alpha_is_one(const struct instance *instance, const struct pass *pass)
{
    const struct sampler *albedo = &pass->values[P_MAIN_TEX].sampler;
    return pass->force_opaque ||
           (pass->values[P_COLOR].vector.w >= 1 && !instance->mesh->colors && !instance->deformations &&
            (albedo->texture ? albedo->texture->opaque : albedo->constant.w >= 1));
}

bool may_fuse(const struct scene *scene)
{
    return scene->fuse_passes && !scene->has_draw_limit;
}

enum fusion fusion_of(struct camera_plan *plan, const struct instance *instance, const struct pass *base,
                      const struct pass *add)
{
    const struct render_state *first = &base->state, *then = &add->state;
    struct stages stages;
    if (!may_fuse(plan->scene) || base->source || !same_shading(base, add) || !same_reach(first, then) ||
        !pass_stages(plan->planner, base, 0, &stages) || !stages.sums_lights)
        return FUSION_NONE;
    bool leaves_alpha = !(then->color_mask & MASK_A) || blend_is(then->alpha, BLEND_ZERO, BLEND_ONE);

    if (nearest_wins(first, then) && blend_is(first->color, BLEND_ONE, BLEND_ZERO) &&
        blend_is(then->color, BLEND_ONE, BLEND_ONE)) {
        /* An alpha of 1 stays 1 when more is added. */
        bool adds_alpha = blend_is(first->alpha, BLEND_ONE, BLEND_ZERO) &&
                          blend_is(then->alpha, BLEND_ONE, BLEND_ONE) && first->color_mask & MASK_A;
        return (leaves_alpha || adds_alpha) && alpha_is_one(instance, base) ? FUSION_OPAQUE : FUSION_NONE;
    }

    /* Neither factor of the base pass may depend on the colour that lights change. */
    enum blend_factor source = first->color.source, kept = first->color.destination;
    bool linear = (source == BLEND_ONE || source == BLEND_SRC_ALPHA) &&
                  (kept == BLEND_ONE || kept == BLEND_ONE_MINUS_SRC_ALPHA) && first->color.op == BLEND_ADD &&
                  blend_is(then->color, source, BLEND_ONE);
    return linear && leaves_alpha && !first->depth_write && !then->depth_write &&
                   first->depth_test == then->depth_test
               ? FUSION_BLENDED
               : FUSION_NONE;
}

bool shares_visit(const struct draw *base, const struct draw *add)
{
    return may_fuse(base->uniforms.scene) && base->role == ROLE_COLOR && add->role == ROLE_COLOR &&
           base->route == ROUTE_DEFERRED && add->route != ROUTE_LATE_TESTS && !base->stages.coverage &&
           base->geometry == add->geometry && base->stages.alpha_is_data == add->stages.alpha_is_data &&
           same_reach(&base->state, &add->state) && nearest_wins(&base->state, &add->state);
}
