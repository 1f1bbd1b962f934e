/* Ties a Redis database to the volume that holds its jobs' files. Redis keeps the volume's name, and the
 * volume has an empty file of that name in data-dir/jobs.volume. A daemon that does not see the file has
 * another folder than the fleet, and must neither take jobs nor accept them. */
#pragma once

#include "server/jobs/store/redis_connection.h"

struct redis_volume {
    const char *data_dir;
    struct job_id name; /* empty until the volume has one */
    int64_t missed_ns;  /* when Redis last named a volume that this daemon does not have */
};

/* The store's `attach`. */
enum store_result redis_volume_attach(struct redis_volume *volume, struct redis_connection *redis,
                                      struct job_store *store, bool create, struct problem *problem);
