#include "renderer/texture/sample.h"

#include "renderer/base/invariant.h"

enum { WEIGHT_BITS = 15, WEIGHT_ONE = 1 << WEIGHT_BITS };
enum { CACHED_TEXELS = 128 * 128 }; /* a level up to this size stays in the core's cache */

/* Coordinates wrapped into 0..1, which serve every level. */
struct place {
    vfloat u, v;
    vint face;
    bool repeat_u, repeat_v, nearest, cube;
};

/* The four texels around a place: two neighbours in each of two rows. */
struct footprint {
    vint upper, lower; /* the left texel's index */
    vint across, down; /* the right and lower weights, of 2^15 */
};

/* Where a filtered lookup reads. */
struct lookup {
    struct footprint fine, coarse;
    vint weight; /* of the coarser level, of 2^15 */
    bool between;
};

/* Four 15-bit channels, two to a lane. */
struct packed_color {
    vshort rg, ba;
};

KERNEL vfloat wrapped(vfloat x, enum wrap wrap)
{
    if (wrap == WRAP_REPEAT)
        x = fraction(x);
    else if (wrap == WRAP_MIRROR)
        x = 1.0f - vabs(2.0f * fraction(0.5f * x) - 1.0f);
    return saturate(x);
}

KERNEL struct place place_of(const struct sampler *sampler, vfloat u, vfloat v, enum wrap wrap_u,
                             enum wrap wrap_v)
{
    return (struct place){.u = wrapped(u, wrap_u),
                          .v = wrapped(v, wrap_v),
                          .repeat_u = wrap_u == WRAP_REPEAT,
                          .repeat_v = wrap_v == WRAP_REPEAT,
                          .nearest = sampler->filter == FILTER_POINT};
}

/* Each lane's level. A side is at most 2^14, so in fixed point it stays within 2^29. */
struct level_layout {
    vint end_x, end_y;
    vfloat size_x, size_y; /* the same numbers */
    vint stride, start, last_row;
};

KERNEL struct level_layout layout_of(const struct texture *texture, vint level)
{
    vint width = int_max(vi(texture->width) >> level, 1), height = int_max(vi(texture->height) >> level, 1);
    vint end_x = width << WEIGHT_BITS, end_y = height << WEIGHT_BITS;
    return (struct level_layout){end_x,
                                 end_y,
                                 to_float(end_x),
                                 to_float(end_y),
                                 (width | texture_row_padding(texture->format)) + 1,
                                 lookup16(texture->level_start, level),
                                 height - 1};
}

/* The first texel along one axis, in fixed point. */
KERNEL vint first_texel(vfloat scaled, vint end, bool repeat, bool nearest)
{
    vint at = to_int(scaled);
    if (nearest)
        return int_min(at, end - 1) & -WEIGHT_ONE;
    at -= WEIGHT_ONE / 2;
    return repeat ? uint_min(at, at + end) : int_min(int_max(at, 0), end - WEIGHT_ONE);
}

KERNEL struct footprint footprint_of(const struct level_layout *level, const struct place *place)
{
    vint x = first_texel(place->u * level->size_x, level->end_x, place->repeat_u, place->nearest);
    vint y = first_texel(place->v * level->size_y, level->end_y, place->repeat_v, place->nearest);
    vint row = y >> WEIGHT_BITS, top = level->start + (x >> WEIGHT_BITS);
    if (place->cube)
        top += place->face * (level->last_row + 1) * level->stride;
    vint upper = top + row * level->stride;
    /* Below the last row comes the first. When clamping, its weight is 0. */
    vint lower = int_pick(int_equal(row, level->last_row), top, upper + level->stride);
    return (struct footprint){upper, lower, x & (WEIGHT_ONE - 1), y & (WEIGHT_ONE - 1)};
}

KERNEL vshort both_halves(vint weight)
{
    return (vshort)(weight | weight << 16);
}

KERNEL struct packed_color mix_packed(struct packed_color a, struct packed_color b, vshort weight)
{
    return (struct packed_color){a.rg + vscale_q15(b.rg - a.rg, weight),
                                 a.ba + vscale_q15(b.ba - a.ba, weight)};
}

KERNEL vfloat mix_items(vfloat a, vfloat b, vfloat weight)
{
    return (vfloat)((vshort)a + vscale_q15((vshort)b - (vshort)a, (vshort)weight));
}

/* The rows are mixed as they are loaded, so that only one is transposed. */
KERNEL struct packed_color bilinear_packed(const void *texels, const struct footprint *at)
{
    vfloat upper[4], lower[4], pair[4], down = (vfloat)both_halves(at->down);
    load_items(texels, &at->upper, 4 * sizeof(int16_t), upper);
    load_items(texels, &at->lower, 4 * sizeof(int16_t), lower);
    const vfloat mixed[4] = {
        mix_items(upper[0], lower[0], shuffle_quads(down, down, 0, 0, 0, 0)),
        mix_items(upper[1], lower[1], shuffle_quads(down, down, 1, 1, 1, 1)),
        mix_items(upper[2], lower[2], shuffle_quads(down, down, 2, 2, 2, 2)),
        mix_items(upper[3], lower[3], shuffle_quads(down, down, 3, 3, 3, 3)),
    };
    transpose_quads(mixed, pair);
    return mix_packed((struct packed_color){(vshort)pair[0], (vshort)pair[1]},
                      (struct packed_color){(vshort)pair[2], (vshort)pair[3]}, both_halves(at->across));
}

KERNEL vcolor mix_colors(vcolor a, vcolor b, vfloat weight)
{
    return (vcolor){lerp3(a.rgb, b.rgb, weight), lerp(a.a, b.a, weight)};
}

KERNEL vcolor float_texel(const struct texture *texture, vint index)
{
    vfloat c[4];
    gather4(texture->texels, index, 4 * sizeof(float), c);
    return (vcolor){{c[0], c[1], c[2]}, c[3]};
}

static vcolor bilinear_float(const struct texture *texture, const struct footprint *at)
{
    vfloat across = to_float(at->across) * (1.0f / WEIGHT_ONE),
           down = to_float(at->down) * (1.0f / WEIGHT_ONE);
    return mix_colors(
        mix_colors(float_texel(texture, at->upper), float_texel(texture, at->upper + 1), across),
        mix_colors(float_texel(texture, at->lower), float_texel(texture, at->lower + 1), across), down);
}

KERNEL vfloat bilinear_plane(const float *plane, const struct footprint *at, vfloat across, vfloat down)
{
    vfloat upper[4], lower[4];
    gather4_at(plane, &at->upper, sizeof(float), upper);
    gather4_at(plane, &at->lower, sizeof(float), lower);
    return lerp(lerp(upper[0], upper[1], across), lerp(lower[0], lower[1], across), down);
}

static vcolor bilinear_planar(const struct texture *texture, const struct footprint *at)
{
    vfloat across = to_float(at->across) * (1.0f / WEIGHT_ONE),
           down = to_float(at->down) * (1.0f / WEIGHT_ONE), c[4];
    for (int k = 0; k < 4; k++)
        c[k] = texture->planes[k] ? bilinear_plane(texture->planes[k], at, across, down)
                                  : vf(k == 3 ? 1.0f : 0.0f);
    return (vcolor){{c[0], c[1], c[2]}, c[3]};
}

/* The two levels that the last lookup lay between, which the next is likely to share. */
struct level_pair {
    vint finer;
    struct level_layout fine, coarse;
};

/* `level` is within the texture's. A weight of 0 changes nothing, so the second level can be skipped. */
KERNEL void locate(const struct texture *texture, const struct place *place, vfloat level, bool first,
                   struct level_pair *pair, struct lookup *out)
{
    vint fixed = to_int(level * (float)WEIGHT_ONE), finer = fixed >> WEIGHT_BITS;
    if (first || !all(int_equal(finer, pair->finer))) {
        pair->finer = finer;
        pair->fine = layout_of(texture, finer);
        pair->coarse = layout_of(texture, int_min(finer + 1, texture->levels - 1));
    }
    out->weight = fixed & (WEIGHT_ONE - 1);
    out->between = !all(int_equal(out->weight, 0));
    out->fine = footprint_of(&pair->fine, place);
    if (out->between)
        out->coarse = footprint_of(&pair->coarse, place);
}

static vcolor fetch_floats(const struct texture *texture, const struct lookup *lookup)
{
    vcolor (*bilinear)(const struct texture *, const struct footprint *) =
        texture->format == TEXELS_FLOAT ? bilinear_float : bilinear_planar;
    vcolor fine = bilinear(texture, &lookup->fine);
    if (!lookup->between)
        return fine;
    return mix_colors(fine, bilinear(texture, &lookup->coarse),
                      to_float(lookup->weight) * (1.0f / WEIGHT_ONE));
}

KERNEL vcolor fetch_packed(const void *texels, const struct lookup *lookup)
{
    struct packed_color color = bilinear_packed(texels, &lookup->fine);
    if (lookup->between)
        color = mix_packed(color, bilinear_packed(texels, &lookup->coarse), both_halves(lookup->weight));
    const float unit = 1.0f / TEXEL_ONE;
    return (vcolor){{to_float((vint)color.rg & 0xffff) * unit, to_float((vint)color.rg >> 16) * unit,
                     to_float((vint)color.ba & 0xffff) * unit},
                    to_float((vint)color.ba >> 16) * unit};
}

static vcolor read_place(const struct texture *texture, const struct place *place, vfloat level)
{
    struct lookup lookup;
    struct level_pair pair;
    locate(texture, place, level, true, &pair, &lookup);
    return texture->format == TEXELS_Q15 ? fetch_packed(texture->texels, &lookup)
                                         : fetch_floats(texture, &lookup);
}

KERNEL vcolor constant_of(const struct sampler *sampler)
{
    return (vcolor){splat3(vec4_xyz(sampler->constant)), vf(sampler->constant.w)};
}

KERNEL void locate_all(struct sampler sampler, const vfloat *u, const vfloat *v, const vfloat *levels,
                       struct lookup *restrict out, int count)
{
    struct level_pair pair;
    const struct texture *texture = sampler.texture;
    bool cold = texture->width * texture->height >> 2 * (int)levels[0][0] > CACHED_TEXELS;
    const void *texels = cold && texture->format == TEXELS_Q15 ? texture->texels : NULL;
    pair.finer = vi(-1);
    for (int i = 0; i < count; i++) {
        struct place place = place_of(&sampler, u[i], v[i], sampler.wrap_u, sampler.wrap_v);
        locate(texture, &place, levels[i], i == 0, &pair, &out[i]);
        /* Neighbours mostly share cache lines, so some of the rows stand for all. */
        if (!texels)
            continue;
        prefetch_lanes(texels, &out[i].fine.lower, 4 * sizeof(int16_t), 0, 1);
        prefetch_lanes(texels, &out[i].fine.upper, 4 * sizeof(int16_t), 0, 3);
        if (out[i].between)
            prefetch_lanes(texels, &out[i].coarse.lower, 4 * sizeof(int16_t), 0, 2);
    }
}

void sample_levels(const struct sampler *sampler, const vfloat *u, const vfloat *v, const vfloat *levels,
                   const struct channels *out, int count)
{
    const struct texture *texture = sampler->texture;
    const void *texels = texture->texels;
    struct lookup lookups[SAMPLE_MANY];
    INVARIANT(count <= SAMPLE_MANY);
    if (sampler->wrap_u == WRAP_REPEAT && sampler->wrap_v == WRAP_REPEAT && sampler->filter != FILTER_POINT)
        locate_all((struct sampler){.texture = texture}, u, v, levels, lookups,
                   count); /* without its tests */
    else
        locate_all(*sampler, u, v, levels, lookups, count);
    const struct channels to = *out;
    if (texture->format != TEXELS_Q15) {
        for (int i = 0; i < count; i++)
            channels_store(&to, i, fetch_floats(texture, &lookups[i]));
        return;
    }
    for (int i = 0; i < count; i++)
        channels_store(&to, i, fetch_packed(texels, &lookups[i]));
}

void sample_many(const struct sampler *sampler, const struct texcoord *at, vcolor *out, size_t stride,
                 int count)
{
    const struct sampler held = *sampler;
    vfloat u[SAMPLE_MANY], v[SAMPLE_MANY], levels[SAMPLE_MANY];
    for (int i = 0; i < count; i++) {
        struct texcoord moved =
            texcoord_transform(&held, (const struct texcoord *)((const char *)at + i * stride));
        u[i] = moved.u;
        v[i] = moved.v;
        levels[i] = level_for(&held, &moved);
    }
    const struct channels to = channels_of(out, stride);
    if (count > 0)
        sample_levels(sampler, u, v, levels, &to, count);
}

void sample_filtered(const struct sampler *sampler, const struct texcoord *at, vcolor *out)
{
    struct place place = place_of(sampler, at->u, at->v, sampler->wrap_u, sampler->wrap_v);
    *out = sampler->texture ? read_place(sampler->texture, &place, level_for(sampler, at))
                            : constant_of(sampler);
}

vcolor sample_base(const struct sampler *sampler, vfloat u, vfloat v)
{
    struct place place = place_of(sampler, u, v, sampler->wrap_u, sampler->wrap_v);
    return sampler->texture ? read_place(sampler->texture, &place, vf(0.0f)) : constant_of(sampler);
}

vcolor sample_table(const struct sampler *sampler, vfloat u, vfloat v)
{
    struct place place = place_of(sampler, u, v, WRAP_CLAMP, WRAP_CLAMP);
    return sampler->texture ? read_place(sampler->texture, &place, vf(0.0f)) : constant_of(sampler);
}

vcolor sample_cube(const struct sampler *sampler, vfloat3 direction, vfloat level)
{
    const struct texture *texture = sampler->texture;
    if (!texture)
        return constant_of(sampler);
    vfloat x = direction.x, y = direction.y, z = direction.z;
    vmask on_x = greater_equal(vabs(x), vabs(y)) & greater_equal(vabs(x), vabs(z));
    vmask on_y = ~on_x & greater_equal(vabs(y), vabs(z));
    vfloat major = pick(on_x, x, pick(on_y, y, z));
    vmask negative = less(major, 0.0f);
    vfloat s = pick(on_x, pick(negative, z, -z), pick(on_y | ~negative, x, -x));
    vfloat t = pick(on_y, pick(negative, -z, z), -y), scale = 0.5f / vabs(major);
    struct place place = place_of(sampler, 0.5f + s * scale, 0.5f + t * scale, WRAP_CLAMP, WRAP_CLAMP);
    place.cube = texture->faces == 6;
    place.face = int_pick(on_x, 0, int_pick(on_y, 2, 4)) + int_pick(negative, 1, 0);
    float last = sampler->filter == FILTER_TRILINEAR ? (float)(texture->levels - 1) : 0.0f;
    return read_place(texture, &place, vclamp(level, 0.0f, last));
}
