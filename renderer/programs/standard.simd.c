/* glTF's material: metallic-roughness or specular-glossiness, with the ior, specular, sheen, clearcoat,
 * iridescence, anisotropy, transmission and volume extensions.
 *
 * The albedo is the base colour, even for a metal, so that ambient light shows it. With an environment, the
 * share of it that is really diffuse goes into `occlusion`, and the reflections into `emission`. */
#include "renderer/lighting/environment.h"
#include "renderer/programs/standard_film.h"
#include "renderer/programs/standard_properties.h"
#include "renderer/surface/fog.h"
#include "renderer/surface/lights.h"

/* Below these, a point light's highlight is too thin for floats. */
#define LEAST_ROUGHNESS 0.04f
#define LEAST_SHEEN_ROUGHNESS 0.07f
#define COAT_REFLECTANCE 0.04f
/* What glass over a transparent background shows where there is no environment. */
#define PLAIN_BACKDROP 0.5f

/* The surface's `extra`. Each layer's terms are already dimmed by the layers over it. */
enum {
    X_FACING, /* three: the specular reflectance head-on */
    X_GRAZING = X_FACING + 3,
    X_ALPHA_SQUARED,
    X_DIFFUSE_FACING,
    X_DIFFUSE_GRAZING,
    X_COAT,
    X_COAT_ALPHA_SQUARED,
    X_COAT_NORMAL,               /* three */
    X_SHEEN = X_COAT_NORMAL + 3, /* three */
    X_SHEEN_INVERSE_ALPHA = X_SHEEN + 3,
    X_GRAIN, /* three: the direction of anisotropy, times its strength */
    X_COUNT = X_GRAIN + 3,
};

KERNEL vfloat3 extra3(const struct surface *surface, int first)
{
    return (vfloat3){surface->extra[first], surface->extra[first + 1], surface->extra[first + 2]};
}

KERNEL void set_extra3(struct surface *surface, int first, vfloat3 value)
{
    surface->extra[first] = value.x;
    surface->extra[first + 1] = value.y;
    surface->extra[first + 2] = value.z;
}

KERNEL vfloat largest(vfloat3 color)
{
    return vmax(color.x, vmax(color.y, color.z));
}

KERNEL vfloat view_cosine_of(vfloat3 normal, vfloat3 view)
{
    return vclamp(dot3(normal, view), 1e-4f, 1.0f);
}

KERNEL vfloat alpha_of(vfloat roughness)
{
    roughness = vmax(roughness, LEAST_ROUGHNESS);
    return roughness * roughness;
}

/* 1 - (N·H)², by a cross product, which stays exact at the middle of a sharp highlight. */
KERNEL vfloat sine_squared(vfloat3 normal, vfloat3 halfway)
{
    vfloat3 across = cross3(normal, halfway);
    return dot3(across, across);
}

KERNEL void standard_model(const struct uniforms *uniforms, const struct surface *surface,
                           const struct incident *light, struct reflected *sum)
{
    (void)uniforms;
    const vfloat *extra = surface->extra;
    vfloat3 halfway = normalize3(add3(light->direction, surface->view));
    vfloat light_cosine = positive(dot3(surface->normal, light->direction));
    vfloat view_cosine = view_cosine_of(surface->normal, surface->view);
    vfloat off_peak = sine_squared(surface->normal, halfway);
    vfloat grazing = grazing_weight(dot3(surface->view, halfway));

    add_light(&sum->diffuse, light,
              light_cosine * lerp(extra[X_DIFFUSE_FACING], extra[X_DIFFUSE_GRAZING], grazing));
    vfloat gloss = ggx_lobe(extra[X_ALPHA_SQUARED], off_peak, light_cosine, view_cosine);
    vfloat3 grain = extra3(surface, X_GRAIN);
    vmask stretched = greater(dot3(grain, grain), 1e-6f);
    if (any(stretched))
        gloss = pick(stretched,
                     stretched_ggx_lobe(extra[X_ALPHA_SQUARED], grain, surface->normal, light->direction,
                                        surface->view),
                     gloss);
    vfloat3 shine =
        scale3(lerp3(extra3(surface, X_FACING), gray3(extra[X_GRAZING]), grazing), light_cosine * gloss);
    if (any(greater(extra[X_SHEEN_INVERSE_ALPHA], 0.0f))) {
        vfloat lobe = sheen_lobe(extra[X_SHEEN_INVERSE_ALPHA], off_peak, light_cosine, view_cosine);
        shine = add3(shine, scale3(extra3(surface, X_SHEEN), light_cosine * lobe));
    }
    if (any(greater(extra[X_COAT], 0.0f))) {
        vfloat3 normal = extra3(surface, X_COAT_NORMAL);
        vfloat cosine = positive(dot3(normal, light->direction));
        vfloat lobe = ggx_lobe(extra[X_COAT_ALPHA_SQUARED], sine_squared(normal, halfway), cosine,
                               view_cosine_of(normal, surface->view));
        shine = add3(shine, gray3(extra[X_COAT] * cosine * lobe));
    }
    sum->specular = add3(sum->specular, mul3(scale3(light->color, light->strength), shine));
}

LIGHT_FUNCTION(standard_light, standard_model)

/* The layer under the sheen and the coat. */
struct substrate {
    vfloat metallic, roughness;
    vfloat3 dielectric; /* its reflectance head-on, before `weight` */
    vfloat3 metal;
    vfloat weight; /* of the dielectric's reflection */
    vfloat transmission;
    vfloat3 mirror_normal; /* what the environment is reflected about */
};

/* What the layers so far reflect of the environment, and the share of light that they let through. */
struct layers {
    const struct scene *lit_by; /* NULL if there is no environment, or this pass only adds a light */
    vfloat3 irradiance, reflection;
    vfloat through;
};

/* Unlike the other programs, glTF takes z from the map, and turns back faces to the viewer. */
KERNEL vfloat3 mapped_normal(const struct uniforms *uniforms, const struct fragments *in, int map, int scale)
{
    vfloat3 normal = in->normal;
    if (bends_normals(sampler_at(uniforms, map))) {
        vfloat3 texel = sub3(scale3(texture_of(uniforms, map, in).rgb, 2.0f), gray3(vf(1.0f)));
        float tilt = number_of(uniforms, scale);
        normal = tangent_to_world(in, (vfloat3){texel.x * tilt, texel.y * tilt, vmax(texel.z, 1e-3f)});
    }
    return scale3(normal, pick(in->back_face, -1.0f, 1.0f));
}

KERNEL struct substrate substrate_of(const struct uniforms *uniforms, const struct fragments *in)
{
    if (number_of(uniforms, P_SPECULAR_GLOSSINESS) != 0) {
        vcolor texel = texture_of(uniforms, P_SPECULAR_GLOSSINESS_MAP, in);
        return (struct substrate){.roughness = saturate(1.0f - texel.a * number_of(uniforms, P_GLOSSINESS)),
                                  .dielectric =
                                      saturate3(mul3(texel.rgb, rgb_of(uniforms, P_SPECULAR_COLOR))),
                                  .weight = vf(1.0f)};
    }
    vfloat3 texel = texture_of(uniforms, P_METALLIC_ROUGHNESS_MAP, in).rgb;
    vfloat3 tint =
        mul3(texture_of(uniforms, P_SPECULAR_COLOR_MAP, in).rgb, rgb_of(uniforms, P_SPECULAR_COLOR));
    float ior = number_of(uniforms, P_IOR), root = (ior - 1) / (ior + 1);
    return (struct substrate){
        .metallic = saturate(texel.z * number_of(uniforms, P_METALLIC)),
        .roughness = saturate(texel.y * number_of(uniforms, P_ROUGHNESS)),
        .dielectric = saturate3(scale3(tint, root * root)),
        .weight = saturate(texture_of(uniforms, P_SPECULAR_FACTOR_MAP, in).a *
                           number_of(uniforms, P_SPECULAR_FACTOR)),
    };
}

static void add_coat(const struct uniforms *uniforms, const struct fragments *in, struct surface *out,
                     struct layers *layers)
{
    vfloat3 normal = mapped_normal(uniforms, in, P_COAT_BUMP_MAP, P_COAT_BUMP_SCALE);
    vfloat roughness = saturate(texture_of(uniforms, P_COAT_ROUGHNESS_MAP, in).rgb.y *
                                number_of(uniforms, P_COAT_ROUGHNESS));
    vfloat share = saturate(texture_of(uniforms, P_COAT_MAP, in).rgb.x * number_of(uniforms, P_COAT)) *
                   lerp(COAT_REFLECTANCE, 1.0f, grazing_weight(view_cosine_of(normal, in->view)));
    out->extra[X_COAT] = share;
    out->extra[X_COAT_ALPHA_SQUARED] = alpha_of(roughness) * alpha_of(roughness);
    set_extra3(out, X_COAT_NORMAL, normal);
    if (layers->lit_by)
        layers->reflection =
            scale3(environment_light(layers->lit_by, mirror3(in->view, normal), roughness), share);
    layers->through = 1.0f - share;
    out->emission = scale3(out->emission, layers->through);
}

static void add_sheen(const struct uniforms *uniforms, const struct fragments *in, struct surface *out,
                      struct layers *layers)
{
    vfloat3 color = mul3(texture_of(uniforms, P_SHEEN_COLOR_MAP, in).rgb, rgb_of(uniforms, P_SHEEN_COLOR));
    vfloat roughness =
        texture_of(uniforms, P_SHEEN_ROUGHNESS_MAP, in).a * number_of(uniforms, P_SHEEN_ROUGHNESS);
    roughness = vclamp(roughness, LEAST_SHEEN_ROUGHNESS, 1.0f);
    vfloat albedo = sheen_albedo(view_cosine_of(out->normal, in->view), roughness);
    set_extra3(out, X_SHEEN, scale3(color, layers->through));
    out->extra[X_SHEEN_INVERSE_ALPHA] = 1.0f / (roughness * roughness);
    /* The lobe is broad at any roughness. */
    layers->reflection =
        add3(layers->reflection, mul3(layers->irradiance, scale3(color, albedo * layers->through)));
    layers->through *= positive(1.0f - largest(color) * albedo);
}

static void add_film(const struct uniforms *uniforms, const struct fragments *in, vfloat3 normal,
                     struct substrate *base)
{
    vfloat share = saturate(texture_of(uniforms, P_FILM_MAP, in).rgb.x * number_of(uniforms, P_FILM));
    vfloat thickness = lerp(number_of(uniforms, P_FILM_THINNEST), number_of(uniforms, P_FILM_THICKEST),
                            saturate(texture_of(uniforms, P_FILM_THICKNESS_MAP, in).rgb.y));
    vfloat cosine = view_cosine_of(normal, in->view);
    struct film film = film_of(number_of(uniforms, P_FILM_IOR), thickness, cosine);
    share = pick(greater(thickness, 0.0f), share, 0.0f);
    base->dielectric = lerp3(base->dielectric, film_facing(&film, base->dielectric, cosine), share);
    base->metal = lerp3(base->metal, film_facing(&film, base->metal, cosine), share);
}

static unsigned standard_needs(const struct uniforms *uniforms)
{
    return number_of(uniforms, P_ANISOTROPY) > 0 ? NEEDS_TANGENTS | NEEDS_UVS : 0;
}

static void add_grain(const struct uniforms *uniforms, const struct fragments *in, struct surface *out,
                      struct substrate *base)
{
    vfloat3 texel = texture_of(uniforms, P_ANISOTROPY_MAP, in).rgb;
    vfloat x = 2.0f * texel.x - 1.0f, y = 2.0f * texel.y - 1.0f;
    vfloat strength = saturate(texel.z * number_of(uniforms, P_ANISOTROPY));
    float angle = radians(number_of(uniforms, P_ANISOTROPY_ROTATION)), sine = sinf(angle),
          cosine = cosf(angle);
    vfloat3 along = tangent_to_world(in, (vfloat3){x * cosine - y * sine, x * sine + y * cosine, vf(0.0f)});
    vfloat3 across = normalize3(cross3(out->normal, along));
    set_extra3(out, X_GRAIN, scale3(cross3(across, out->normal), strength));

    /* A prefiltered cube cannot stretch its lobe, so the normal leans to the eye instead, as a fibre's does.
     */
    vfloat3 fibre = cross3(cross3(across, in->view), across);
    vfloat kept = 1.0f - strength * (1.0f - base->roughness);
    base->mirror_normal = normalize3(lerp3(fibre, out->normal, kept * kept * kept * kept));
}

/* What a lobe reflects in its first bounce and in the later ones, as in Fdez-Agüera's "A Multiple-Scattering
 * Microfacet Model for Real-Time Image-based Lighting". */
struct bounces {
    vfloat3 first, later;
};

KERNEL struct bounces bounces_of(vfloat3 facing, vfloat weight, struct ggx_albedo albedo, vfloat smoothness,
                                 vfloat grazing)
{
    vfloat channels[3] = {facing.x, facing.y, facing.z}, first[3], later[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        vfloat fresnel = channels[i] + positive(smoothness - channels[i]) * grazing;
        vfloat again = weight * (channels[i] * (20 / 21.0f) + 1 / 21.0f) * (1.0f - albedo.all);
        first[i] = weight * (fresnel * (albedo.all - albedo.grazing) + albedo.grazing);
        later[i] = first[i] * again / (1.0f - again);
    }
    return (struct bounces){{first[0], first[1], first[2]}, {later[0], later[1], later[2]}};
}

/* Adds the substrate's reflection, and leaves in `through` the share of light that enters its body. */
KERNEL void add_substrate(const struct substrate *base, const struct surface *out, struct layers *layers)
{
    vfloat cosine = view_cosine_of(out->normal, out->view), grazing = grazing_weight(cosine),
           smoothness = 1.0f - base->roughness;
    struct ggx_albedo albedo = ggx_albedo(cosine, alpha_of(base->roughness));
    struct bounces bounces = bounces_of(base->dielectric, base->weight, albedo, smoothness, grazing);
    vfloat entering = (1.0f - base->metallic) * positive(1.0f - largest(add3(bounces.first, bounces.later)));
    if (layers->lit_by) {
        if (any(greater(base->metallic, 0.0f))) {
            struct bounces metal = bounces_of(saturate3(base->metal), vf(1.0f), albedo, smoothness, grazing);
            bounces.first = lerp3(bounces.first, metal.first, base->metallic);
            bounces.later = lerp3(bounces.later, metal.later, base->metallic);
        }
        vfloat3 light =
            environment_light(layers->lit_by, mirror3(out->view, base->mirror_normal), base->roughness);
        light = add3(mul3(light, bounces.first), mul3(layers->irradiance, bounces.later));
        layers->reflection = add3(layers->reflection, scale3(light, layers->through));
    }
    layers->through *= entering;
}

KERNEL void describe_substrate(const struct substrate *base, vfloat through, struct surface *out)
{
    vfloat3 dielectric = scale3(base->dielectric, base->weight);
    vfloat alpha = alpha_of(base->roughness);
    vfloat diffuse = through * (1.0f - base->metallic) * (1.0f - base->transmission);
    set_extra3(out, X_FACING, scale3(lerp3(dielectric, base->metal, base->metallic), through));
    out->extra[X_GRAZING] = through * lerp(base->weight, 1.0f, base->metallic);
    out->extra[X_ALPHA_SQUARED] = alpha * alpha;
    out->extra[X_DIFFUSE_FACING] = diffuse * (1.0f - largest(dielectric));
    out->extra[X_DIFFUSE_GRAZING] = diffuse * (1.0f - base->weight);
    out->specular = gray3(vf(1.0f));
}

static vcolor grabbed_at(const struct uniforms *uniforms, vfloat3 position, vfloat blur)
{
    const struct view *view = uniforms->view;
    vfloat scale = 1.0f / vmax(row_point(view->world_to_clip.m[3], position), 1e-20f);
    struct texcoord at = {
        .u = 0.5f + row_point(view->world_to_clip.m[0], position) * scale / (float)view->width,
        .v = 0.5f + row_point(view->world_to_clip.m[1], position) * scale / (float)view->height,
        /* From one texel when smooth to the whole picture when fully rough. */
        .du_dx = vpow(vf((float)uniforms->grab->width), blur - 1.0f),
    };
    struct sampler sampler = {.texture = uniforms->grab, .wrap_u = WRAP_CLAMP, .wrap_v = WRAP_CLAMP};
    vcolor grabbed;
    sample_filtered(&sampler, &at, &grabbed);
    return grabbed;
}

/* The share of light that is left after `distance` in the volume. */
static vfloat3 unabsorbed(const struct uniforms *uniforms, vfloat distance)
{
    float reach = number_of(uniforms, P_ATTENUATION_DISTANCE);
    if (reach == 0)
        return gray3(vf(1.0f));
    vfloat3 left = saturate3(rgb_of(uniforms, P_ATTENUATION_COLOR));
    vfloat steps = distance / reach;
    left = (vfloat3){vpow(left.x, steps), vpow(left.y, steps), vpow(left.z, steps)};
    return pick3(greater(distance, 0.0f), left, gray3(vf(1.0f)));
}

/* Adds `share` of the light that comes through the volume, which is taken to end `thickness` along the
 * refracted ray. Where the picture is still transparent, clear glass leaves it partly so, and shows the
 * environment for the rest, which keeps its form visible. */
static void add_transmitted(const struct uniforms *uniforms, const struct fragments *in, struct surface *out,
                            vfloat roughness, vfloat share)
{
    vfloat3 normal = out->normal;
    float ior = number_of(uniforms, P_IOR), ratio = ior == 0 ? 0 : 1 / max_float(ior, 1);
    vfloat cosine = view_cosine_of(normal, in->view);
    vfloat bend = ratio * cosine - vsqrt(positive(1.0f - ratio * ratio * (1.0f - cosine * cosine)));
    vfloat3 ray = sub3(scale3(normal, bend), scale3(in->view, ratio));

    float scale = 0; /* thickness is in the mesh's units */
    for (int axis = 0; axis < 3; axis++)
        scale += vec3_length(mat4_column(&uniforms->object->to_world, axis)) / 3;
    float thickness = number_of(uniforms, P_THICKNESS) * scale;
    vfloat distance = texture_of(uniforms, P_THICKNESS_MAP, in).rgb.y * thickness;
    vfloat blur = roughness * clamp_float(2 * ior - 2, 0, 1);
    vcolor behind = grab_before_fog(uniforms, in->position,
                                    grabbed_at(uniforms, add3(in->position, scale3(ray, distance)), blur));
    vfloat3 backdrop = gray3(vf(PLAIN_BACKDROP));
    if (uniforms->scene->environment)
        backdrop = environment_light(uniforms->scene, thickness > 0 ? ray : scale3(in->view, -1.0f), blur);
    backdrop = scale3(backdrop, saturate(1.0f - behind.a));

    vfloat3 tint = scale3(mul3(out->albedo, unabsorbed(uniforms, distance)), share);
    out->emission = add3(out->emission, mul3(tint, add3(behind.rgb, backdrop)));
    if (uniforms->pass->force_opaque) {
        vfloat clear = SEE_THROUGH * (1.0f - blur) * saturate(vmin(tint.x, vmin(tint.y, tint.z)));
        out->emission = sub3(out->emission, scale3(backdrop, clear));
        out->alpha = 1.0f - clear * saturate(1.0f - behind.a);
    }
}

KERNEL void layered_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out,
                            bool transmits)
{
    const struct scene *scene = uniforms->scene;
    vcolor albedo = albedo_of(uniforms, in);
    out->albedo = albedo.rgb;
    out->alpha = albedo.a;
    out->normal = mapped_normal(uniforms, in, P_BUMP_MAP, P_BUMP_SCALE);
    if (uniforms->base)
        out->emission = mul3(rgb_of(uniforms, P_EMISSION), texture_of(uniforms, P_EMISSION_MAP, in).rgb);
    for (int i = X_COAT; i < X_COUNT; i++)
        out->extra[i] = vf(0.0f);

    struct layers layers = {.lit_by = uniforms->base && scene->environment ? scene : NULL,
                            .through = vf(1.0f)};
    if (layers.lit_by)
        layers.irradiance = environment_diffuse(scene, out->normal);
    if (number_of(uniforms, P_COAT) > 0)
        add_coat(uniforms, in, out, &layers);
    vec4 sheen = uniforms->values[P_SHEEN_COLOR].vector;
    if (sheen.x + sheen.y + sheen.z > 0)
        add_sheen(uniforms, in, out, &layers);
    struct substrate base = substrate_of(uniforms, in);
    base.metal = albedo.rgb;
    base.mirror_normal = out->normal;
    if (number_of(uniforms, P_ANISOTROPY) > 0)
        add_grain(uniforms, in, out, &base);
    if (number_of(uniforms, P_FILM) > 0)
        add_film(uniforms, in, out->normal, &base);
    if (transmits)
        base.transmission = saturate(texture_of(uniforms, P_TRANSMISSION_MAP, in).rgb.x *
                                     number_of(uniforms, P_TRANSMISSION));
    describe_substrate(&base, layers.through, out);
    if (!uniforms->base)
        return;

    vfloat open = lerp(1.0f, texture_of(uniforms, P_OCCLUSION_MAP, in).rgb.x,
                       number_of(uniforms, P_OCCLUSION_STRENGTH));
    vfloat solid = open * (1.0f - base.transmission * (1.0f - base.metallic));
    out->occlusion = solid;
    if (layers.lit_by || transmits)
        add_substrate(&base, out, &layers);
    if (layers.lit_by) {
        out->occlusion = open * layers.through * (1.0f - base.transmission);
        /* The pipeline's indirect light lacks the rest of the ambient, and what the harmonics miss. */
        vfloat3 rest = scale3(splat3(uniforms->ambient), solid - out->occlusion);
        if (uniforms->harmonics)
            rest = add3(rest, scale3(sub3(layers.irradiance, environment_harmonics(scene, out->normal)),
                                     out->occlusion));
        rest = add3(scale3(layers.reflection, open), mul3(out->albedo, rest));
        out->emission = add3(out->emission, uniforms->occlusion ? scale3(rest, in->openness) : rest);
    }
    if (transmits && uniforms->grab) /* the other buffers are drawn without grabs */
        add_transmitted(uniforms, in, out, base.roughness, layers.through * base.transmission);
}

static void standard_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    layered_surface(uniforms, in, out, false);
}

static vfloat3 standard_normal(const struct uniforms *uniforms, const struct fragments *in)
{
    return mapped_normal(uniforms, in, P_BUMP_MAP, P_BUMP_SCALE);
}

static const struct surface_code standard_code = {.needs_for = standard_needs,
                                                  .surface = standard_surface,
                                                  .normal = standard_normal,
                                                  .light = standard_light};
PROGRAM(standard, .name = "Standard", .summary = "glTF's physically based material.",
        .properties = standard_properties, .property_count = P_TRANSMISSION - P_COMMON_COUNT, .lit = true,
        .code = &standard_code);

static void transmission_surface(const struct uniforms *uniforms, const struct fragments *in,
                                 struct surface *out)
{
    layered_surface(uniforms, in, out, true);
}

static void keep_coverage(const struct uniforms *uniforms, const struct surface *surface,
                          const struct reflected *sum, vcolor *color)
{
    (void)sum;
    if (uniforms->base)
        color->a = saturate(surface->alpha);
}

static const struct surface_code transmission_code = {.needs_for = standard_needs,
                                                      .surface = transmission_surface,
                                                      .normal = standard_normal,
                                                      .finish = keep_coverage,
                                                      .light = standard_light};
PROGRAM(transmission, .name = "Standard/Transmission",
        .summary = "Standard, with what is behind it seen through it, as in glass or a liquid.",
        PROPERTIES(standard_properties), .lit = true, .forward_only = true, .reads_grab = true,
        .blurs_grab = true, .queue = QUEUE_LAST_OPAQUE + 250, .has_mode = true, .mode = MODE_OPAQUE,
        .code = &transmission_code);
