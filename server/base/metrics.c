#include "server/base/metrics.h"

#include <inttypes.h>
#include <stdatomic.h>

#define METRIC_ROW(constant, name, type, help) {name, type, help},
static const struct {
    const char *name, *type, *help;
} rows[] = {METRICS(METRIC_ROW)};

#define FAULT_ROW(constant, name, status, title) constant,
static const enum fault faults[] = {FAULTS(FAULT_ROW)};

static const double bucket_ms[] = {0.25, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10000, 60000};

enum {
    BUCKET_COUNT = sizeof bucket_ms / sizeof *bucket_ms,
    FAULT_COUNT = sizeof faults / sizeof *faults,
    STATUS_END = 600,
};

static _Atomic int64_t values[METRIC_COUNT], by_status[STATUS_END], by_fault[FAULT_COUNT + 1];

static struct {
    _Atomic int64_t buckets[BUCKET_COUNT + 1]; /* not cumulative; the last is unbounded */
    _Atomic int64_t total_us;
} phases[PHASE_COUNT];

void metrics_add(enum metric metric, int64_t amount)
{
    values[metric] += amount;
}

void metrics_set(enum metric metric, int64_t value)
{
    values[metric] = value;
}

const char *phase_name(enum phase phase)
{
    static const char *const names[PHASE_COUNT] = {"queue", "parse", "render", "encode"};
    return names[phase];
}

void metrics_observe_phase(enum phase phase, double duration_ms)
{
    int bucket = 0;
    while (bucket < BUCKET_COUNT && duration_ms > bucket_ms[bucket])
        bucket++;
    phases[phase].buckets[bucket]++;
    phases[phase].total_us += (int64_t)(duration_ms * 1000);
}

void metrics_count_request(int status, enum fault fault)
{
    by_status[status % STATUS_END]++;
    by_fault[fault]++;
}

static void write_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP rasterd_%s %s.\n# TYPE rasterd_%s %s\n", name, help, name, type);
}

static void write_phase(FILE *out, enum phase phase)
{
    const char *name = phase_name(phase);
    int64_t count = 0;
    for (int bucket = 0; bucket <= BUCKET_COUNT; bucket++) {
        char bound[16] = "+Inf";
        if (bucket < BUCKET_COUNT)
            snprintf(bound, sizeof bound, "%g", bucket_ms[bucket] / 1000);
        count += phases[phase].buckets[bucket];
        fprintf(out, "rasterd_stage_seconds_bucket{stage=\"%s\",le=\"%s\"} %" PRId64 "\n", name, bound,
                count);
    }
    fprintf(out, "rasterd_stage_seconds_sum{stage=\"%s\"} %.6f\n", name,
            (double)phases[phase].total_us / 1e6);
    fprintf(out, "rasterd_stage_seconds_count{stage=\"%s\"} %" PRId64 "\n", name, count);
}

void metrics_write(FILE *out)
{
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        write_heading(out, rows[metric].name, rows[metric].type, rows[metric].help);
        fprintf(out, "rasterd_%s %" PRId64 "\n", rows[metric].name, (int64_t)values[metric]);
    }
    write_heading(out, "requests_total", "counter", "Requests answered, by status");
    for (int status = 0; status < STATUS_END; status++)
        if (by_status[status] || status == 200)
            fprintf(out, "rasterd_requests_total{status=\"%d\"} %" PRId64 "\n", status,
                    (int64_t)by_status[status]);
    write_heading(out, "refusals_total", "counter", "Requests answered with an error, by its code");
    for (int i = 0; i < FAULT_COUNT; i++)
        fprintf(out, "rasterd_refusals_total{code=\"%s\"} %" PRId64 "\n", fault_name(faults[i]),
                (int64_t)by_fault[faults[i]]);
    write_heading(out, "stage_seconds", "histogram", "Time that successful renders spent in each stage");
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        write_phase(out, phase);
}
