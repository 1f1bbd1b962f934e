#include "server/jobs/store/record.h"

#include "server/disk/disk.h"

#include <nettle/base16.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>

void job_record_clear(struct job_record *record)
{
    free(record->error);
    record->error = NULL;
}

int64_t job_rank(const struct job_record *record)
{
    static const int64_t handicap_ms[] = {
        [PRIORITY_HIGH] = 0, [PRIORITY_NORMAL] = 30000, [PRIORITY_LOW] = 120000};
    return record->created_ms + handicap_ms[record->priority];
}

bool job_id_generate(struct job_id *id)
{
    uint8_t bits[JOB_ID_DIGITS / 2];
    if (getrandom(bits, sizeof bits, 0) != sizeof bits)
        return false;
    base16_encode_update(id->text, sizeof bits, bits);
    id->text[JOB_ID_DIGITS] = '\0';
    return true;
}

bool job_id_parse(const char *text, struct job_id *id)
{
    if (!text || !is_hex_name(text, JOB_ID_DIGITS))
        return false;
    memcpy(id->text, text, sizeof id->text);
    return true;
}

int64_t job_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

const char *job_status_name(enum job_status status)
{
    static const char *const names[] = {"queued", "running", "done", "failed", "cancelled"};
    return names[status];
}
