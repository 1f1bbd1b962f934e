#include "renderer/shade/blend.h"

/* For alpha, the colours are the alphas. */
KERNEL vfloat factor_of(enum blend_factor factor, vfloat source, vfloat source_alpha, vfloat stored,
                        vfloat stored_alpha)
{
    switch (factor) {
    case BLEND_ZERO:
        return vf(0.0f);
    case BLEND_DST_COLOR:
        return stored;
    case BLEND_SRC_COLOR:
        return source;
    case BLEND_ONE_MINUS_DST_COLOR:
        return 1.0f - stored;
    case BLEND_SRC_ALPHA:
        return source_alpha;
    case BLEND_ONE_MINUS_SRC_COLOR:
        return 1.0f - source;
    case BLEND_DST_ALPHA:
        return stored_alpha;
    case BLEND_ONE_MINUS_DST_ALPHA:
        return 1.0f - stored_alpha;
    case BLEND_SRC_ALPHA_SATURATE:
        return vmin(source_alpha, 1.0f - stored_alpha);
    case BLEND_ONE_MINUS_SRC_ALPHA:
        return 1.0f - source_alpha;
    default:
        return vf(1.0f);
    }
}

static vfloat blend_channel(struct blend blend, vfloat source, vfloat source_alpha, vfloat stored,
                            vfloat stored_alpha)
{
    if (blend.op == BLEND_MIN)
        return vmin(source, stored);
    if (blend.op == BLEND_MAX)
        return vmax(source, stored);
    vfloat incoming = source * factor_of(blend.source, source, source_alpha, stored, stored_alpha);
    vfloat kept = stored * factor_of(blend.destination, source, source_alpha, stored, stored_alpha);
    return blend.op == BLEND_ADD   ? incoming + kept
           : blend.op == BLEND_SUB ? incoming - kept
                                   : kept - incoming;
}

vcolor blend_colors(const struct render_state *state, const vcolor *source, const vcolor *stored)
{
    vcolor out = *stored;
    struct blend alpha = state->alpha;
    alpha.source = alpha.source == BLEND_SRC_ALPHA_SATURATE ? BLEND_ONE : alpha.source;
    alpha.destination = alpha.destination == BLEND_SRC_ALPHA_SATURATE ? BLEND_ONE : alpha.destination;
    if (state->color_mask & MASK_R)
        out.rgb.x = blend_channel(state->color, source->rgb.x, source->a, stored->rgb.x, stored->a);
    if (state->color_mask & MASK_G)
        out.rgb.y = blend_channel(state->color, source->rgb.y, source->a, stored->rgb.y, stored->a);
    if (state->color_mask & MASK_B)
        out.rgb.z = blend_channel(state->color, source->rgb.z, source->a, stored->rgb.z, stored->a);
    if (state->color_mask & MASK_A)
        out.a = saturate(blend_channel(alpha, source->a, source->a, stored->a, stored->a));
    return out;
}

bool linear_blend_of(const struct render_state *state, struct linear_blend *out)
{
    struct blend alpha =
        state->color_mask & MASK_A ? state->alpha : (struct blend){BLEND_ZERO, BLEND_ONE, BLEND_ADD};
    const enum blend_factor factors[4] = {state->color.source, state->color.destination, alpha.source,
                                          alpha.destination};
    bool linear =
        (state->color_mask & MASK_RGB) == MASK_RGB && state->color.op == BLEND_ADD && alpha.op == BLEND_ADD;
    for (int k = 0; k < 4; k++) {
        bool inverse = factors[k] == BLEND_ONE_MINUS_SRC_ALPHA;
        out->slopes[k] = vf(factors[k] == BLEND_SRC_ALPHA ? 1.0f : inverse ? -1.0f : 0.0f);
        out->bases[k] = vf(factors[k] == BLEND_ONE || inverse ? 1.0f : 0.0f);
        linear &=
            inverse || factors[k] == BLEND_SRC_ALPHA || factors[k] == BLEND_ONE || factors[k] == BLEND_ZERO;
    }
    return linear;
}
