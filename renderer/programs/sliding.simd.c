/* Unlit programs that move their texture. Where they can, they move the vertices' uvs, so that cutouts and
 * shadows follow. */
#include "renderer/programs/techniques.h"

static void mirror_vertex(const struct uniforms *uniforms, struct vertices *vertices)
{
    (void)uniforms;
    vertices->u = 1.0f - vertices->u;
}

static const struct surface_code mirror_code = {.vertex = mirror_vertex, .surface = plain_unlit_surface};
PROGRAM(mirror, .name = "Mirror",
        .summary = "Shows _MainTex, usually a second camera's, flipped left to right.",
        .no_shadow_caster = true, .hides_from_own_camera = true, .code = &mirror_code);

enum { P_COLUMNS = P_COMMON_COUNT, P_ROWS, P_FRAME_RATE };

static const struct property flipbook_properties[] = {
    {"_HorizontalAmount", PROPERTY_INTEGER, {.x = 4}, 1, 4096, "The frames in each row of _MainTex."},
    {"_VerticalAmount", PROPERTY_INTEGER, {.x = 4}, 1, 4096, "The rows of frames, played from the top."},
    {"_Speed", PROPERTY_NUMBER, {.x = 30}, -10000, 10000, "Frames each second."},
};

static void flipbook_vertex(const struct uniforms *uniforms, struct vertices *vertices)
{
    float columns = number_of(uniforms, P_COLUMNS), rows = number_of(uniforms, P_ROWS);
    /* The nudge lands a time such as 0.7 s on its own frame, though its float is a little less. */
    double elapsed = (double)uniforms->scene->time * number_of(uniforms, P_FRAME_RATE);
    double frame = floor(elapsed + fabs(elapsed) * 2e-7), row = floor(frame / columns);
    vertices->u = (vertices->u + (float)(frame - row * columns)) / columns;
    vertices->v = (vertices->v + (float)(row - floor(row / rows) * rows)) / rows;
}

static const struct surface_code flipbook_code = {.vertex = flipbook_vertex, .surface = plain_unlit_surface};
PROGRAM(flipbook, .name = "Flipbook", .summary = "Plays the cells of _MainTex as frames, in a loop.",
        PROPERTIES(flipbook_properties), .has_mode = true, .mode = MODE_TRANSPARENT, .code = &flipbook_code);

enum { P_DETAIL_TEX = P_COMMON_COUNT, P_SCROLL_X, P_SCROLL_2X, P_MULTIPLIER };

static const struct property scroll_properties[] = {
    {"_DetailTex",
     PROPERTY_COLOR_TEXTURE,
     {1, 1, 1, 0},
     0,
     0,
     "A nearer layer, laid over _MainTex by its alpha.",
     PROPERTY_LAYER},
    {"_ScrollX", PROPERTY_NUMBER, {.x = 1}, -10000, 10000, "Added to _MainTex's u each second."},
    {"_Scroll2X", PROPERTY_NUMBER, {.x = 1}, -10000, 10000, "Added to _DetailTex's u each second."},
    {"_Multiplier", PROPERTY_NUMBER, {.x = 1}, 0, 10000, "Multiplies the colour."},
};

KERNEL vcolor scrolled_layer(const struct uniforms *uniforms, const struct fragments *in, int texture,
                             int speed)
{
    double travelled = (double)uniforms->scene->time * number_of(uniforms, speed);
    return moved_texture_of(uniforms, texture, in, 1, (float)(travelled - floor(travelled)), 0);
}

static vcolor scrolled_color(const struct uniforms *uniforms, const struct fragments *in)
{
    vcolor far = scrolled_layer(uniforms, in, P_MAIN_TEX, P_SCROLL_X);
    vcolor near = scrolled_layer(uniforms, in, P_DETAIL_TEX, P_SCROLL_2X);
    vfloat3 rgb = scale3(lerp3(far.rgb, near.rgb, near.a), number_of(uniforms, P_MULTIPLIER));
    return tinted(uniforms, in, (vcolor){rgb, lerp(far.a, 1.0f, near.a)});
}

static vmask scroll_keep(const struct uniforms *uniforms, const struct fragments *in)
{
    if (!uniforms->pass->cutout)
        return mask_from_bits(ALL_LANES);
    return greater_equal(scrolled_color(uniforms, in).a, number_of(uniforms, P_CUTOFF));
}

static void scroll_surface(const struct uniforms *uniforms, const struct fragments *in, struct surface *out)
{
    emit_color(out, scrolled_color(uniforms, in));
}

static const struct surface_code scroll_code = {
    .keep = scroll_keep, .own_cutout = true, .surface = scroll_surface};
PROGRAM(scroll, .name = "Scroll", .summary = "Two unlit layers that slide sideways at their own speeds.",
        PROPERTIES(scroll_properties), .code = &scroll_code);

enum { P_MAGNITUDE = P_COMMON_COUNT, P_FREQUENCY, P_INV_WAVE_LENGTH, P_FLOW_SPEED };

static const struct property river_properties[] = {
    {"_Magnitude",
     PROPERTY_NUMBER,
     {.x = 0.25f},
     -1e6f,
     1e6f,
     "How far vertices swing along the object's x."},
    {"_Frequency", PROPERTY_NUMBER, {.x = 1}, -10000, 10000, "The wave's radians each second."},
    {"_InvWaveLength",
     PROPERTY_NUMBER,
     {.x = 1},
     -10000,
     10000,
     "The wave's radians for each unit of x + y + z."},
    {"_Speed", PROPERTY_NUMBER, {.x = 0.5f}, -10000, 10000, "Added to the mesh's v each second."},
};

static void river_vertex(const struct uniforms *uniforms, struct vertices *vertices)
{
    vfloat3 *at = &vertices->position;
    float time = uniforms->scene->time;
    vfloat phase = number_of(uniforms, P_FREQUENCY) * time +
                   number_of(uniforms, P_INV_WAVE_LENGTH) * (at->x + at->y + at->z);
    at->x += number_of(uniforms, P_MAGNITUDE) * vsin(phase);
    vertices->v += number_of(uniforms, P_FLOW_SPEED) * time;
}

static const struct surface_code river_code = {.vertex = river_vertex, .surface = plain_unlit_surface};
PROGRAM(river, .name = "River", .summary = "An unlit surface that meanders while its texture flows.",
        PROPERTIES(river_properties), .cull = CULL_OFF, .has_mode = true, .mode = MODE_TRANSPARENT,
        .code = &river_code);
