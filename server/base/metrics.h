/* The process's figures, in Prometheus's text format. All functions are thread-safe and lock-free. */
#pragma once

#include "api/problem/problem.h"

#include <stdint.h>
#include <stdio.h>

/* Each row: the constant, the name after "rasterd_", the type and the help text. */
#define METRICS(X)                                                                                    \
    X(METRIC_QUEUE_DEPTH, "queue_depth", "gauge", "Renders waiting to start")                         \
    X(METRIC_RENDERS_RUNNING, "renders_running", "gauge", "Renders started and not finished")         \
    X(METRIC_RENDERS_CANCELLED, "renders_cancelled_total", "counter", "Renders stopped on request")   \
    X(METRIC_THREADS, "threads", "gauge", "Cores that renders may use")                               \
    X(METRIC_MEMORY_USED, "memory_used_bytes", "gauge", "Memory granted to renders and bodies")       \
    X(METRIC_MEMORY_LIMIT, "memory_limit_bytes", "gauge", "The memory-limit setting")                 \
    X(METRIC_CACHE_HITS, "cache_hits_total", "counter", "Decoded files found in the cache")           \
    X(METRIC_CACHE_MISSES, "cache_misses_total", "counter", "Files that had to be decoded")           \
    X(METRIC_CACHE_BYTES, "cache_bytes", "gauge", "Memory that the cache holds")                      \
    X(METRIC_CONNECTIONS, "connections", "gauge", "Open connections")                                 \
    X(METRIC_LOG_LINES_DROPPED, "log_lines_dropped_total", "counter", "Log lines that found no room") \
    X(METRIC_JOBS_ACCEPTED, "jobs_accepted_total", "counter", "Asynchronous jobs accepted")           \
    X(METRIC_JOBS_DONE, "jobs_done_total", "counter", "Asynchronous jobs that gave a result")         \
    X(METRIC_JOBS_FAILED, "jobs_failed_total", "counter", "Asynchronous jobs that failed")            \
    X(METRIC_JOBS_RETRIED, "jobs_retried_total", "counter", "Asynchronous jobs started again")        \
    X(METRIC_JOBS_QUEUED, "jobs_queued", "gauge", "Asynchronous jobs waiting in the store")           \
    X(METRIC_JOB_BYTES, "job_bytes", "gauge", "Disk space that jobs and their results take")          \
    X(METRIC_JOB_QUOTA, "job_quota_bytes", "gauge", "The job-quota-mib setting")                      \
    X(METRIC_ASSET_BYTES, "asset_bytes", "gauge", "Disk space that assets take")

#define METRIC_CONSTANT(constant, name, type, help) constant,
enum metric { METRICS(METRIC_CONSTANT) METRIC_COUNT };

void metrics_add(enum metric metric, int64_t amount);
void metrics_set(enum metric metric, int64_t value);

/* Of a request's time. /metrics calls them stages. */
enum phase { PHASE_QUEUE, PHASE_PARSE, PHASE_RENDER, PHASE_ENCODE, PHASE_COUNT };
const char *phase_name(enum phase phase);

void metrics_observe_phase(enum phase phase, double duration_ms);
/* `fault` is FAULT_NONE for a request that was served. */
void metrics_count_request(int status, enum fault fault);

void metrics_write(FILE *out);
