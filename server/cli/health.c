/* `rasterd health`: asks /healthz of the daemon that the same settings describe, so that a container needs no
 * curl. It sends no secret and tests only liveness, so it does not verify a certificate. */
#include "server/base/stream.h"
#include "server/cli/command.h"
#include "server/http/address.h"

#include <gnutls/gnutls.h>
#include <string.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 3, STATUS_BYTES = sizeof "HTTP/1.1 200" - 1 };

static const char request[] = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";

static ssize_t ask_plainly(int connection, char *reply, size_t capacity)
{
    return stream_write(connection, request, strlen(request)) ? recv(connection, reply, capacity, MSG_WAITALL)
                                                              : -1;
}

static ssize_t ask_over_tls(int connection, char *reply, size_t capacity)
{
    gnutls_certificate_credentials_t credentials;
    gnutls_session_t session;
    ssize_t size = -1;
    if (gnutls_certificate_allocate_credentials(&credentials) < 0)
        return size;
    if (gnutls_init(&session, GNUTLS_CLIENT) >= 0) {
        gnutls_set_default_priority(session);
        gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials);
        gnutls_transport_set_int(session, connection);
        if (gnutls_handshake(session) >= 0 && gnutls_record_send(session, request, strlen(request)) > 0)
            size = gnutls_record_recv(session, reply, capacity);
        gnutls_deinit(session);
    }
    gnutls_certificate_free_credentials(credentials);
    return size;
}

static enum exit_code check(const struct settings *settings)
{
    struct problem problem = {0};
    int connection = address_connect(settings->listen, TIMEOUT_SECONDS, &problem);
    if (connection < 0)
        return complain_of(EXIT_FAILED, &problem);
    char reply[1024];
    ssize_t size = (settings->tls_cert ? ask_over_tls : ask_plainly)(connection, reply, sizeof reply);
    close(connection);
    if (size < STATUS_BYTES || memcmp(reply, "HTTP/1.1 200", STATUS_BYTES) != 0)
        return complain(EXIT_FAILED, "%s did not answer /healthz with 200", settings->listen);
    puts("ok");
    return EXIT_OK;
}

enum exit_code command_health(const struct arguments *arguments)
{
    struct settings settings;
    struct problem problem = {0};
    enum exit_code code = settings_load(&settings, arguments->flags, arguments->flag_count, &problem)
                              ? check(&settings)
                              : complain_of(EXIT_USAGE, &problem);
    settings_free(&settings);
    return code;
}
