/* A thin film's interference colours, by Belcour and Barla's "A Practical Extension to Microfacet Theory for
 * the Modeling of Varying Iridescence", as KHR_materials_iridescence sets it out. */
#pragma once

#include "renderer/programs/standard_brdf.h"

struct film {
    vfloat ior, inner_cosine;
    vfloat top;         /* the reflectance of its outer face */
    vfloat3 fringes[2]; /* the colours of the first two orders of interference */
};

/* One Gaussian of the Fourier transform of the eye's XYZ response, for a path difference in nanometres. */
KERNEL vfloat response(vfloat path, float height, float wavenumber, float variance)
{
    vfloat phase = path * (2 * PI_F * 1e-9f);
    float scale = height * sqrtf(2 * PI_F * variance) / 1.0685e-7f;
    return scale * vcos(phase * wavenumber) * vexp2(phase * phase * (-1.442695f * variance));
}

KERNEL vfloat3 fringe_color(vfloat path)
{
    vfloat3 xyz = {
        response(path, 5.4856e-13f, 1.681e6f, 4.3278e9f) + response(path, 9.747e-14f, 2.2399e6f, 4.5282e9f),
        response(path, 4.4201e-13f, 1.7953e6f, 9.3046e9f), response(path, 5.2481e-13f, 2.2084e6f, 6.6121e9f)};
    return (vfloat3){dot3(xyz, splat3((vec3){3.2404542f, -1.5371385f, -0.4985314f})),
                     dot3(xyz, splat3((vec3){-0.969266f, 1.8760108f, 0.041556f})),
                     dot3(xyz, splat3((vec3){0.0556434f, -0.2040259f, 1.0572252f}))};
}

KERNEL vfloat boundary_reflectance(vfloat ior, vfloat other_ior, vfloat cosine)
{
    vfloat root = (ior - other_ior) / (ior + other_ior);
    return lerp(root * root, 1.0f, grazing_weight(cosine));
}

KERNEL struct film film_of(float ior, vfloat thickness_nm, vfloat view_cosine)
{
    struct film film = {.ior = vf(ior)};
    film.inner_cosine = vsqrt(positive(1.0f - (1.0f - view_cosine * view_cosine) / (film.ior * film.ior)));
    film.top = boundary_reflectance(film.ior, vf(1.0f), view_cosine);
    for (int order = 1; order <= 2; order++)
        film.fringes[order - 1] =
            fringe_color(2.0f * (float)order * film.ior * thickness_nm * film.inner_cosine);
    return film;
}

/* One channel's reflectance towards the eye, over a base that alone reflects `facing` head-on. */
KERNEL vfloat film_reflectance(const struct film *film, vfloat facing, vfloat first, vfloat second)
{
    vfloat root = vsqrt(vclamp(facing, 0.0f, 0.9999f)), base_ior = (1.0f + root) / (1.0f - root);
    vfloat bottom = boundary_reflectance(base_ior, film->ior, film->inner_cosine),
           entering = 1.0f - film->top;
    vfloat round_trip = vclamp(film->top * bottom, 1e-5f, 0.9999f);
    vfloat inner = entering * entering * bottom / (1.0f - round_trip);
    /* Light turns half a wave where it reflects off a denser medium. */
    vfloat step = vsqrt(round_trip) * pick(less(base_ior, film->ior), 1.0f, -1.0f);
    return positive(film->top + inner + 2.0f * (inner - entering) * step * (first + step * second));
}

/* The head-on reflectance for which Schlick's curve gives the film's colour at this view. */
KERNEL vfloat3 film_facing(const struct film *film, vfloat3 base, vfloat view_cosine)
{
    const vfloat3 *fringes = film->fringes;
    vfloat3 seen = {film_reflectance(film, base.x, fringes[0].x, fringes[1].x),
                    film_reflectance(film, base.y, fringes[0].y, fringes[1].y),
                    film_reflectance(film, base.z, fringes[0].z, fringes[1].z)};
    vfloat grazing = vmin(grazing_weight(view_cosine), 0.9999f);
    return saturate3(scale3(sub3(seen, gray3(grazing)), 1.0f / (1.0f - grazing)));
}
