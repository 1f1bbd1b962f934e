/* Shader text, places in it, and what a compilation is given. */
#pragma once

#include "api/files/request.h"
#include "api/problem/limits.h"
#include "renderer/base/workspace.h"

struct place {
    const char *file;
    int line, column; /* from 1; a column counts characters */
};

/* A file, or a block within one. */
struct source_text {
    struct bytes text;
    struct place start;
    /* Ours, not the user's: a fault inside it is reported where the user's own text led to it. */
    bool built_in;
    const void *origin; /* the finder's own, to resolve names beside it */
};

struct entry_point {
    const char *name;
    struct place named_at;
};

enum include_result { INCLUDE_FOUND, INCLUDE_MISSING, INCLUDE_FAILED };

struct compile_request {
    const struct source_text *texts; /* read one after another */
    int text_count;
    const char *const *defines; /* "NAME", which is 1, or "NAME=VALUE" */
    int define_count;

    /* Only INCLUDE_FAILED has recorded a problem. What is found stays valid as long as the request. */
    enum include_result (*find_include)(void *context, const char *name, const struct source_text *from,
                                        struct source_text *found);
    /* Optional. Told of each #pragma in live text, without that word and without comments. */
    bool (*pragma)(void *context, const char *text, struct place place);
    void *context;

    const struct limits *limits;
    const struct workspace *work; /* for its memory guard and its stop signal */
    struct problem *problem;
    struct warnings *warnings; /* or NULL */
};

/* Records FAULT_BAD_SHADER at a place, unless a failure is recorded already. Returns false. */
bool shader_fault(struct problem *problem, struct place place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Gives a place to a failure that has none, such as a limit's. Returns false. */
bool shader_fault_place(struct problem *problem, struct place place);
