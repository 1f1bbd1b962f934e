#include "server/jobs/store/redis_url.h"

#include <criterion/criterion.h>

Test(redis_url, reads_each_form)
{
    static const struct {
        const char *url, *host, *user, *password;
        int port, database;
    } cases[] = {
        {"redis://cache", "cache", "", "", 6379, 0},
        {"REDIS://cache:7000/", "cache", "", "", 7000, 0},
        {"redis://secret@cache/2", "cache", "", "secret", 6379, 2},
        {"redis://:a%40b+c@cache", "cache", "", "a@b+c", 6379, 0},
        {"redis://render:a:b@c/d@[::1]:1/15", "::1", "render", "a:b@c/d", 1, 15},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct redis_address address;
        cr_assert(redis_url_parse(cases[i].url, &address, &(struct problem){0}), "%s", cases[i].url);
        cr_assert_str_eq(address.host, cases[i].host);
        cr_assert_str_eq(address.user, cases[i].user);
        cr_assert_str_eq(address.password, cases[i].password);
        cr_assert_eq(address.port, cases[i].port);
        cr_assert_eq(address.database, cases[i].database);
    }
}

Test(redis_url, refuses_what_it_would_misread)
{
    static const char *const urls[] = {
        "cache:6379",      "rediss://cache",      "redis://",        "redis://:secret@",   "redis://cache:",
        "redis://cache:0", "redis://cache:65536", "redis://cache/x", "redis://cache?db=1", "redis://[::1",
    };
    for (size_t i = 0; i < sizeof urls / sizeof *urls; i++) {
        struct problem problem = {0};
        cr_assert_not(redis_url_parse(urls[i], &(struct redis_address){0}, &problem), "%s", urls[i]);
        cr_assert_eq(problem.fault, FAULT_BAD_REQUEST);
    }
}
