/* What every stage of one compilation shares: its memory, its names, its limits and its way out.
 *
 * A failure records the problem and jumps to `escape`, so no function of a stage returns an error. Nothing
 * leaks, since all that the stages take belongs to the compilation. */
#pragma once

#include "api/compiler/source/source.h"
#include "api/problem/suggest.h"

#include <setjmp.h>

struct site {
    const struct origin *origin;
    int line, column;
};

/* One inclusion of a text, or one use of a macro in it. */
struct origin {
    const char *file;
    const char *macro; /* or NULL */
    bool built_in;
    struct site led_from; /* its #include; the origin is NULL if there is none */
};

/* Memory that is handed out in order, and given back to a mark. */
struct memory_stack {
    struct memory_block *first, *current;
    size_t used;
};

struct compilation {
    const struct compile_request *request;
    jmp_buf *escape;
    struct memory_stack lasting, scratch;

    size_t charged_bytes; /* for what others allocate */

    struct name **buckets, *newest_name;
    size_t bucket_count, name_count;

    struct site user_site; /* the user's call that led into built-in text, if its origin is set */
    const char *missing_feature;

    uintptr_t stack_base;
    int nesting;
    int64_t steps, max_steps, next_poll;
    size_t step_limit; /* the offset of the limit that max_steps comes from */
};

/* Begins a call from outside. */
void compilation_resume(struct compilation *compilation, jmp_buf *escape);
void compilation_release(struct compilation *compilation);

/* Counts memory that is not the compilation's own against the render, until it is refunded. */
void compilation_charge(struct compilation *compilation, size_t bytes);
void compilation_refund(struct compilation *compilation);

/* Zeroed. */
void *compilation_take(struct compilation *compilation, size_t count, size_t item_bytes);
#define NEW(compilation, type) ((type *)compilation_take((compilation), 1, sizeof(type)))
#define NEW_ARRAY(compilation, type, count) ((type *)compilation_take((compilation), (count), sizeof(type)))
const char *compilation_format(struct compilation *compilation, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Not zeroed, and valid until it is rewound to a mark: an earlier copy of `scratch`. */
void *compilation_scratch(struct compilation *compilation, size_t count, size_t item_bytes);

static inline void compilation_rewind(struct compilation *compilation, struct memory_stack mark)
{
    compilation->scratch.current = mark.current;
    compilation->scratch.used = mark.used;
}

#define LIST(type)           \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }
void *compilation_grow(struct compilation *compilation, void *items, int *capacity, size_t item_bytes);
#define LIST_ADD(compilation, list, ...)                                                                  \
    do {                                                                                                  \
        if ((list)->count == (list)->capacity)                                                            \
            (list)->items =                                                                               \
                compilation_grow((compilation), (list)->items, &(list)->capacity, sizeof *(list)->items); \
        (list)->items[(list)->count] = (__VA_ARGS__);                                                     \
        (list)->count++;                                                                                  \
    } while (0)

_Noreturn void fail_at(struct compilation *compilation, struct site site, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void warn_at(struct compilation *compilation, struct site site, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* For a problem that is recorded already. */
_Noreturn void fail_as_recorded(struct compilation *compilation, struct site site);
_Noreturn void fail_unsupported(struct compilation *compilation, struct site site, const char *feature);
/* The render was stopped, or memory ran out. */
_Noreturn void fail_for_resources(struct compilation *compilation);
#define LIMIT_OF(name) offsetof(struct limits, name)
_Noreturn void fail_over_limit(struct compilation *compilation, struct site site, size_t limit);

/* "; did you mean 'x'?", or nothing. */
const char *did_you_mean(struct compilation *compilation, const struct suggestion *suggestion);
/* The place in the user's own text that led to a site. */
struct place compilation_place(const struct compilation *compilation, struct site site);

/* Allows a stage `steps_per_unit` steps of work for each unit of a limit. */
void compilation_budget(struct compilation *compilation, size_t limit, int steps_per_unit);
void compilation_poll(struct compilation *compilation, struct site site);

static inline void compilation_spend(struct compilation *compilation, struct site site, int64_t steps)
{
    compilation->steps += steps;
    if (compilation->steps >= compilation->next_poll)
        compilation_poll(compilation, site);
}

/* Every recursion calls this, or compilation_enter. */
void compilation_check_stack(struct compilation *compilation, struct site site);
/* One more level of max_shader_nesting. */
void compilation_enter(struct compilation *compilation, struct site site);

static inline void compilation_leave(struct compilation *compilation)
{
    compilation->nesting--;
}
