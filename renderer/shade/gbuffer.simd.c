/* The G-buffer and light buffer of the deferred and prepass paths. Like the rest of a tile they hold every
 * sample and never leave the cache. A sample keeps its draw as a material id, so each program is lit by its
 * own model. */
#include "renderer/shade/shade.h"

struct gbuffer_sample {
    vint draw;     /* an index into `draws`, or NOTHING_PENDING once it is lit */
    vint triangle; /* equal samples of a pixel are lit once */
    struct unlit_point point;
};

struct gbuffer {
    struct gbuffer_sample *samples; /* these two at [block * samples + sample] */
    struct reflected *light;
    bool light_cleared;
    const struct draw **draws;
};

static int sample_count(const struct tile *tile)
{
    return tile->block_count * tile->samples;
}

static struct gbuffer *gbuffer_create(const struct tile *tile)
{
    struct arena *arena = tile->job->work->arena;
    struct gbuffer *gbuffer = ARENA_NEW(arena, struct gbuffer, 1);
    if (!gbuffer)
        return NULL;
    gbuffer->samples = ARENA_NEW(arena, struct gbuffer_sample, sample_count(tile));
    gbuffer->light = arena_take_raw(arena, (size_t)sample_count(tile), sizeof(struct reflected));
    gbuffer->draws = arena_take_raw(arena, (size_t)tile->job->draw_count, sizeof *gbuffer->draws);
    if (!gbuffer->samples || !gbuffer->light || !gbuffer->draws)
        return NULL;
    for (int i = 0; i < sample_count(tile); i++)
        gbuffer->samples[i].draw = vi(NOTHING_PENDING);
    return gbuffer;
}

void gbuffer_forget(struct tile *tile)
{
    if (tile->gbuffer)
        tile->gbuffer->light_cleared = false;
}

void gbuffer_store(struct tile *tile, const struct queue *queue)
{
    if (!tile->gbuffer && !(tile->gbuffer = gbuffer_create(tile)))
        return;
    struct gbuffer *gbuffer = tile->gbuffer;
    int at = 0, channels = point_channels(queue->draw);
    gbuffer->draws[queue->draw->number] = queue->draw;
    for (const struct span *span = queue->spans; span < queue->spans + queue->span_count; span++) {
        for (int s = 0; s < tile->samples; s++) {
            struct gbuffer_sample *sample = &gbuffer->samples[span->block * tile->samples + s];
            vmask covered = mask_from_bits(span->covered[s]);
            vfloat *stored = (vfloat *)&sample->point;
            sample->draw = int_pick(covered, queue->draw->number, sample->draw);
            sample->triangle =
                int_pick(covered, (vint)unpack_lanes(queue->triangles + at, span->lanes), sample->triangle);
            for (int k = 0; k < channels && span->covered[s]; k++)
                stored[k] = pick(covered, unpack_lanes(&tile->shaded[k][at], span->lanes), stored[k]);
        }
        at += __builtin_popcount(span->lanes);
    }
}

/* Lights some lanes of one sample, all of one draw, and gives the result to that triangle's later samples. */
static void light_lanes(struct tile *tile, int block, int sample, int number)
{
    struct gbuffer *gbuffer = tile->gbuffer;
    struct gbuffer_sample *samples = &gbuffer->samples[(ptrdiff_t)block * tile->samples];
    const struct draw *draw = gbuffer->draws[number];
    vmask lanes = int_equal(samples[sample].draw, number);
    struct span span = {.block = (uint16_t)block, .lanes = (uint16_t)mask_bits(lanes), .whole = sample == 0};
    struct reflected sum = {0};
    if (draw->light_count)
        draw->code->light(draw, &samples[sample].point.surface,
                          (struct light_list){draw->lights, draw->light_count}, &sum);
    for (int s = sample; s < tile->samples; s++) {
        vmask same = lanes & int_equal(samples[s].draw, number) &
                     int_equal(samples[s].triangle, samples[sample].triangle);
        struct reflected *light = &gbuffer->light[block * tile->samples + s];
        samples[s].draw = int_pick(same, NOTHING_PENDING, samples[s].draw);
        *light = (struct reflected){pick3(same, sum.diffuse, light->diffuse),
                                    pick3(same, sum.specular, light->specular)};
        span.covered[s] = (uint16_t)mask_bits(same);
        span.whole &= span.covered[s] == span.lanes;
    }
    if (draw->pass->light_mode == PASS_DEFERRED) {
        vcolor color = shade_compose(draw, &samples[sample].point, &sum);
        merge_span(tile, draw, &span, &color);
    }
}

void gbuffer_light(struct tile *tile)
{
    struct gbuffer *gbuffer = tile->gbuffer;
    if (!gbuffer)
        return;
    if (!gbuffer->light_cleared)
        memset(gbuffer->light, 0, (size_t)sample_count(tile) * sizeof *gbuffer->light);
    gbuffer->light_cleared = true;
    for (int i = 0; i < sample_count(tile) && !workspace_stopped(tile->job->work); i++) {
        const vint *draws = &gbuffer->samples[i].draw;
        for (unsigned waiting; (waiting = mask_bits(int_less(NOTHING_PENDING, *draws)));)
            light_lanes(tile, i / tile->samples, i % tile->samples, (*draws)[__builtin_ctz(waiting)]);
    }
}

struct reflected gbuffer_read_light(const struct tile *tile, vint places)
{
    struct reflected sum = {0};
    if (!tile->gbuffer || !tile->gbuffer->light_cleared)
        return sum;
    enum { CHANNELS = sizeof sum / sizeof(vfloat) };
    vint x = places & 0xff, y = places >> 8 & 0xff;
    vint block = (y >> BLOCK_Y_SHIFT << tile->row_shift) + (x >> BLOCK_X_SHIFT);
    vint lane = (y & (BLOCK_HEIGHT - 1)) << BLOCK_X_SHIFT | (x & (BLOCK_WIDTH - 1));
    vint index = (block * tile->samples + (places >> 16)) * (CHANNELS * LANES) + lane;
    for (int k = 0; k < CHANNELS; k++)
        ((vfloat *)&sum)[k] = gather((const float *)tile->gbuffer->light, index + k * LANES);
    return sum;
}
