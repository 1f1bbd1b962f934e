#pragma once

#include "api/problem/problem.h"

struct redis_address {
    char host[256], user[256], password[1024];
    int port, database;
};

/* Reads redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE], with percent escapes in the user and the password.
 * A problem never quotes the URL, which may hold a secret. */
bool redis_url_parse(const char *url, struct redis_address *address, struct problem *problem);
