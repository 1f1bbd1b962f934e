/* Who may call: bearer tokens, host names and the origins of web pages. Read-only once loaded. */
#pragma once

#include "server/settings/settings.h"

#include <nettle/sha2.h>

struct access {
    uint8_t (*token_digests)[SHA256_DIGEST_SIZE];
    size_t token_count;
    const char *origins, *hosts, *listen;
    bool on_loopback; /* set once the address is bound */
};

/* Borrows from the settings. Free it even after a failure. */
bool access_load(struct access *access, const struct settings *settings, struct problem *problem);
void access_free(struct access *access);

/* These take a header's value, or NULL if it is absent. With no token set, everyone is authorized. */
bool access_authorizes(const struct access *access, const char *authorization);
bool access_allows_host(const struct access *access, const char *host);
/* Takes a page's whole URL too. */
bool access_allows_origin(const struct access *access, const char *origin);
