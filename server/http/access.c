/* Tokens are compared as digests, all of them every time, so timing tells nothing of their bytes or lengths.
 */
#include "server/http/access.h"

#include "server/base/stream.h"
#include "server/http/url.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <nettle/memops.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TOKEN_FILE_BYTES = 16 << 20 };

static void digest_token(const char *token, uint8_t digest[SHA256_DIGEST_SIZE])
{
    size_t length = strlen(token);
    while (length && isspace((unsigned char)token[length - 1]))
        length--;
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, length, (const uint8_t *)token);
    sha256_digest(&hash, SHA256_DIGEST_SIZE, digest);
}

static const char *skip_space(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* An env file or a template leaves a pair of quotes where a value was missing. */
static bool is_blank(const char *token)
{
    return !token[strspn(token, " \t\r\n\v\f\"'")];
}

static bool add_token(struct access *access, const char *token, struct problem *problem)
{
    void *digests = reallocarray(access->token_digests, access->token_count + 1, SHA256_DIGEST_SIZE);
    if (!digests)
        return problem_out_of_memory(problem);
    access->token_digests = digests;
    digest_token(token, access->token_digests[access->token_count++]);
    return true;
}

static bool add_token_file(struct access *access, const char *path, struct problem *problem)
{
    size_t size;
    char *text = stream_read_file(path, MAX_TOKEN_FILE_BYTES, &size), *rest = text;
    if (!text)
        return problem_set(problem, FAULT_BAD_REQUEST, "token-file: cannot read %s: %s", path,
                           strerror(errno));
    bool added = strlen(text) == size || /* UTF-16 would leave one letter as the token */
                 problem_set(problem, FAULT_BAD_REQUEST, "token-file: %s is not UTF-8 text", path);
    for (const char *line; added && (line = stream_take_line(&rest));)
        if (!is_blank(line) && *skip_space(line) != '#')
            added = add_token(access, skip_space(line), problem);
    free(text);
    return added && (access->token_count ||
                     problem_set(problem, FAULT_BAD_REQUEST, "token-file: %s holds no token", path));
}

bool access_load(struct access *access, const struct settings *settings, struct problem *problem)
{
    *access = (struct access){
        .origins = settings->cors_origins, .hosts = settings->allowed_hosts, .listen = settings->listen};
    if (settings->token_file && !add_token_file(access, settings->token_file, problem))
        return false;
    if (settings->token && is_blank(settings->token))
        return problem_set(problem, FAULT_BAD_REQUEST, "token: it is blank");
    if (settings->token && !add_token(access, skip_space(settings->token), problem))
        return false;
    return access->token_count || !*settings->lost_token ||
           problem_set(problem, FAULT_BAD_REQUEST,
                       "%s, so there is no token; give one, or unset the variable to serve without",
                       settings->lost_token);
}

void access_free(struct access *access)
{
    free(access->token_digests);
}

bool access_authorizes(const struct access *access, const char *authorization)
{
    static const char scheme[] = "Bearer ";
    if (!access->token_count)
        return true;
    if (!authorization || strncasecmp(authorization, scheme, strlen(scheme)) != 0)
        return false;
    uint8_t digest[SHA256_DIGEST_SIZE];
    digest_token(skip_space(authorization + strlen(scheme)), digest);
    int matched = 0;
    for (size_t i = 0; i < access->token_count; i++)
        matched |= memeql_sec(digest, access->token_digests[i], sizeof digest);
    return matched;
}

static bool any_entry(const char *list, bool (*matches)(const char *entry, size_t length, const char *text),
                      const char *text)
{
    for (size_t length; list && *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ", ");
        if ((length == 1 && *list == '*') || matches(list, length, text))
            return true;
    }
    return false;
}

static bool matches_origin(const char *entry, size_t length, const char *page)
{
    length -= entry[length - 1] == '/'; /* as an address bar shows it */
    return length && strncasecmp(entry, page, length) == 0 &&
           (!page[length] ||
            (page[length] == '/' && url_authority(page) && page + length > url_authority(page)));
}

bool access_allows_origin(const struct access *access, const char *origin)
{
    return origin && any_entry(access->origins, matches_origin, origin);
}

static bool ends_with(const char *name, const char *ending)
{
    return strlen(name) > strlen(ending) && strcasecmp(strchr(name, '\0') - strlen(ending), ending) == 0;
}

/* An entry's scheme and port do not matter. */
static bool matches_host(const char *entry, size_t length, const char *name)
{
    (void)length;
    struct url_host allowed = url_host(url_authority(entry) ? url_authority(entry) : entry);
    return strncmp(allowed.name, "*.", 2) == 0 ? ends_with(name, allowed.name + 1)
                                               : strcasecmp(name, allowed.name) == 0;
}

/* Beyond loopback any address may be the daemon's, and probes come by address. */
static bool is_own_address(const struct access *access, const char *name)
{
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, name, &four) == 1)
        return !access->on_loopback || ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, name, &six) == 1 && (!access->on_loopback || IN6_IS_ADDR_LOOPBACK(&six));
}

/* A page whose name has been pointed at this machine is of the daemon's own origin as the browser sees it,
 * and only its Host gives it away. It has no token, and no browser leaves Host out. */
bool access_allows_host(const struct access *access, const char *host)
{
    if (!host || (!access->hosts && (access->token_count || !access->on_loopback)))
        return true;
    struct url_host given = url_host(host);
    return *given.name &&
           (strcasecmp(given.name, "localhost") == 0 || ends_with(given.name, ".localhost") ||
            is_own_address(access, given.name) || matches_host(access->listen, 0, given.name) ||
            any_entry(access->hosts, matches_host, given.name));
}
