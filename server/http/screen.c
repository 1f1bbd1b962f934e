/* What a request's headers must show before anything else is done with it: where its body ends, and that it
 * does not come from a stranger's web page. */
#include "server/http/state.h"

#include <string.h>

struct framing {
    const char *length, *coding, *flaw;
    bool has_host;
};

static enum MHD_Result note_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    struct framing *framing = context;
    if (strpbrk(name, " \t")) {
        framing->flaw = "a header's name has a space in it";
    } else if (strcasecmp(name, "Content-Length") == 0) {
        if (framing->length && strcmp(framing->length, value) != 0)
            framing->flaw = "the request has two different values of Content-Length";
        framing->length = value;
    } else if (strcasecmp(name, "Transfer-Encoding") == 0) {
        if (framing->coding || strcasecmp(value, "chunked") != 0)
            framing->flaw = "the only Transfer-Encoding that is supported is chunked";
        framing->coding = value;
    } else if (strcasecmp(name, "Host") == 0) {
        if (framing->has_host)
            framing->flaw = "the request has two Host headers";
        framing->has_host = true;
    }
    return MHD_YES;
}

/* A proxy that read such a request another way would take part of it for the next one (RFC 9112, 6.3). */
bool screen_framing(const struct exchange *exchange, struct problem *problem)
{
    struct framing framing = {0};
    MHD_get_connection_values(exchange->handle, MHD_HEADER_KIND, note_header, &framing);
    if (framing.length && framing.coding)
        framing.flaw = "the request has both Content-Length and Transfer-Encoding";
    return !framing.flaw || problem_set(problem, FAULT_BAD_REQUEST, "%s", framing.flaw);
}

const char *screen_path(const char *target)
{
    const char *authority = url_authority(target);
    const char *path = authority ? strchr(authority, '/') : target;
    return path ? path : "/";
}

static bool header_is(const struct exchange *exchange, const char *name, const char *value)
{
    const char *given = exchange_header(exchange, name);
    return given && strcmp(given, value) == 0;
}

/* Browsers send Sec-Fetch-Site only to HTTPS and loopback, and Origin only where a script could read the
 * reply or the method is not GET. Other clients send neither. */
static bool check_origin(const struct exchange *exchange, const char *host, struct problem *problem)
{
    const char *origin = exchange->origin;
    bool from_elsewhere = header_is(exchange, "Sec-Fetch-Site", "cross-site") ||
                          header_is(exchange, "Sec-Fetch-Site", "same-site");
    if (header_is(exchange, "Sec-Fetch-Site", "same-origin")) /* even if a proxy has rewritten Host */
        return true;
    if (!from_elsewhere && (!origin || url_is_at_host(origin, host)))
        return true;
    if (!origin && strcmp(exchange->method, "GET") == 0 && header_is(exchange, "Sec-Fetch-Dest", "document"))
        return true; /* a link was followed, and the page that had it is gone */
    const char *page = origin ? origin : exchange_header(exchange, "Referer");
    return access_allows_origin(&exchange->server->access, page ? page : "null") ||
           problem_set(problem, FAULT_FORBIDDEN, "pages of the origin %.200s may not call this daemon (%s)",
                       page ? page : "null", setting_mention("cors_origins").text);
}

bool screen_caller(const struct exchange *exchange, const char *target, struct problem *problem)
{
    const char *host = url_authority(target) ? url_authority(target) : exchange_header(exchange, "Host");
    if (!access_allows_host(&exchange->server->access, host))
        return problem_set(problem, FAULT_FORBIDDEN, "this daemon does not answer to the host %.200s (%s)",
                           url_host(host).name, setting_mention("allowed_hosts").text);
    return check_origin(exchange, host, problem);
}
