/* One number as a function of time. */
#pragma once

#include "api/importer/fbx/document.h"

enum span_kind { SPAN_LINEAR, SPAN_CUBIC, SPAN_HOLD, SPAN_NEXT /* has the next key's value at once */ };

/* A key, and the span that follows it. */
struct key {
    double seconds, value;
    float slopes[2], weights[2]; /* at the span's start and end; a weight is a share of its time */
    enum span_kind kind;
    uint32_t flags;
    float
        shaping[3]; /* where slopes are not given: tension, continuity and bias, or only a bias in percent */
};

/* What a curve does beyond its keys. */
struct extrapolation {
    double type;  /* a letter */
    double count; /* of repeats; negative for no end */
};

struct curve {
    LIST(struct key) keys; /* at least one, in order of time */
    struct extrapolation beyond[2];
    bool is_constant;
};

/* From an AnimationCurve, or a take's Channel. NULL if it has no keys. */
struct curve *curve_read(const struct document *document, struct element *element);
double curve_at(const struct curve *curve, double seconds);
/* Whether it still changes before (0) or after (1) its keys. */
bool curve_goes_on(const struct curve *curve, int side);
