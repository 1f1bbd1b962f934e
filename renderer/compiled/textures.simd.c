/* Texture reads in Unity's space, where v runs upwards and z is negated. */
#include "renderer/compiled/run.h"
#include "renderer/lighting/environment.h"
#include "renderer/lighting/lighting.h"

KERNEL vfloat operand(const struct texture_read *read, int which, int vector)
{
    return vload(read->operands[which] + vector * LANES);
}

KERNEL bool reads_cube(const struct texture_read *read)
{
    return read->form == SSA_READ_CUBE_FOOTPRINT || read->form == SSA_READ_CUBE_LEVEL;
}

KERNEL vfloat3 direction_of(const struct texture_read *read, int vector)
{
    return (vfloat3){operand(read, 0, vector), operand(read, 1, vector), -operand(read, 2, vector)};
}

KERNEL vcolor in_every_channel(vfloat value)
{
    return (vcolor){gray3(value), value};
}

static void read_cube(const struct sampler *sampler, const struct texture_read *read, int count,
                      const struct channels *out)
{
    for (int i = 0; i < count; i++) {
        vfloat level = operand(read, 3, i);
        if (read->form == SSA_READ_CUBE_FOOTPRINT)
            level = vlog2(vclamp(level * (float)sampler->texture->width, 1.0f, 1e9f));
        channels_store(out, i, sample_cube(sampler, direction_of(read, i), level));
    }
}

static void read_flat(struct sampler sampler, const struct texture_read *restrict read, int count,
                      const struct channels *out)
{
    vfloat u[SAMPLE_MANY], v[SAMPLE_MANY], levels[SAMPLE_MANY];
    bool texel = read->form == SSA_READ_TEXEL, mipmapped = sampler.filter == FILTER_TRILINEAR || texel;
    /* A copy, whose sizes stay in registers. */
    const struct texture sizes = {.width = sampler.texture->width,
                                  .height = sampler.texture->height,
                                  .levels = mipmapped ? sampler.texture->levels : 1};
    for (int i = 0; i < count; i++) {
        u[i] = operand(read, 0, i);
        v[i] = 1.0f - operand(read, 1, i);
    }
    if (read->form == SSA_READ_GRADIENT)
        for (int i = 0; i < count; i++)
            levels[i] = level_of(&sizes, &(struct texcoord){.du_dx = operand(read, 2, i),
                                                            operand(read, 3, i),
                                                            operand(read, 4, i),
                                                            operand(read, 5, i)});
    else
        for (int i = 0; i < count; i++)
            levels[i] = vclamp(operand(read, 2, i), 0.0f, (float)(sizes.levels - 1));
    if (texel)
        sampler.filter = FILTER_POINT;
    if (count > 0)
        sample_levels(&sampler, u, v, levels, out, count);
}

static void read_stored(struct sampler sampler, const struct texture_read *read, int count,
                        const struct channels *out)
{
    struct texture written;
    if (sampler.texture && sampler.texture->planes[PLANE_WRITTEN_ALPHA]) {
        written = *sampler.texture;
        written.planes[PLANE_ALPHA] = written.planes[PLANE_WRITTEN_ALPHA];
        written.levels = 1;
        sampler.texture = &written;
    }
    if (!sampler.texture)
        for (int i = 0; i < count; i++)
            channels_store(out, i, (vcolor){splat3(vec4_xyz(sampler.constant)), vf(sampler.constant.w)});
    else if (reads_cube(read))
        read_cube(&sampler, read, count, out);
    else
        read_flat(sampler, read, count, out);
}

/* The view-space normal, projected stereographically, and the depth over the far plane's in two bytes. */
static vcolor encode_geometry(const struct view *view, vcolor geometry)
{
    vfloat3 normal = transform_direction(&view->world_to_view, geometry.rgb);
    vfloat scale = (0.5f / 1.7777f) / vmax(normal.z + 1.0f, 1e-4f), depth = saturate(geometry.a / view->far);
    vfloat fine = fraction(depth * 255.0f);
    vmask empty = equal(dot3(normal, normal), 0.0f);
    return (vcolor){
        {mad(normal.x, scale, 0.5f), mad(normal.y, scale, 0.5f), pick(empty, 1.0f, depth - fine / 255.0f)},
        pick(empty, 1.0f, fine)};
}

/* Unity blurs level 6 r (1.7 - 0.7 r) of its cube for a roughness of r. */
static vcolor read_environment(const struct scene *scene, const struct texture_read *read, int vector)
{
    if (!scene->environment || !reads_cube(read))
        return (vcolor){gray3(vf(0.0f)), vf(1.0f)};
    vfloat level =
        read->form == SSA_READ_CUBE_LEVEL ? vclamp(operand(read, 3, vector), 0.0f, 6.0f) : vf(0.0f);
    vfloat roughness = (1.7f - vsqrt(1.7f * 1.7f - level * (2.8f / 6))) * (1 / 1.4f);
    return (vcolor){environment_light(scene, direction_of(read, vector), roughness), vf(1.0f)};
}

/* At the fragment's own pixel, wherever it is asked for. */
static vcolor read_light_buffer(const struct fragment_group *group, int at)
{
    vfloat light[LIGHT_CHANNELS] = {0};
    for (int k = 0; group && group->light && k < LIGHT_CHANNELS; k++)
        light[k] = vload(group->light[k] + at);
    return (vcolor){xyz(light), luminance((vfloat3){light[3], light[4], light[5]})};
}

static vcolor read_cone(const struct bound_light *light, vfloat u, vfloat v)
{
    vfloat x = (u - 0.5f) * (2 * light->cone_tangent), y = (v - 0.5f) * (2 * light->cone_tangent);
    return in_every_channel(cone_strength(light, 1.0f / vsqrt(mad(x, x, mad(y, y, 1.0f)))));
}

/* What the engine's textures make of what is stored, or give in its place. */
static vcolor finish_read(const struct routine_run *run, const struct texture_link *link,
                          const struct texture_read *read, int vector, const vcolor *stored)
{
    const struct uniforms *uniforms = run->uniforms;
    switch (link->origin) {
    case TEXTURE_CONE:
        return read_cone(pass_light(uniforms), operand(read, 0, vector), operand(read, 1, vector));
    case TEXTURE_COOKIE: {
        vfloat off_centre =
            vmax(vabs(operand(read, 0, vector) - 0.5f), vabs(operand(read, 1, vector) - 0.5f));
        vmask inside = less(off_centre, pass_light(uniforms)->type == LIGHT_SPOT ? 0.5f : INFINITY);
        return (vcolor){stored->rgb, pick(inside, cookie_strength(&link->sampler, *stored), 0.0f)};
    }
    case TEXTURE_ENVIRONMENT:
        return read_environment(uniforms->scene, read, vector);
    case TEXTURE_LIGHT_BUFFER:
        return read_light_buffer(run->fragments, read->first + vector * LANES);
    case TEXTURE_DEPTH:
        return (vcolor){{stored->rgb.x + 1.0f, vf(0.0f), vf(0.0f)}, vf(1.0f)};
    default:
        return encode_geometry(uniforms->view, *stored);
    }
}

static void read_attenuation(const struct light *light, const struct texture_read *read)
{
    for (int at = 0; at < read->count; at += LANES) {
        vfloat reach = saturate(vload(read->operands[0] + at));
        vfloat strength = light->attenuation == ATTENUATION_DEFAULT ? default_attenuation(reach)
                                                                    : light_attenuation(light, reach);
        FOR_EACH_BIT(k, read->channels)
            vstore(read->results[k] + at, strength);
    }
}

void read_texture(void *context, const struct texture_read *read)
{
    const struct routine_run *run = context;
    const struct texture_link *link = &compiled_binding_of(run->uniforms)->textures[read->texture];
    if (link->origin == TEXTURE_ATTENUATION) {
        read_attenuation(pass_light(run->uniforms)->light, read);
        return;
    }
    vfloat unread[4][SAMPLE_MANY];
    int count = read->count / LANES;
    struct channels out = {.stride = sizeof(vfloat)};
    for (int k = 0; k < 4; k++)
        out.first[k] = read->channels >> k & 1 ? read->results[k] : (float *)unread[k];
    if (link->origin == TEXTURE_OWN || link->origin == TEXTURE_PICTURE) {
        read_stored(link->sampler, read, count, &out);
        return;
    }
    vcolor stored[SAMPLE_MANY];
    const struct channels first = channels_of(stored, sizeof *stored);
    read_stored(link->sampler, read, count, &first);
    for (int i = 0; i < count; i++)
        channels_store(&out, i, finish_read(run, link, read, i, &stored[i]));
}
