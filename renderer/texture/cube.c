/* Cube textures, resampled from six flat ones or from a panorama. */
#include "renderer/texture/texels.h"

/* The largest side keeps texel numbers within 31 bits. A tiny panorama still needs enough texels for its
 * bands to curve. */
enum { LARGEST_SIDE = 8192, SMALLEST_PANORAMA_SIDE = 64 };

/* The sources are laid out for a left-handed space, which is ours mirrored in z: front and back change
 * places, and each face is flipped along the axis that follows z, or that follows x if neither does. */
static void copy_face_row(void *context, const struct face *face, int face_index, int y)
{
    const struct texture *const *sources = context;
    struct face from = texture_face(sources[face_index < 4 ? face_index : face_index ^ 1], 0, 0);
    bool flips_rows = face_index == 2 || face_index == 3;
    bool same_size = from.width == face->width && from.height == face->height;
    int row = flips_rows ? face->height - 1 - y : y;
    float across = (float)from.width / (float)face->width, down = (float)from.height / (float)face->height;
    for (int x = 0; x < face->width; x++) {
        int column = flips_rows ? x : face->width - 1 - x;
        face_store(face, x, y,
                   same_size ? face_load(&from, column, row)
                             : face_sample(&from, ((float)column + 0.5f) * across, ((float)row + 0.5f) * down,
                                           false));
    }
}

struct texture *texture_create_cube(const struct texture *const faces[6], const struct workspace *work)
{
    enum texel_format format = TEXELS_Q15;
    bool opaque = true;
    int side = 1;
    for (int i = 0; i < 6; i++) {
        side = min_int(max_int(side, max_int(faces[i]->width, faces[i]->height)), LARGEST_SIDE);
        format = faces[i]->format == TEXELS_FLOAT ? TEXELS_FLOAT : format;
        opaque &= faces[i]->opaque;
    }
    struct texture *cube = texture_allocate(format, side, side, 6, false, work);
    if (!cube)
        return NULL;
    cube->opaque = opaque;
    return texture_complete(cube, texture_fill_level(cube, 0, 1, copy_face_row, (void *)faces, work), work);
}

/* atan2 in turns, by Abramowitz and Stegun 4.4.47: several times faster than the C library's, and the same
 * on every machine. */
static float turns_of(float y, float x)
{
    float t = min_float(fabsf(x), fabsf(y)) / max_float(max_float(fabsf(x), fabsf(y)), 1e-30f), t2 = t * t;
    float turns = t *
                  (0.999866f + t2 * (-0.3302995f + t2 * (0.180141f + t2 * (-0.085133f + t2 * 0.0208351f)))) *
                  (0.5f / PI_F);
    turns = fabsf(y) > fabsf(x) ? 0.25f - turns : turns;
    return copysignf(x < 0 ? 0.5f - turns : turns, y);
}

static void project_row(void *context, const struct face *face, int face_index, int y)
{
    /* For each face: its axis, then the directions of its columns and rows. */
    static const vec3 frames[6][3] = {
        {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
        {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
        {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
    };
    const struct face *panorama = context;
    const vec3 *frame = frames[face_index];
    float step = 2 / (float)face->width;
    vec3 middle = vec3_add(frame[0], vec3_scale(frame[2], ((float)y + 0.5f) * step - 1));
    for (int x = 0; x < face->width; x++) {
        vec3 d = vec3_add(middle, vec3_scale(frame[1], ((float)x + 0.5f) * step - 1));
        float u = turns_of(d.z, d.x) + 0.5f, v = 2 * turns_of(sqrtf(d.x * d.x + d.z * d.z), d.y);
        face_store(face, x, y,
                   face_sample(panorama, u * (float)panorama->width, v * (float)panorama->height, true));
    }
}

struct texture *texture_create_cube_from_panorama(const struct texture *panorama,
                                                  const struct workspace *work)
{
    int side = max_int(max_int(panorama->width / 4, panorama->height / 2), SMALLEST_PANORAMA_SIDE);
    struct texture *cube = texture_allocate(panorama->format, side, side, 6, false, work);
    if (!cube)
        return NULL;
    cube->opaque = panorama->opaque;
    struct face source = texture_face(panorama, 0, 0);
    return texture_complete(cube, texture_fill_level(cube, 0, 4, project_row, &source, work), work);
}
