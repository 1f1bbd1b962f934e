/* Every setting, in one table. The row `queue_size` is the flag --queue-size, the variable RASTERD_QUEUE_SIZE
 * and the key queue-size in the config file, which win in that order. The rows of LIMITS are settings too. */
#pragma once

#include "api/problem/limits.h"
#include "renderer/simd/level.h"
#include "server/base/log.h"

#include <stdio.h>

/* TEXT rows: the name, its default or NULL, what the value is called, and the summary.
 * NUMBER rows: the name, its default, its least and greatest values, and the summary. */
#define SETTINGS(TEXT, NUMBER)                                                                             \
    TEXT(config, NULL, "FILE", "a file of settings")                                                       \
    TEXT(listen, "127.0.0.1:8080", "HOST:PORT", "the address to serve on")                                 \
    TEXT(library, NULL, "DIR", "the folder of files that scenes may name")                                 \
    TEXT(data_dir, NULL, "DIR", "the folder for assets and jobs; unset, ~/.local/state/rasterd")           \
    TEXT(redis, NULL, "URL", "the Redis server through which daemons share jobs")                          \
    NUMBER(threads, 0, 0, 1024, "cores to render on; 0 follows the CPU affinity and the cgroup")           \
    TEXT(simd, NULL, "LEVEL", "the highest instruction set to use: baseline, avx2 or avx512")              \
    TEXT(jit, "true", "BOOL", "false runs shaders in the interpreter, to the same pixels")                 \
    NUMBER(memory_limit, 0, 0, 16777216, "MiB for renders, bodies and cache; 0 is 3/4 of what there is")   \
    NUMBER(cache_mib, 0, 0, 16777216, "MiB of that for decoded files; 0 is an eighth, up to 1024")         \
    NUMBER(queue_size, 256, 0, 1000000, "renders that may wait for a core")                                \
    NUMBER(max_timeout_ms, 120000, 1, 86400000, "milliseconds for a render, queue time included")          \
    NUMBER(drain_seconds, 25, 0, 86400, "seconds that renders get to finish after SIGTERM")                \
    TEXT(token, NULL, "SECRET", "the bearer token that requests must carry")                               \
    TEXT(token_file, NULL, "FILE", "a file of such tokens, one a line")                                    \
    TEXT(tls_cert, NULL, "FILE", "a PEM certificate chain, which turns HTTPS on")                          \
    TEXT(tls_key, NULL, "FILE", "its PEM private key")                                                     \
    TEXT(cors_origins, NULL, "LIST", "origins whose pages may call the API, with commas between; or *")    \
    TEXT(allowed_hosts, NULL, "LIST", "names beyond localhost that a request's Host may have; or *")       \
    TEXT(log_level, "info", "LEVEL", "the least that is logged: info, warning or error")                   \
    NUMBER(max_body_mib, 256, 1, 4095, "MiB in a request's body")                                          \
    NUMBER(max_parts, 1024, 1, 65536, "parts in a multipart body")                                         \
    NUMBER(max_connections, 1000, 1, 1000000, "open connections")                                          \
    NUMBER(max_upload_seconds, 120, 1, 86400, "seconds to send one request, or to read one reply")         \
    NUMBER(max_idle_seconds, 60, 1, 86400, "seconds that a connection may stay silent")                    \
    NUMBER(asset_quota_mib, 10240, 1, 1073741824, "MiB of disk for uploaded assets")                       \
    NUMBER(job_quota_mib, 10240, 1, 1073741824, "MiB of disk for jobs and their results")                  \
    NUMBER(max_queued_jobs, 0, 0, 100000000, "asynchronous jobs that may wait; 0 follows queue-size")      \
    NUMBER(max_job_timeout_ms, 3600000, 1, 604800000, "milliseconds that a job may run, once started")     \
    NUMBER(job_expiry_seconds, 86400, 1, 315360000, "seconds that a finished job and its result are kept") \
    NUMBER(job_attempts, 3, 1, 100, "times that a job is started before its crashes fail it")              \
    NUMBER(max_wait_seconds, 60, 0, 3600, "seconds that one long poll may wait")

#define SETTING_TEXT_FIELD(name, initial, value_name, summary) char *name;
#define SETTING_NUMBER_FIELD(name, initial, least, greatest, summary) int64_t name;
struct settings {
    SETTINGS(SETTING_TEXT_FIELD, SETTING_NUMBER_FIELD)
    struct limits limits;
    enum simd_level simd_level; /* these two are what `simd` and `log_level` come to */
    enum log_level least_logged;
    bool native_shaders;    /* and this is `jit` */
    bool addresses_limited; /* by the system, even while they are unused */
    char lost_token[96];    /* says which variable looks like a token that did not arrive, if any does */
};

/* A flag's name, without the dashes in front, and its value. */
struct flag {
    const char *name, *value;
};

/* Fills `settings` from the flags, the environment and the config file, then works out what was left to the
 * machine: afterwards `threads`, `memory_limit` and `cache_mib` are positive and `data_dir` is set. Free the
 * settings even after a failure. */
bool settings_load(struct settings *settings, const struct flag *flags, size_t flag_count,
                   struct problem *problem);
void settings_free(struct settings *settings);

/* For a refusal: "the setting queue_size, or --queue-size". */
struct setting_mention {
    char text[128];
};
struct setting_mention setting_mention(const char *name);

/* Lists the flags, for --help. */
void settings_write_help(FILE *out);
