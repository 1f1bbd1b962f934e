/* One request and its reply, as a route's handler sees them.
 *
 * A handler is called once the whole body is in, and the exchange stays open, with its connection suspended,
 * until one of the exchange_reply functions is called, from any thread. After that call the exchange is gone.
 * A handler that its route marks as blocking runs on a thread that may wait for disks and stores; any other
 * runs on a network thread and must be quick. HEAD is served by GET's handler. */
#pragma once

#include "server/base/metrics.h"
#include "server/service/service.h"

struct exchange;
typedef void route_handler(struct service *service, struct exchange *exchange);

/* The request. All of it is untrusted, and valid until the reply. */

const char *exchange_id(const struct exchange *exchange);
/* What the `*` of the route's path matched, such as a job's id; it holds no slash. */
const char *exchange_subject(const struct exchange *exchange);
/* NULL if absent. */
const char *exchange_header(const struct exchange *exchange, const char *name);
const char *exchange_query(const struct exchange *exchange, const char *name);
struct bytes exchange_body(const struct exchange *exchange);
/* The memory that the body takes, which is held against the pool. */
size_t exchange_held_bytes(const struct exchange *exchange);
/* Whether the body is a form; exchange_api_request then gives its files as parts. */
bool exchange_is_multipart(const struct exchange *exchange);
/* The request in the API's terms: the body, or a form's scene and files, with the query and the library. For
 * a model a form needs no scene. A GET has no body. */
bool exchange_api_request(struct exchange *exchange, enum api_action action, struct api_request *request,
                          struct problem *problem);

/* The reply. Headers come first; both strings are copied. */

void exchange_add_header(struct exchange *exchange, const char *name, const char *value);
/* Server-Timing, from PHASE_COUNT durations. */
void exchange_add_timing(struct exchange *exchange, const double *phase_ms);
/* Sets the ETag to `tag` in quotes. A 200 reply then becomes 304 if If-None-Match names it. */
void exchange_add_etag(struct exchange *exchange, const char *tag);

/* Sets Cache-Control: caches may keep the reply for good, or must ask each time. With a token, only the
 * client's own cache may keep it. */
void exchange_allow_caching(struct exchange *exchange, bool for_good);
/* Replies with 304, for a body of this size that was never made. */
void exchange_reply_unchanged(struct exchange *exchange, size_t size);

/* Sends `body` without copying it, then calls `release`, if there is one. `content_type` may be NULL. */
void exchange_reply(struct exchange *exchange, int status, const char *content_type, struct bytes body,
                    void (*release)(void *context), void *context);
/* These two send and free a string from malloc. NULL, for memory that ran out, gives a 503. */
void exchange_reply_text(struct exchange *exchange, int status, const char *content_type, char *text);
void exchange_reply_json(struct exchange *exchange, int status, char *json);
/* Sends the first `size` bytes of a regular file with status 200, and closes it. */
void exchange_reply_file(struct exchange *exchange, const char *content_type, int descriptor, uint64_t size);
/* These two add Retry-After to a 429 or a 503. */
void exchange_reply_problem(struct exchange *exchange, const struct problem *problem);
void exchange_reply_fault(struct exchange *exchange, enum fault fault, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Waiting. */

/* Has `abandon` called, at most once and never after the reply, if the client hangs up or the daemon runs out
 * of time to drain. It runs under a lock: it must be quick and only cause a reply, not make one. NULL
 * withdraws it. */
void exchange_on_abandon(struct exchange *exchange, void (*abandon)(void *context), void *context);

/* For long polls, as a blocking handler's last act in place of a reply: has the handler called again once
 * `topic` is woken or `delay_ms` have passed. A wake since the handler was last called is not missed. */
void exchange_defer(struct exchange *exchange, const char *topic, int64_t delay_ms);
/* How much of `wait_ms`, counted from the request's arrival, is left. 0 once the client has hung up or the
 * daemon is draining, both of which also end a deferral. */
int64_t exchange_wait_left_ms(const struct exchange *exchange, int64_t wait_ms);
/* Ends the deferrals on `topic`, and perhaps a few others. Callable from any thread at any time. */
void exchange_wake(const char *topic);
