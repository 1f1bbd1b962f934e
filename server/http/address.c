#include "server/http/address.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct addrinfo *resolve(const char *address, struct problem *problem)
{
    char host[256] = "127.0.0.1";
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
    if (colon) {
        bool bracketed = colon - address >= 2 && address[0] == '[' && colon[-1] == ']';
        snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * bracketed, address + bracketed);
    }
    if (!*port || port[strspn(port, "0123456789")] || strtol(port, NULL, 10) > UINT16_MAX ||
        strchr(host, '/')) {
        problem_set(problem, FAULT_BAD_REQUEST, "listen: \"%s\" is not HOST:PORT, such as 127.0.0.1:8080",
                    address);
        return NULL;
    }
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *found = NULL;
    int error = getaddrinfo(*host ? host : "0.0.0.0", port, &hints, &found);
    if (error)
        problem_set(problem, FAULT_BAD_REQUEST, "listen: cannot resolve \"%s\": %s", host,
                    gai_strerror(error));
    return error ? NULL : found;
}

/* Connections inherit TCP_NODELAY, without which a reply's last segment can wait for a delayed ACK. */
static bool listen_on(int descriptor, const struct addrinfo *entry)
{
    const int on = 1;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return bind(descriptor, entry->ai_addr, entry->ai_addrlen) == 0 && listen(descriptor, SOMAXCONN) == 0;
}

/* Linux takes a connection to the wildcard address as one to loopback. */
static bool connect_to(int descriptor, const struct addrinfo *entry, int timeout_seconds)
{
    struct timeval timeout = {.tv_sec = timeout_seconds};
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    return connect(descriptor, entry->ai_addr, entry->ai_addrlen) == 0;
}

static int open_socket(const char *address, bool listening, int timeout_seconds, struct problem *problem)
{
    struct addrinfo *entries = resolve(address, problem);
    if (!entries)
        return -1;
    int descriptor = -1, error = 0;
    for (const struct addrinfo *entry = entries; entry && descriptor < 0 && error != EADDRINUSE;
         entry = entry->ai_next) {
        descriptor =
            socket(entry->ai_family, SOCK_STREAM | SOCK_CLOEXEC | (listening ? SOCK_NONBLOCK : 0), 0);
        if (descriptor >= 0 &&
            (listening ? listen_on(descriptor, entry) : connect_to(descriptor, entry, timeout_seconds)))
            break;
        error = errno;
        if (descriptor >= 0)
            close(descriptor);
        descriptor = -1;
    }
    freeaddrinfo(entries);
    if (descriptor < 0)
        problem_set(problem, FAULT_UNAVAILABLE, "cannot %s %s: %s", listening ? "listen on" : "connect to",
                    address, strerror(error));
    return descriptor;
}

int address_listen(const char *address, struct problem *problem)
{
    return open_socket(address, true, 0, problem);
}

int address_connect(const char *address, int timeout_seconds, struct problem *problem)
{
    return open_socket(address, false, timeout_seconds, problem);
}

struct socket_name address_describe(const struct sockaddr *address)
{
    struct socket_name name = {0};
    if (address->sa_family == AF_INET6) {
        const struct sockaddr_in6 *six = (const struct sockaddr_in6 *)address;
        inet_ntop(AF_INET6, &six->sin6_addr, name.host, sizeof name.host);
        name.port = ntohs(six->sin6_port);
        name.loopback = IN6_IS_ADDR_LOOPBACK(&six->sin6_addr);
    } else {
        const struct sockaddr_in *four = (const struct sockaddr_in *)address;
        inet_ntop(AF_INET, &four->sin_addr, name.host, sizeof name.host);
        name.port = ntohs(four->sin_port);
        name.loopback = ntohl(four->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    }
    return name;
}
