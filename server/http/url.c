#include "server/http/url.h"

#include <stdlib.h>
#include <string.h>

const char *url_authority(const char *url)
{
    if (strncasecmp(url, "http://", strlen("http://")) == 0)
        return url + strlen("http://");
    return strncasecmp(url, "https://", strlen("https://")) == 0 ? url + strlen("https://") : NULL;
}

struct url_host url_host(const char *authority)
{
    struct url_host host = {0};
    bool bracketed = *authority == '[';
    const char *name = authority + bracketed;
    size_t length = strcspn(name, bracketed ? "]" : ":/, ");
    if (length >= sizeof host.name || (bracketed && !name[length]))
        return host;
    const char *rest = name + length + bracketed;
    if (*rest == ':') {
        size_t digits = strspn(++rest, "0123456789");
        host.port = digits ? strtol(rest, NULL, 10) : 0;
        rest += digits;
    }
    if (!*rest || strchr("/, ", *rest))
        memcpy(host.name, name, length - (length && name[length - 1] == '.'));
    return host;
}

bool url_is_at_host(const char *url, const char *authority)
{
    if (!authority || !url_authority(url))
        return false;
    long usual_port = url[strlen("http")] == ':' ? 80 : 443;
    struct url_host one = url_host(url_authority(url)), other = url_host(authority);
    return *one.name && strcasecmp(one.name, other.name) == 0 &&
           (one.port ? one.port : usual_port) == (other.port ? other.port : usual_port);
}
