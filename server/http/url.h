/* The host and port in a URL, an origin or a Host header. All of the text is untrusted. */
#pragma once

#include <stdbool.h>

/* What follows "http://" or "https://" at the start of `url`, or NULL. */
const char *url_authority(const char *url);

struct url_host {
    char name[256]; /* with no brackets and no final dot; empty if the authority is malformed */
    long port;      /* 0 if there is none */
};
/* Reads HOST[:PORT] up to a slash, a comma, a space or the end. */
struct url_host url_host(const char *authority);

/* Whether `url` has the host and port of `authority`, which may be NULL. */
bool url_is_at_host(const char *url, const char *authority);
