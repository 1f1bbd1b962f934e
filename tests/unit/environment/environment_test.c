#include "renderer/environment/prefilter.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 256, HEIGHT = 128 };

typedef float sky_function(vec3 direction);

static vec3 panorama_direction(int x, int y)
{
    float around = (((float)x + 0.5f) / WIDTH - 0.5f) * 2 * PI_F, down = ((float)y + 0.5f) / HEIGHT * PI_F;
    return (vec3){sinf(down) * cosf(around), cosf(down), sinf(down) * sinf(around)};
}

static struct environment *environment_of(sky_function *sky)
{
    struct runner runner = runner_serial();
    struct workspace work = {NULL, &runner, simd_detect()};
    vec4 *pixels = calloc((size_t)WIDTH * HEIGHT, sizeof *pixels);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        float light = sky(panorama_direction(i % WIDTH, i / WIDTH));
        pixels[i] = (vec4){light, light / 2, 0, 1};
    }
    struct texture *panorama = texture_create(&(struct bitmap){PIXELS_FLOAT, WIDTH, HEIGHT, pixels},
                                              (struct texture_options){0}, &work);
    struct environment *environment = environment_create(panorama, &work);
    cr_assert(environment);
    texture_destroy(panorama);
    free(pixels);
    return environment;
}

static float quadratic_sky(vec3 d)
{
    return 2 + 0.6f * d.x - 0.3f * d.y + 0.9f * d.z + 0.8f * d.x * d.y - 0.4f * d.y * d.z + 0.2f * d.z * d.x +
           0.4f * (d.x * d.x - d.y * d.y) + 0.1f * (3 * d.z * d.z - 1);
}

Test(environment, harmonics_are_the_sky_scaled_by_the_cosine_lobe)
{
    const float expected[9] = {2, 0.4f, -0.2f, 0.6f, 0.2f, -0.1f, 0.05f, 0.1f, 0.025f};
    struct environment *environment = environment_of(quadratic_sky);
    for (int i = 0; i < 9; i++) {
        cr_expect_float_eq(environment->diffuse[i].x, expected[i], 0.005, "term %d is %g", i,
                           environment->diffuse[i].x);
        cr_expect_float_eq(environment->diffuse[i].y, expected[i] / 2, 0.005);
        cr_expect_eq(environment->diffuse[i].z, 0);
    }
    environment_destroy(environment);
}

static float sunny_sky(vec3 d)
{
    return 0.3f + 0.2f * d.y + 200 * expf(500 * (vec3_dot(d, (vec3){0.6f, 0.64f, 0.48f}) - 1));
}

static double brute_force_lobe(vec3 normal, double roughness)
{
    double light = 0, total = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        vec3 toward = panorama_direction(i % WIDTH, i / WIDTH);
        double half_cosine = vec3_dot(normal, vec3_normalize(vec3_add(normal, toward)));
        double root = half_cosine * half_cosine * (pow(roughness, 4) - 1) + 1;
        double weight = fmax(vec3_dot(normal, toward), 0) / (root * root) * sqrtf(1 - toward.y * toward.y);
        light += weight * sunny_sky(toward);
        total += weight;
    }
    return light / total;
}

Test(environment, rough_levels_are_the_ggx_convolution)
{
    struct environment *environment = environment_of(sunny_sky);
    for (int level = 1; level < ENVIRONMENT_LEVELS; level++) {
        int side = environment->specular->width >> level;
        for (int i = 0; i < 96; i++) {
            int face = i / 16, x = i % 4 * (side - 1) / 3, y = i / 4 % 4 * (side - 1) / 3;
            vec3 normal = face_direction(face, texel_place((float)x, side), texel_place((float)y, side));
            double expected = brute_force_lobe(vec3_normalize(normal), level / (ENVIRONMENT_LEVELS - 1.0));
            float actual = cube_texel(environment->specular, level, face, x, y)->x;
            cr_expect_float_eq(actual, expected, 0.04 * expected, "level %d: %g, not %g", level, actual,
                               expected);
        }
    }
    environment_destroy(environment);
}

static struct environment *studio_at(enum simd_level simd)
{
    struct runner runner = runner_serial();
    return environment_create_studio(&(struct workspace){NULL, &runner, simd});
}

Test(environment, neighbouring_faces_share_their_edge)
{
    struct environment *studio = studio_at(simd_detect());
    for (int level = 0; level < ENVIRONMENT_LEVELS; level++) {
        int last = (studio->specular->width >> level) - 1;
        for (int i = 0; i <= last; i++) {
            /* +Z meets +X on its right and +Y above. */
            cr_expect_eq(cube_texel(studio->specular, level, 4, last, i)->x,
                         cube_texel(studio->specular, level, 0, 0, i)->x);
            cr_expect_eq(cube_texel(studio->specular, level, 4, i, 0)->x,
                         cube_texel(studio->specular, level, 2, i, last)->x);
        }
    }
    environment_destroy(studio);
}

static bool same_bytes(const void *one, const void *other, size_t size)
{
    return memcmp(one, other, size) == 0;
}

Test(environment, every_instruction_set_gives_the_same_bits)
{
    struct environment *plain = studio_at(SIMD_BASELINE);
    const vec4 *first = plain->specular->texels,
               *end = cube_texel(plain->specular, ENVIRONMENT_LEVELS - 1, 6, 0, 0);
    for (enum simd_level simd = SIMD_AVX2; simd <= simd_detect(); simd++) {
        struct environment *wide = studio_at(simd);
        cr_expect(same_bytes(first, wide->specular->texels, (size_t)(end - first) * sizeof *first));
        cr_expect(same_bytes(plain->diffuse, wide->diffuse, sizeof plain->diffuse));
        environment_destroy(wide);
    }
    cr_expect(plain->diffuse[0].x == plain->diffuse[0].z && plain->diffuse[2].x > 0,
              "neutral, and lit from above");
    environment_destroy(plain);
}
