#include "server/jobs/store/redis_url.h"

#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_PORT = 6379, MAX_PORT = 65535, MAX_DATABASE = 1 << 30 };

static bool copy_span(char *text, size_t capacity, const char *start, const char *end)
{
    return snprintf(text, capacity, "%.*s", (int)(end - start), start) < (int)capacity;
}

/* As for redis-cli, text with no colon is a password. */
static bool read_credentials(const char *start, const char *end, struct redis_address *address)
{
    const char *colon = memchr(start, ':', end - start);
    if (!copy_span(address->user, sizeof address->user, start, colon ? colon : start) ||
        !copy_span(address->password, sizeof address->password, colon ? colon + 1 : start, end))
        return false;
    MHD_http_unescape(address->user);
    MHD_http_unescape(address->password);
    return true;
}

/* Each of these two returns what follows, or NULL. */
static const char *read_host(const char *text, struct redis_address *address)
{
    bool bracketed = text[0] == '[';
    const char *start = text + bracketed;
    const char *end = start + strcspn(start, bracketed ? "]" : ":/?# ");
    if (end == start || (bracketed && !*end) || !copy_span(address->host, sizeof address->host, start, end))
        return NULL;
    return end + bracketed;
}

static const char *read_number(const char *text, long most, int *number)
{
    size_t digits = strspn(text, "0123456789");
    long value = strtol(text, NULL, 10);
    *number = (int)value;
    return digits && value <= most ? text + digits : NULL;
}

static bool read_address(const char *text, struct redis_address *address)
{
    const char *at = strrchr(text, '@');
    if (at && !read_credentials(text, at, address))
        return false;
    text = read_host(at ? at + 1 : text, address);
    if (text && text[0] == ':')
        text = read_number(text + 1, MAX_PORT, &address->port);
    if (text && text[0] == '/')
        text = text[1] ? read_number(text + 1, MAX_DATABASE, &address->database) : "";
    return text && !text[0] && address->port > 0;
}

bool redis_url_parse(const char *url, struct redis_address *address, struct problem *problem)
{
    const char scheme[] = "redis://", tls_scheme[] = "rediss://";
    *address = (struct redis_address){.port = DEFAULT_PORT};
    if (strncasecmp(url, tls_scheme, strlen(tls_scheme)) == 0)
        return problem_set(problem, FAULT_BAD_REQUEST,
                           "redis: rediss:// is not supported; reach a TLS server through a local tunnel");
    if (strncasecmp(url, scheme, strlen(scheme)) != 0 || !read_address(url + strlen(scheme), address))
        return problem_set(problem, FAULT_BAD_REQUEST,
                           "redis: expected a URL like redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]");
    return true;
}
