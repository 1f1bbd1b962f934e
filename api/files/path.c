#include "api/files/path.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unicase.h>
#include <unistr.h>

static bool is_separator(char letter)
{
    return letter == '/' || letter == '\\';
}

const char *path_base(const char *name)
{
    const char *base = name + strlen(name);
    while (base > name && !is_separator(base[-1]))
        base--;
    return base;
}

char *path_caseless(const char *name)
{
    size_t size = strlen(name) + 1;
    const uint8_t *text = (const uint8_t *)name;
    /* Bytes of some other encoding would all become one replacement character. */
    return u8_check(text, size) ? strdup(name)
                                : (char *)u8_casefold(text, size, NULL, UNINORM_NFD, NULL, &size);
}

bool path_is_absolute(const char *name)
{
    return is_separator(name[0]) ||
           (isalpha((unsigned char)name[0]) && name[1] == ':' && is_separator(name[2]));
}

bool path_is_url(const char *name)
{
    size_t scheme = strcspn(name, ":/\\");
    return scheme > 1 && strncmp(name + scheme, "://", 3) == 0;
}

static bool append_step(char *path, size_t *size, const char *step, size_t length)
{
    if (length == 0 || (length == 1 && step[0] == '.'))
        return true;
    if (length == 2 && step[0] == '.' && step[1] == '.') {
        if (*size == 0)
            return false;
        const char *slash = memrchr(path, '/', *size);
        *size = slash ? (size_t)(slash - path) : 0;
        return true;
    }
    if (*size + length + 2 > PATH_BYTES)
        return false;
    if (*size)
        path[(*size)++] = '/';
    memcpy(path + *size, step, length);
    *size += length;
    return true;
}

static bool append_steps(char *path, size_t *size, const char *from, const char *end)
{
    for (size_t length; from < end; from += length + 1) {
        length = strcspn(from, "/\\");
        if (!append_step(path, size, from, length))
            return false;
    }
    return true;
}

bool path_resolve(char path[PATH_BYTES], const char *beside, const char *name)
{
    size_t size = 0;
    if (!append_steps(path, &size, beside, path_base(beside)))
        size = 0; /* an upload's name may carry any folders of the client's */
    bool resolved = append_steps(path, &size, name, name + strlen(name));
    path[size] = '\0';
    return resolved;
}

bool path_ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    return length >= tail && strcasecmp(name + length - tail, suffix) == 0;
}
