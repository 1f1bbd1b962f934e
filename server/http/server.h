/* The HTTP server: it reads requests, enforces access and limits, and hands each to its route. */
#pragma once

#include "server/http/exchange.h"

enum route_flag {
    ROUTE_OPEN = 1,     /* needs no token */
    ROUTE_BLOCKING = 2, /* its handler may wait for a disk or a store */
    ROUTE_PROBE = 4,    /* answered even while draining or past the connection limit */
};

struct route {
    const char *method;
    const char *path; /* one `*` may stand for a segment */
    route_handler *handle;
    unsigned flags;
};

struct http_server;

/* Binds the address and checks the tokens and the TLS files, but answers nothing yet. The routes end with a
 * row of zeros. NULL, with the problem, on failure. */
struct http_server *http_server_create(struct service *service, const struct route *routes,
                                       struct problem *problem);
bool http_server_start(struct http_server *server, struct problem *problem);

/* From now on, refuses new requests and ends long polls. */
void http_server_drain(struct http_server *server);
/* Whether every request that came has been answered. */
bool http_server_is_idle(struct http_server *server);
/* Abandons the requests that are left, waits for their handlers, and closes every connection. */
void http_server_destroy(struct http_server *server);
