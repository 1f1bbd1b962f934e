/* Random stacks of rectangles in random render states, against one sample at a time in plain C. */
#include "tests/unit/frame/rig.h"

enum { LAYERS = 10 };

struct layer {
    float left, top, right, bottom, z;
    float color[4];
    struct render_state state;
};

struct sample {
    float color[4], distance;
    int stencil;
};

static bool holds(enum compare compare, float incoming, float stored)
{
    const bool results[] = {
        [COMPARE_NEVER] = false,
        [COMPARE_LESS] = incoming < stored,
        [COMPARE_EQUAL] = incoming == stored,
        [COMPARE_LESS_EQUAL] = incoming <= stored,
        [COMPARE_GREATER] = stored < incoming,
        [COMPARE_NOT_EQUAL] = incoming != stored,
        [COMPARE_GREATER_EQUAL] = incoming >= stored,
        [COMPARE_ALWAYS] = true,
    };
    return results[compare];
}

static float factor(enum blend_factor which, const float source[4], const float stored[4], int k)
{
    const float factors[] = {
        [BLEND_ZERO] = 0,
        [BLEND_ONE] = 1,
        [BLEND_DST_COLOR] = stored[k],
        [BLEND_SRC_COLOR] = source[k],
        [BLEND_ONE_MINUS_DST_COLOR] = 1 - stored[k],
        [BLEND_SRC_ALPHA] = source[3],
        [BLEND_ONE_MINUS_SRC_COLOR] = 1 - source[k],
        [BLEND_DST_ALPHA] = stored[3],
        [BLEND_ONE_MINUS_DST_ALPHA] = 1 - stored[3],
        [BLEND_SRC_ALPHA_SATURATE] = k == 3 ? 1 : fminf(source[3], 1 - stored[3]),
        [BLEND_ONE_MINUS_SRC_ALPHA] = 1 - source[3],
    };
    return factors[which];
}

static float blended(struct blend blend, const float source[4], const float stored[4], int k)
{
    float a = source[k] * factor(blend.source, source, stored, k),
          b = stored[k] * factor(blend.destination, source, stored, k);
    const float results[] = {[BLEND_ADD] = a + b,
                             [BLEND_SUB] = a - b,
                             [BLEND_REV_SUB] = b - a,
                             [BLEND_MIN] = fminf(source[k], stored[k]),
                             [BLEND_MAX] = fmaxf(source[k], stored[k])};
    return results[blend.op];
}

static void draw_sample(const struct layer *layer, struct sample *sample)
{
    const struct render_state *state = &layer->state;
    const struct stencil *stencil = &state->stencil;
    int old = sample->stencil;
    bool stencil_ok = holds(stencil->compare, (float)(stencil->reference & stencil->read_mask),
                            (float)(old & stencil->read_mask));
    bool depth_ok = holds(state->depth_test, RIG_EYE - layer->z, sample->distance);
    const int next[] = {
        [STENCIL_KEEP] = old,
        [STENCIL_ZERO] = 0,
        [STENCIL_REPLACE] = stencil->reference,
        [STENCIL_INCR_SAT] = old < 255 ? old + 1 : 255,
        [STENCIL_DECR_SAT] = old > 0 ? old - 1 : 0,
        [STENCIL_INVERT] = 255 - old,
        [STENCIL_INCR_WRAP] = (old + 1) % 256,
        [STENCIL_DECR_WRAP] = (old + 255) % 256,
    };
    enum stencil_op op = !stencil_ok ? stencil->fail : !depth_ok ? stencil->depth_fail : stencil->pass;
    sample->stencil = (next[op] & stencil->write_mask) | (old & ~stencil->write_mask);
    if (!stencil_ok || !depth_ok)
        return;
    if (state->depth_write)
        sample->distance = RIG_EYE - layer->z;
    struct sample before = *sample;
    for (int k = 0; k < 4; k++)
        if (state->color_mask >> k & 1)
            sample->color[k] = blended(k < 3 ? state->color : state->alpha, layer->color, before.color, k);
    sample->color[3] = clamp_float(sample->color[3], 0, 1);
}

/* Half of each choice is the usual, so that the short routes are mixed with the general one. */
static int usually(uint64_t *seed, int usual, int count)
{
    return random_below(seed, 2) ? usual : random_below(seed, count);
}

static struct blend random_blend(uint64_t *seed)
{
    return (struct blend){usually(seed, BLEND_SRC_ALPHA, 11), usually(seed, BLEND_ONE_MINUS_SRC_ALPHA, 11),
                          usually(seed, BLEND_ADD, 5)};
}

static struct layer random_layer(uint64_t *seed)
{
    struct layer layer = {.z = (float)random_below(seed, 4), .state = render_state_default()};
    float *sides[] = {&layer.left, &layer.top, &layer.right, &layer.bottom};
    for (int k = 0; k < 4; k++) {
        /* On whole or half pixels, where no sample of four lies. */
        *sides[k] = (float)random_below(seed, RIG_SIDE) / 2 + (k < 2 ? 0 : RIG_SIDE / 2.0f);
        layer.color[k] = (float)random_below(seed, 17) / 16;
    }
    struct render_state *state = &layer.state;
    state->depth_test = usually(seed, COMPARE_LESS_EQUAL, 8);
    state->depth_write = random_below(seed, 2);
    state->color_mask = random_below(seed, 2) ? MASK_RGBA : usually(seed, MASK_RGB, 16);
    if (random_below(seed, 3)) {
        state->color = random_blend(seed);
        state->alpha = random_blend(seed);
    }
    if (random_below(seed, 2))
        state->stencil = (struct stencil){usually(seed, 1, 256),   usually(seed, 255, 256),
                                          usually(seed, 255, 256), usually(seed, COMPARE_ALWAYS, 8),
                                          random_below(seed, 8),   random_below(seed, 8),
                                          random_below(seed, 8)};
    return layer;
}

static vec3 expected_pixel(const struct layer *layers, int x, int y, int samples)
{
    static const float offsets[][2] = {
        {0.375f, 0.125f}, {0.875f, 0.375f}, {0.125f, 0.625f}, {0.625f, 0.875f}};
    vec3 sum = {0, 0, 0};
    for (int s = 0; s < samples; s++) {
        float at_x = (float)x + (samples == 1 ? 0.5f : offsets[s][0]),
              at_y = (float)y + (samples == 1 ? 0.5f : offsets[s][1]);
        struct sample sample = {{0.25f, 0.5f, 0.75f, 1}, RIG_FAR, 0};
        for (const struct layer *layer = layers; layer < layers + LAYERS; layer++)
            if (layer->left <= at_x && at_x < layer->right && layer->top <= at_y && at_y < layer->bottom)
                draw_sample(layer, &sample);
        const float *c = sample.color;
        sum =
            vec3_add(sum, (vec3){clamp_float(c[0], 0, 1), clamp_float(c[1], 0, 1), clamp_float(c[2], 0, 1)});
    }
    return vec3_scale(sum, 1.0f / (float)samples);
}

Test(render_state, blending_depth_and_stencil_follow_their_equations)
{
    uint64_t seed = 4;
    for (int round = 0; round < 120; round++) {
        struct layer layers[LAYERS];
        struct rig *rig = rig_create(round / 2 % (simd_detect() + 1));
        rig->scene.output.samples = round % 2 ? 4 : 1;
        rig->scene.output.background = (vec4){0.25f, 0.5f, 0.75f, 1};
        for (struct layer *layer = layers; layer < layers + LAYERS; layer++) {
            *layer = random_layer(&seed);
            const float *c = layer->color;
            rig_rectangle(rig, layer->left, layer->top, layer->right, layer->bottom, layer->z);
            rig_builtin(rig, "Unlit", PASS_ALWAYS, (vec4){c[0], c[1], c[2], c[3]})->state = layer->state;
        }
        cr_assert_eq(rig_render(rig, NULL), RENDER_OK);
        for (int pixel = round % 3; pixel < RIG_SIDE * RIG_SIDE; pixel += 3)
            rig_expect(rig, pixel % RIG_SIDE, pixel / RIG_SIDE,
                       expected_pixel(layers, pixel % RIG_SIDE, pixel / RIG_SIDE, rig->scene.output.samples));
        rig_destroy(rig);
    }
}
