/* The terms of glTF's BRDF, and their integrals over a uniform sky. Each BRDF term is times π. `alpha` is the
 * roughness squared. */
#pragma once

#include "renderer/base/lane_maths.h"

/* Schlick's Fresnel weight, (1 - cosine)⁵. */
KERNEL vfloat grazing_weight(vfloat cosine)
{
    vfloat x = positive(1.0f - cosine), squared = x * x;
    return squared * squared * x;
}

/* The GGX distribution times the height-correlated Smith visibility. `sine_squared` is 1 - (N·H)². */
KERNEL vfloat ggx_lobe(vfloat alpha_squared, vfloat sine_squared, vfloat light_cosine, vfloat view_cosine)
{
    vfloat rest = 1.0f - alpha_squared, root = alpha_squared + sine_squared * rest;
    vfloat masking = light_cosine * vsqrt(view_cosine * view_cosine * rest + alpha_squared) +
                     view_cosine * vsqrt(light_cosine * light_cosine * rest + alpha_squared);
    return 0.5f * alpha_squared / vmax(root * root * masking, 1e-30f);
}

/* The same, rougher along `grain`, a tangent whose length is the anisotropy and is not 0. */
KERNEL vfloat stretched_ggx_lobe(vfloat alpha_squared, vfloat3 grain, vfloat3 normal, vfloat3 light,
                                 vfloat3 view)
{
    vfloat across = vsqrt(alpha_squared), along = lerp(across, 1.0f, dot3(grain, grain)),
           area = along * across;
    vfloat3 t = normalize3(grain), b = cross3(normal, t), halfway = normalize3(add3(light, view));
    vfloat3 h = {across * dot3(t, halfway), along * dot3(b, halfway), area * dot3(normal, halfway)};
    vfloat3 l = {along * dot3(t, light), across * dot3(b, light), positive(dot3(normal, light))};
    vfloat3 v = {along * dot3(t, view), across * dot3(b, view), vmax(dot3(normal, view), 1e-4f)};
    vfloat root = area / vmax(dot3(h, h), 1e-15f);
    return 0.5f * area * root * root / vmax(l.z * vsqrt(dot3(v, v)) + v.z * vsqrt(dot3(l, l)), 1e-8f);
}

/* The Charlie distribution times Ashikhmin's visibility. */
KERNEL vfloat sheen_lobe(vfloat inverse_alpha, vfloat sine_squared, vfloat light_cosine, vfloat view_cosine)
{
    return (2.0f + inverse_alpha) * vpow(sine_squared, 0.5f * inverse_alpha) /
           vmax(8.0f * (light_cosine + view_cosine - light_cosine * view_cosine), 1e-6f);
}

/* The sum of terms[i][j] x^i y^j. */
KERNEL vfloat bicubic(const float terms[4][4], vfloat x, vfloat y)
{
    vfloat sum = vf(0.0f);
#pragma GCC unroll 4
    for (int i = 3; i >= 0; i--)
        sum = sum * x + (terms[i][0] + y * (terms[i][1] + y * (terms[i][2] + y * terms[i][3])));
    return sum;
}

/* What a GGX lobe reflects in one bounce: f0 × (all - grazing) + f90 × grazing. */
struct ggx_albedo {
    vfloat all, grazing;
};

/* Least-squares fits to the integrals, within 0.015 for a cosine above 0.1. */
KERNEL struct ggx_albedo ggx_albedo(vfloat view_cosine, vfloat alpha)
{
    static const float lost[4][4] = {{-0.2729f, -0.0259f, 0.6972f, -0.3181f},
                                     {3.4681f, 2.7419f, -10.4011f, 3.2436f},
                                     {-6.619f, -13.4765f, 39.5141f, -2.0276f},
                                     {3.4344f, 14.2104f, -22.6116f, -15.568f}};
    static const float grazing[4][4] = {{-0.0126f, 0.7279f, -1.4699f, 0.3527f},
                                        {-0.0811f, -0.9285f, 3.1254f, 1.9917f},
                                        {0.2448f, 7.0281f, -14.1021f, -0.8033f},
                                        {0.8494f, -6.7386f, 10.5462f, 0.5135f}};
    vfloat blur = alpha / (view_cosine + alpha), slant = (1.0f - view_cosine) / (1.0f + 2.0f * alpha);
    vfloat all = 1.0f - saturate(blur * bicubic(lost, blur, view_cosine));
    return (struct ggx_albedo){all, vclamp(slant * slant * bicubic(grazing, slant, blur), 0.0f, all)};
}

/* What a white sheen lobe reflects: the height of its peak, times a least-squares fit. */
KERNEL vfloat sheen_albedo(vfloat view_cosine, vfloat roughness)
{
    static const float terms[4][4] = {{-0.2393f, 1.291f, -0.9433f, 0.505f},
                                      {2.5324f, -9.9815f, 11.6648f, -4.3442f},
                                      {-5.9312f, 26.5601f, -35.4569f, 14.6511f},
                                      {3.8279f, -18.9914f, 27.1777f, -11.967f}};
    vfloat alpha = roughness * roughness;
    vfloat peak = vpow(0.5f + 0.5f * vsqrt(1.0f - view_cosine * view_cosine), 0.5f / alpha);
    return saturate(peak / (view_cosine + alpha) * bicubic(terms, vsqrt(view_cosine), roughness));
}
