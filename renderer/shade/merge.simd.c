/* Blending: shaded fragments go back to their samples. */
#include "renderer/shade/shade.h"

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

static vcolor blend_generally(const struct render_state *state, const vcolor *source, const vcolor *stored)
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

vfloat merge_change(const struct render_state *state, const vcolor *color)
{
    vfloat most = vf(0.0f);
    for (int level = 0; level <= 1; level++) {
        vcolor stored = {gray3(vf((float)level)), vf(1.0f)};
        vfloat3 change = sub3(blend_generally(state, color, &stored).rgb, stored.rgb);
        most = vmax(vmax(vabs(change.x), vabs(change.y)), vmax(vabs(change.z), most));
    }
    return most;
}

enum merge_kind { MERGE_REPLACE, MERGE_OVER, MERGE_GENERAL };

KERNEL void merge_sample(vcolor *stored, vcolor color, unsigned lanes, const struct draw *draw,
                         enum merge_kind kind)
{
    if (kind == MERGE_OVER)
        color = (vcolor){add3(scale3(color.rgb, color.a), scale3(stored->rgb, 1.0f - color.a)),
                         color.a + stored->a * (1.0f - color.a)};
    else if (kind == MERGE_GENERAL)
        color = blend_generally(&draw->state, &color, stored);
    vmask mask = mask_from_bits(lanes);
    *stored = (vcolor){pick3(mask, color.rgb, stored->rgb), pick(mask, color.a, stored->a)};
}

KERNEL void merge_one(struct tile *tile, const struct draw *draw, const struct span *span, vcolor color,
                      enum merge_kind kind)
{
    vcolor *first = &tile->colors[span->block];
    uint8_t *state = &tile->states[span->block];
    ptrdiff_t plane = tile->block_count;
    if (kind == MERGE_REPLACE && span->whole && span->lanes == ALL_LANES) {
        *first = color;
        *state = BLOCK_UNIFORM;
        return;
    }
    if (*state == BLOCK_CLEAR) {
        *first = clear_color(tile);
        *state = BLOCK_UNIFORM;
    }
    if (*state == BLOCK_UNIFORM && span->whole) {
        merge_sample(first, color, span->lanes, draw, kind);
        return;
    }
    for (int s = 1; s < tile->samples && *state == BLOCK_UNIFORM; s++)
        first[s * plane] = *first;
    *state = BLOCK_SPLIT;
    for (int s = 0; s < tile->samples; s++)
        merge_sample(&first[s * plane], color, span->covered[s], draw, kind);
}

void merge_span(struct tile *tile, const struct draw *draw, const struct span *span, const vcolor *color)
{
    merge_one(tile, draw, span, *color, MERGE_REPLACE);
}

KERNEL void merge_all(struct tile *tile, const struct queue *queue, enum merge_kind kind)
{
    int at = 0;
    for (const struct span *span = queue->spans; span < queue->spans + queue->span_count; span++) {
        unsigned lanes = span->lanes;
        vcolor color = {{unpack_lanes(&tile->shaded[0][at], lanes), unpack_lanes(&tile->shaded[1][at], lanes),
                         unpack_lanes(&tile->shaded[2][at], lanes)},
                        unpack_lanes(&tile->shaded[3][at], lanes)};
        merge_one(tile, queue->draw, span, color, kind);
        at += __builtin_popcount(lanes);
    }
}

void merge_queue(struct tile *tile, const struct queue *queue)
{
    const struct render_state *state = &queue->draw->state;
    if (queue->draw->overwrites)
        merge_all(tile, queue, MERGE_REPLACE);
    else if (state->color_mask == MASK_RGBA &&
             blend_is(state->color, BLEND_SRC_ALPHA, BLEND_ONE_MINUS_SRC_ALPHA) &&
             blend_is(state->alpha, BLEND_ONE, BLEND_ONE_MINUS_SRC_ALPHA))
        merge_all(tile, queue, MERGE_OVER);
    else
        merge_all(tile, queue, MERGE_GENERAL);
}
