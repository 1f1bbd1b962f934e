/* Why a request failed, and what was approximated when it did not. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Each row: the constant, its name on the wire, its HTTP status and its title. */
#define FAULTS(X)                                                                  \
    X(FAULT_BAD_REQUEST, "bad_request", 400, "Bad request")                        \
    X(FAULT_NOT_JSON, "not_json", 400, "The scene is not JSON")                    \
    X(FAULT_UNAUTHORIZED, "unauthorized", 401, "A valid bearer token is required") \
    X(FAULT_FORBIDDEN, "forbidden", 403, "Forbidden")                              \
    X(FAULT_NOT_FOUND, "not_found", 404, "Not found")                              \
    X(FAULT_BAD_METHOD, "method_not_allowed", 405, "Method not allowed")           \
    X(FAULT_SLOW_UPLOAD, "slow_upload", 408, "The upload took too long")           \
    X(FAULT_CONFLICT, "conflict", 409, "Conflict")                                 \
    X(FAULT_CANCELLED, "cancelled", 409, "The job was cancelled")                  \
    X(FAULT_TOO_LARGE, "too_large", 413, "The body is too large")                  \
    X(FAULT_BAD_SCENE, "bad_scene", 422, "The scene is not valid")                 \
    X(FAULT_BAD_OPTION, "bad_option", 422, "An option is not valid")               \
    X(FAULT_BAD_FILE, "bad_file", 422, "A file cannot be used")                    \
    X(FAULT_BAD_SHADER, "bad_shader", 422, "A shader cannot be compiled")          \
    X(FAULT_OVER_LIMIT, "over_limit", 422, "The scene is past a limit")            \
    X(FAULT_QUEUE_FULL, "queue_full", 429, "The queue is full")                    \
    X(FAULT_INTERNAL, "internal", 500, "Internal error")                           \
    X(FAULT_UNAVAILABLE, "unavailable", 503, "The service is unavailable")         \
    X(FAULT_DEADLINE, "deadline", 504, "The job passed its deadline")              \
    X(FAULT_STORAGE_FULL, "storage_full", 507, "There is no room to store this")

#define FAULT_CONSTANT(constant, name, status, title) constant,
enum fault { FAULT_NONE, FAULTS(FAULT_CONSTANT) };

struct problem {
    enum fault fault;
    char detail[768];  /* may hold users' text and any bytes; problem_to_json makes it safe */
    char pointer[512]; /* RFC 6901, if has_pointer */
    bool has_pointer;
    int line, column; /* from 1, for a fault in JSON or shader text; else 0 */
    char file[256];   /* the shader text that they are in, or empty */
};

/* Records a failure, unless one is recorded already. Returns false, so a caller can return its result. */
bool problem_set(struct problem *problem, enum fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* The system refused memory, which is no fault of the request's: FAULT_UNAVAILABLE. Returns false. */
bool problem_out_of_memory(struct problem *problem);
/* Puts context, such as a file's name, before the detail, with ": " unless it ends in a space. Returns false.
 */
bool problem_prefix(struct problem *problem, const char *format, ...) __attribute__((format(printf, 2, 3)));

int fault_status(enum fault fault);
const char *fault_name(enum fault fault);

/* The RFC 9457 document, for the caller to free; NULL if memory ran out. */
char *problem_to_json(const struct problem *problem);

enum { WARNINGS_MAX = 16, WARNING_MAX_BYTES = 256 };

/* Each is one line of printable ASCII, safe in a header or a log. */
struct warnings {
    int count;
    char texts[WARNINGS_MAX][WARNING_MAX_BYTES];
};

/* Drops repeats; the last place says that there were more. Not thread-safe. */
void warnings_add(struct warnings *warnings, const char *format, ...) __attribute__((format(printf, 2, 3)));
