/* Shaded fragments go back to their samples. */
#include "renderer/shade/blend.h"
#include "renderer/shade/shade.h"

enum merge_kind { MERGE_REPLACE, MERGE_LINEAR, MERGE_GENERAL, MERGE_WITH_SIDES };

struct merger {
    const struct draw *draw;
    struct linear_blend linear;
};

/* How much of what was there a fragment hides. */
KERNEL vfloat hidden_share(const struct render_state *state, vfloat alpha)
{
    struct blend blend = state->color;
    if (!(state->color_mask & MASK_RGB) || blend.op != BLEND_ADD || blend.source == BLEND_DST_COLOR)
        return vf(0.0f);
    return blend.destination == BLEND_ONE_MINUS_SRC_ALPHA ? alpha
                                                          : vf(blend.destination == BLEND_ZERO ? 1.0f : 0.0f);
}

static void merge_sides(struct tile *tile, const struct draw *draw, ptrdiff_t at, const vcolor *color,
                        vmask mask)
{
    const struct render_state *state = &draw->state;
    vcolor *stored = &tile->colors[at];
    struct sides *sides = &tile->sides[at];
    vcolor written = blend_colors(state, color, &(vcolor){stored->rgb, sides->written_alpha}),
           blended = written;
    vfloat hidden = hidden_share(state, color->a);
    if (!draw->stages.alpha_is_data) {
        blended = blend_colors(state, color, stored);
    } else {
        blended.a = lerp(stored->a, 1.0f, hidden);
        /* Light that is added over a transparent background brings the least alpha that can carry it. */
        if (tile->target->tone.alpha_behind == 0)
            blended.a = vmax(blended.a, saturate(vmax(vmax(blended.rgb.x, blended.rgb.y), blended.rgb.z)) *
                                            (state->color.destination == BLEND_ONE ? 1.0f : 0.0f));
    }
    *stored = pick_color(mask, blended, *stored);
    sides->written_alpha =
        pick(mask, draw->route == ROUTE_DEFERRED ? color->a : written.a, sides->written_alpha);
    sides->unmapped = pick(mask, lerp(sides->unmapped, draw->uniforms.pass->unmapped ? 1.0f : 0.0f, hidden),
                           sides->unmapped);
}

KERNEL void merge_sample(struct tile *tile, const struct merger *merger, ptrdiff_t at, vcolor color,
                         unsigned lanes, enum merge_kind kind)
{
    vcolor *stored = &tile->colors[at];
    if (kind == MERGE_WITH_SIDES) {
        merge_sides(tile, merger->draw, at, &color, mask_from_bits(lanes));
        return;
    }
    if (kind == MERGE_LINEAR)
        color = blend_linearly(&merger->linear, color, *stored);
    else if (kind == MERGE_GENERAL)
        color = blend_colors(&merger->draw->state, &color, stored);
    *stored = lanes == ALL_LANES ? color : pick_color(mask_from_bits(lanes), color, *stored);
}

KERNEL void merge_one(struct tile *tile, const struct merger *merger, const struct span *span, vcolor color,
                      enum merge_kind kind)
{
    uint8_t *state = &tile->states[span->block];
    ptrdiff_t first = span->block, plane = tile->block_count;
    if (kind == MERGE_REPLACE && span->whole && span->lanes == ALL_LANES) {
        tile->colors[first] = color;
        *state = BLOCK_UNIFORM;
        return;
    }
    if (*state == BLOCK_CLEAR) {
        tile->colors[first] = clear_color(tile);
        if (kind == MERGE_WITH_SIDES)
            tile->sides[first] = clear_sides(tile);
        *state = BLOCK_UNIFORM;
    }
    if (*state == BLOCK_UNIFORM && span->whole) {
        merge_sample(tile, merger, first, color, span->lanes, kind);
        return;
    }
    INVARIANT(tile->samples > 1);
    for (int s = 1; s < tile->samples && *state == BLOCK_UNIFORM; s++) {
        tile->colors[first + s * plane] = tile->colors[first];
        if (kind == MERGE_WITH_SIDES)
            tile->sides[first + s * plane] = tile->sides[first];
    }
    *state = BLOCK_SPLIT;
    for (int s = 0; s < tile->samples; s++)
        merge_sample(tile, merger, first + s * plane, color, span->covered[s], kind);
}

void merge_span(struct tile *tile, const struct draw *draw, const struct span *span, const vcolor *color)
{
    struct merger merger = {.draw = draw};
    if (tile->target->keeps_sides)
        merge_one(tile, &merger, span, *color, MERGE_WITH_SIDES);
    else if (state_overwrites(&draw->state))
        merge_one(tile, &merger, span, *color, MERGE_REPLACE);
    else
        merge_one(tile, &merger, span, *color, MERGE_GENERAL);
}

KERNEL struct span without_discarded(const struct tile *tile, struct span span, int at)
{
    unsigned kept = mask_bits(int_less((vint)unpack_lanes(tile->kept + at, span.lanes), 0));
    span.lanes &= kept;
    for (int s = 0; s < tile->samples; s++)
        span.covered[s] &= kept;
    return span;
}

KERNEL void merge_all(struct tile *tile, const struct packet *packet, struct merger merger,
                      enum merge_kind kind)
{
    bool discards = kind != MERGE_REPLACE && merger.draw->late_discard;
    vcolor *colors = tile->colors;
    int at = 0;
    for (const struct span *span = packet->spans, *end = span + packet->span_count; span < end; span++) {
        unsigned lanes = span->lanes;
        vcolor color = shaded_at(tile, at);
        /* The inside of a blended layer. */
        if (kind == MERGE_LINEAR && lanes == ALL_LANES && span->whole && !discards &&
            tile->states[span->block] == BLOCK_UNIFORM) {
            colors[span->block] = blend_linearly(&merger.linear, color, colors[span->block]);
            at += LANES;
            continue;
        }
        if (lanes != ALL_LANES)
            color = (vcolor){{unpack_lanes(&tile->shaded[0][at], lanes),
                              unpack_lanes(&tile->shaded[1][at], lanes),
                              unpack_lanes(&tile->shaded[2][at], lanes)},
                             unpack_lanes(&tile->shaded[3][at], lanes)};
        struct span left;
        if (discards)
            left = without_discarded(tile, *span, at);
        merge_one(tile, &merger, discards ? &left : span, color, kind);
        at += __builtin_popcount(lanes);
    }
}

void merge_packet(struct tile *tile, const struct packet *packet)
{
    struct merger merger = {.draw = packet->draw};
    if (tile->target->keeps_sides)
        merge_all(tile, packet, merger, MERGE_WITH_SIDES);
    else if (merger.draw->route == ROUTE_DEFERRED)
        merge_all(tile, packet, merger, MERGE_REPLACE);
    else if (linear_blend_of(&merger.draw->state, &merger.linear))
        merge_all(tile, packet, merger, MERGE_LINEAR);
    else
        merge_all(tile, packet, merger, MERGE_GENERAL);
}
