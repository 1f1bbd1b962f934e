/* Prepares an environment: fills the specular cube's sharp level, sums it into patches, and works out the
 * rough levels and the diffuse harmonics from those. */
#include "renderer/environment/prefilter.h"

#include "renderer/base/block.h"

#include <stdlib.h>

/* The studio has no fine detail, and every command-line preview waits for it. */
enum { PANORAMA_SIDE = 256, STUDIO_SIDE = 128 };

SIMD_DECLARE(block_from_sky, resample_block);
SIMD_DECLARE(block_of_studio, studio_block);
SIMD_DECLARE(block_from_patches, convolve_block);

/* One heap block; the cube's texels follow it. */
struct stored_environment {
    struct environment environment;
    struct texture cube, last_level;
    struct texture *sky; /* NULL for the studio */
    _Alignas(16) vec4 texels[];
};

struct prefilter {
    struct stored_environment *stored;
    struct patch *patches;
    enum simd_level simd;
    int level;
};

static void fill_block_row(void *context, size_t index, int slot)
{
    (void)slot;
    const struct prefilter *filter = context;
    int side = filter->stored->cube.width >> filter->level, row = (int)index * BLOCK_SIDE;
    struct cube_block block = {&filter->stored->cube, filter->level, row / side, 0, row % side};
    for (; block.x < side; block.x += BLOCK_SIDE) {
        if (filter->level)
            SIMD_PICK(filter->simd, convolve_block)(&block, filter->patches);
        else if (filter->stored->sky)
            SIMD_PICK(filter->simd, resample_block)(&block, filter->stored->sky);
        else
            SIMD_PICK(filter->simd, studio_block)(&block);
    }
}

/* Gives an outer texel the value that an earlier face has for the same direction. */
static void copy_from_earlier_face(const struct texture *cube, int level, int face, int x, int y)
{
    int side = cube->width >> level;
    float middle = (float)(side - 1) / 2;
    vec3 direction = face_direction(face, texel_place((float)x, side), texel_place((float)y, side));
    for (int other = 0; other < face; other++) {
        const struct cube_face *axes = &cube_faces[other];
        if (vec3_dot(direction, axes->normal) != 1)
            continue;
        *cube_texel(cube, level, face, x, y) =
            *cube_texel(cube, level, other, (int)((vec3_dot(direction, axes->right) + 1) * middle + 0.5f),
                        (int)((vec3_dot(direction, axes->down) + 1) * middle + 0.5f));
        return;
    }
}

static void join_faces(const struct texture *cube, int level)
{
    int last = (cube->width >> level) - 1;
    for (int face = 0; face < 6; face++) {
        for (int y = 0; y <= last; y++) {
            for (int x = 0; x <= last; x += y == 0 || y == last ? 1 : last)
                copy_from_earlier_face(cube, level, face, x, y);
            *cube_texel(cube, level, face, last + 1, y) = *cube_texel(cube, level, face, 0, y);
        }
    }
}

static bool fill_level(struct prefilter *filter, int level, const struct workspace *work)
{
    filter->level = level;
    if (!workspace_run(work, 6 * (filter->stored->cube.width >> level) / BLOCK_SIDE, fill_block_row, filter))
        return false;
    join_faces(&filter->stored->cube, level);
    return true;
}

static void gather_face(void *context, size_t face, int slot)
{
    (void)slot;
    const struct prefilter *filter = context;
    patches_gather(filter->patches, &filter->stored->cube, (int)face);
}

static bool prefilter(struct stored_environment *stored, const struct workspace *work)
{
    struct prefilter filter = {stored, malloc(PATCH_COUNT * sizeof(struct patch)), work->simd, 0};
    bool done =
        filter.patches && fill_level(&filter, 0, work) && workspace_run(work, 6, gather_face, &filter);
    for (int level = 1; done && level < ENVIRONMENT_LEVELS; level++)
        done = fill_level(&filter, level, work);
    if (done)
        patches_to_harmonics(filter.patches, stored->environment.diffuse);
    free(filter.patches);
    return done;
}

/* Takes over `sky`. */
static struct environment *create(struct texture *sky, int side, const struct workspace *work)
{
    struct texture cube = {0};
    size_t bytes = sizeof(struct stored_environment) + sizeof(vec4) +
                   texture_lay_out(&cube, TEXELS_FLOAT, side, side, 6, false);
    struct stored_environment *stored = block_create(bytes, work);
    if (!stored) {
        texture_destroy(sky);
        return NULL;
    }
    cube.levels = ENVIRONMENT_LEVELS;
    cube.opaque = true;
    cube.texels = stored->texels;
    stored->cube = cube;
    stored->last_level =
        (struct texture){.opaque = true, .texels = cube_texel(&cube, ENVIRONMENT_LEVELS - 1, 0, 0, 0)};
    int last_side = side >> (ENVIRONMENT_LEVELS - 1);
    texture_lay_out(&stored->last_level, TEXELS_FLOAT, last_side, last_side, 6, true);
    stored->sky = sky;
    stored->environment = (struct environment){.sky = sky ? sky : &stored->cube,
                                               .specular = &stored->cube,
                                               .irradiance = &stored->last_level,
                                               .size_bytes = bytes + (sky ? sky->size_bytes : 0)};
    if (prefilter(stored, work))
        return &stored->environment;
    environment_destroy(&stored->environment);
    return NULL;
}

struct environment *environment_create(const struct texture *panorama, const struct workspace *work)
{
    struct texture *sky = texture_create_cube_from_panorama(panorama, work);
    return sky ? create(sky, PANORAMA_SIDE, work) : NULL;
}

struct environment *environment_create_studio(const struct workspace *work)
{
    return create(NULL, STUDIO_SIDE, work);
}

void environment_destroy(struct environment *environment)
{
    struct stored_environment *stored = (struct stored_environment *)environment;
    if (stored)
        texture_destroy(stored->sky);
    free(stored);
}
