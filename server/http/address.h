/* The `listen` setting: HOST:PORT, [IPV6]:PORT, :PORT for every interface, or PORT alone for loopback. */
#pragma once

#include "api/problem/problem.h"

#include <arpa/inet.h>

/* A listening socket, or -1 with the problem. */
int address_listen(const char *address, struct problem *problem);
/* A socket connected to whatever listens there, whose every step gives up after the timeout; or -1. */
int address_connect(const char *address, int timeout_seconds, struct problem *problem);

struct socket_name {
    char host[INET6_ADDRSTRLEN];
    int port;
    bool loopback;
};
struct socket_name address_describe(const struct sockaddr *address);
