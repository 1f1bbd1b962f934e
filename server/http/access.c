/* Tokens are compared as digests, all of them every time, so timing tells nothing of their bytes or lengths.
 */
#include "server/http/access.h"

#include <ctype.h>
#include <errno.h>
#include <nettle/memops.h>
#include <stdlib.h>
#include <string.h>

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
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    FILE *file = fopen(path, "re");
    if (!file)
        return problem_set(problem, FAULT_BAD_REQUEST, "token-file: cannot read %s: %s", path,
                           strerror(errno));
    char *line = NULL;
    size_t capacity = 0;
    bool added = true;
    for (ssize_t length; added && (length = getline(&line, &capacity, file)) >= 0;) {
        const char *token = skip_space(strncmp(line, byte_order_mark, 3) == 0 ? line + 3 : line);
        if (strlen(line) < (size_t)length) /* UTF-16 would leave one letter as the token */
            added = problem_set(problem, FAULT_BAD_REQUEST, "token-file: %s is not UTF-8 text", path);
        else if (*token && *token != '#')
            added = add_token(access, token, problem);
    }
    free(line);
    fclose(file);
    return added && (access->token_count ||
                     problem_set(problem, FAULT_BAD_REQUEST, "token-file: %s holds no token", path));
}

bool access_load(struct access *access, const struct settings *settings, struct problem *problem)
{
    *access = (struct access){.origins = settings->cors_origins};
    if (settings->token_file && !add_token_file(access, settings->token_file, problem))
        return false;
    if (settings->token && !*skip_space(settings->token))
        return problem_set(problem, FAULT_BAD_REQUEST, "token: it is blank");
    return !settings->token || add_token(access, skip_space(settings->token), problem);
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

bool access_allows_origin(const struct access *access, const char *origin)
{
    for (const char *entry = access->origins; entry && origin && *entry; entry += strcspn(entry, ", ")) {
        entry += strspn(entry, ", ");
        size_t length = strcspn(entry, ", ");
        if (length && entry[length - 1] == '/') /* as an address bar shows it */
            length--;
        if ((length == 1 && *entry == '*') ||
            (length && length == strlen(origin) && !strncasecmp(entry, origin, length)))
            return true;
    }
    return false;
}
