/* Turns a function of time into samples that straight lines join closely enough. */
#pragma once

#include "api/importer/fbx/takes.h"

struct sampling {
    const struct take *take;
    size_t width; /* numbers in a sample */
    void (*evaluate)(const void *subject, double seconds, double *values);
    const void *subject;
    /* For each number, the least size that its error is measured against; NULL for all ones. */
    const double *sizes;
    LIST(double) times;  /* of the keys that matter */
    LIST(float) seconds; /* the result, from the take's start */
    LIST(float) values;
};

/* Notes the keys that drive a property. */
void sampling_add_keys(struct sampling *sampling, const struct fbx_object *object, const char *property);
/* Gives at least one sample, and one at the take's end. */
void sampling_run(struct sampling *sampling);
void sampling_free(struct sampling *sampling);
