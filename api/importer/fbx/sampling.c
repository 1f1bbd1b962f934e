#include "api/importer/fbx/sampling.h"

#include <stdlib.h>

/* Keys as close as frames are baked already, and their angles may wrap round from one to the next. */
static const double FRAME_SECONDS = 1 / 23.0;
static const double FINEST_SECONDS = 1 / 120.0, STEP_SECONDS = 1e-4, TOLERANCE = 1e-3;
enum { MAX_HALVINGS = 12, MAX_REPEATED_TIMES = 4096 };

static void add_time(struct sampling *sampling, double seconds)
{
    if (seconds >= sampling->take->start && seconds <= sampling->take->stop)
        *LIST_ADD(sampling->times) = seconds;
}

static void add_curve(struct sampling *sampling, const struct curve *curve)
{
    if (!curve || curve->is_constant)
        return;
    for (size_t i = 0; i < curve->keys.count; i++) {
        const struct key *key = &curve->keys.items[i];
        add_time(sampling, key->seconds);
        if (i + 1 < curve->keys.count && key->kind >= SPAN_HOLD && key->value != key[1].value)
            add_time(sampling,
                     key->kind == SPAN_HOLD ? key[1].seconds - STEP_SECONDS : key->seconds + STEP_SECONDS);
    }
    if (!curve_goes_on(curve, 0) && !curve_goes_on(curve, 1))
        return;
    double step =
        fmax(2 * FRAME_SECONDS, (sampling->take->stop - sampling->take->start) / MAX_REPEATED_TIMES);
    for (int i = 0; i < MAX_REPEATED_TIMES; i++)
        add_time(sampling, sampling->take->start + i * step);
}

void sampling_add_keys(struct sampling *sampling, const struct fbx_object *object, const char *property)
{
    for (const struct motion *motion = object->motions; motion; motion = motion->next) {
        if (strcmp(motion->property, property) != 0)
            continue;
        for (int i = 0; i < 3; i++)
            add_curve(sampling, motion->curves[i]);
        add_curve(sampling, motion->layer.weight_curve);
    }
}

static void add_sample(struct sampling *sampling, double seconds, const double *values)
{
    *LIST_ADD(sampling->seconds) = (float)(seconds - sampling->take->start);
    float *added = LIST_EXTEND(sampling->values, sampling->width);
    for (size_t i = 0; i < sampling->width; i++)
        added[i] = (float)values[i];
}

/* Tried at two uneven places, so that neither an S-shaped curve nor whole turns pass for a line. */
static bool is_straight(const struct sampling *sampling, double start, double end, const double *from,
                        const double *to, double *scratch)
{
    static const double shares[] = {0.29, 0.67};
    for (size_t k = 0; k < COUNT_OF(shares); k++) {
        sampling->evaluate(sampling->subject, start + shares[k] * (end - start), scratch);
        for (size_t i = 0; i < sampling->width; i++) {
            double size = fmax(fabs(to[i] - from[i]), sampling->sizes ? sampling->sizes[i] : 1);
            if (fabs(from[i] + shares[k] * (to[i] - from[i]) - scratch[i]) > TOLERANCE * size)
                return false;
        }
    }
    return true;
}

/* Adds the samples strictly between two. `scratch` has room for a sample for each halving left. */
static void refine(struct sampling *sampling, double start, double end, const double *from, const double *to,
                   double *scratch, int halvings)
{
    if (!halvings || end - start < 2 * FINEST_SECONDS || is_straight(sampling, start, end, from, to, scratch))
        return;
    double middle = (start + end) / 2;
    sampling->evaluate(sampling->subject, middle, scratch);
    refine(sampling, start, middle, from, scratch, scratch + sampling->width, halvings - 1);
    add_sample(sampling, middle, scratch);
    refine(sampling, middle, end, scratch, to, scratch + sampling->width, halvings - 1);
}

static int compare_times(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return a < b ? -1 : a > b;
}

void sampling_run(struct sampling *sampling)
{
    *LIST_ADD(sampling->times) = sampling->take->start;
    *LIST_ADD(sampling->times) = sampling->take->stop;
    const double *times = sampling->times.items;
    qsort(sampling->times.items, sampling->times.count, sizeof(double), compare_times);
    size_t width = sampling->width;
    double *from = allocate(width, (2 + MAX_HALVINGS) * sizeof(double)), *to = from + width;
    for (size_t i = 0; i < sampling->times.count; i++) {
        if (i && times[i] == times[i - 1])
            continue;
        sampling->evaluate(sampling->subject, times[i], to);
        if (i && times[i] - times[i - 1] > FRAME_SECONDS)
            refine(sampling, times[i - 1], times[i], from, to, to + width, MAX_HALVINGS);
        add_sample(sampling, times[i], to);
        memcpy(from, to, width * sizeof(double));
    }
    free(from);
}

void sampling_free(struct sampling *sampling)
{
    LIST_FREE(sampling->times);
    LIST_FREE(sampling->seconds);
    LIST_FREE(sampling->values);
}
