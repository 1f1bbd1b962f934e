/* A job's image, with the headers of its reply and its last record. */
#pragma once

#include "server/http/exchange.h"
#include "server/jobs/record_file.h"
#include "server/service/render_task.h"

struct result_file {
    size_t size; /* that it will have on the disk */
    struct bytes body;
    struct archive_entry entries[3 + API_MAX_HEADERS + WARNINGS_MAX + PHASE_COUNT];
    size_t entry_count;
    char durations[PHASE_COUNT][32];
    struct packed_record record;
};

/* Borrows from the task and the record. */
void result_file_prepare(struct result_file *result, const struct render_task *task,
                         const struct job_record *ended);
/* Blocks. Leaves the reason for a failure in errno. */
bool result_file_save(const struct result_file *result, const struct service *service,
                      const struct job_id *id);

/* Blocks. Replies with the result, unless it returns false. */
bool result_file_send(const struct service *service, const struct job_id *id, struct exchange *exchange,
                      struct problem *problem);
