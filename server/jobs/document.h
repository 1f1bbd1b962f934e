/* A job as clients see it. */
#pragma once

#include "server/http/exchange.h"
#include "server/jobs/store/record.h"

#include <jansson.h>

json_t *job_document(const struct settings *settings, const struct job_record *record);
/* Sends a document that holds jobs, and releases it. */
void job_reply_with_document(struct exchange *exchange, int status, json_t *document);
