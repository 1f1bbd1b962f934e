/* One run of a routine over a group of vertices or fragments, as every back end takes it. */
#pragma once

#include "renderer/ssa/ssa.h"

/* A plane is one word for each of a group's items, 64-byte aligned. */
enum { EXECUTOR_GROUP = 128 };

/* One READ, for `count` consecutive items from the group's first-th; both are multiples of the vector's
 * lanes. Operands and results point to those items, and may hold any bits. */
struct texture_read {
    int texture;
    enum ssa_read_form form;
    unsigned channels; /* a bit for each result that is used; the others are NULL */
    int first, count;
    const float *operands[SSA_MAX_OPERANDS];
    float *results[SSA_READ_RESULTS];
};

struct execution {
    const uint32_t *words; /* the uniform block */
    const float *inputs;   /* a plane for each of the routine's inputs */
    float *outputs;        /* a plane for each of its output slots */
    void *scratch;         /* 64-byte aligned */
    int count; /* a multiple of the vector's lanes; the caller fills spare lanes with real items */
    /* The instructions that loops may spend: a round costs the loop's length, however many items take it. */
    int64_t max_steps;
    void *context;
    void (*read)(void *context, const struct texture_read *read);
    bool (*stopped)(void *context); /* asked at least every millisecond or so inside loops */
};

enum execution_result { EXECUTION_DONE, EXECUTION_STOPPED, EXECUTION_OUT_OF_STEPS };
