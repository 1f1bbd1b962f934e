#include "server/jobs/store/redis_volume.h"

#include "server/base/clock.h"
#include "server/disk/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* When Redis forgets the volume, the daemons that have it get this long to name it again. */
enum { HEAD_START_S = 5 };

struct binding {
    struct job_id name; /* or empty */
    bool has_jobs, is_whole;
};

static struct path names_folder(const struct redis_volume *volume)
{
    return path_join(volume->data_dir, "jobs.volume");
}

static bool has_name(const struct redis_volume *volume, const struct job_id *name)
{
    return name->text[0] && access(path_join(names_folder(volume).text, name->text).text, F_OK) == 0;
}

/* Daemons that race to name a volume give it several names, and any of them will do. */
static bool find_name(struct redis_volume *volume)
{
    DIR *listing = opendir(names_folder(volume).text);
    if (!listing)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(listing));)
        found = job_id_parse(entry->d_name, &volume->name);
    closedir(listing);
    return found;
}

static bool make_name(struct redis_volume *volume)
{
    struct path folder = names_folder(volume);
    struct job_id name;
    if (!disk_make_folder(folder.text) || !job_id_generate(&name))
        return false;
    int file = open(path_join(folder.text, name.text).text, O_WRONLY | O_CREAT | O_CLOEXEC, 0660);
    if (file < 0)
        return false;
    close(file);
    volume->name = name;
    return disk_sync_folder(folder.text);
}

/* Redis takes `offer` as the name if it has none. */
static bool bind_volume(struct redis_connection *redis, const char *offer, struct binding *binding,
                        struct problem *problem)
{
    redisReply *reply = redis_call(redis, NULL, problem, "attach", "%s", offer);
    if (!reply)
        return false;
    *binding =
        (struct binding){.has_jobs = reply->element[1]->integer, .is_whole = reply->element[2]->integer};
    job_id_parse(reply->element[0]->str, &binding->name);
    freeReplyObject(reply);
    return true;
}

static enum store_result lack_volume(struct job_store *store, struct problem *problem)
{
    store->lacks_volume = true;
    problem_set(problem, FAULT_UNAVAILABLE,
                "data-dir is not the volume that holds the files of the jobs in Redis; mount the fleet's "
                "volume there, or if that is lost for good, flush the Redis database");
    return STORE_FAILED;
}

enum store_result redis_volume_attach(struct redis_volume *volume, struct redis_connection *redis,
                                      struct job_store *store, bool create, struct problem *problem)
{
    bool must_wait = volume->missed_ns && clock_now_ns() - volume->missed_ns < HEAD_START_S * NS_PER_SECOND;
    bool is_named = has_name(volume, &volume->name) || find_name(volume);
    bool has_folders = access(path_join(volume->data_dir, JOB_FOLDERS_NAME).text, F_OK) == 0;
    struct binding binding;
    if (!bind_volume(redis, is_named && !must_wait ? volume->name.text : "", &binding, problem)) {
        if (volume->missed_ns)
            volume->missed_ns = clock_now_ns();
        return STORE_FAILED;
    }
    if (!binding.name.text[0]) {
        if (must_wait || (binding.has_jobs && !has_folders))
            return lack_volume(store, problem);
        store->lacks_volume = false;
        if (!create && !has_folders)
            return STORE_YES;
        /* What 0.1.0 left on a disk that is full can be served without a name. */
        if (!make_name(volume))
            return create && !disk_problem(problem, "keep jobs") ? STORE_FAILED : STORE_YES;
        if (!bind_volume(redis, volume->name.text, &binding, problem))
            return STORE_FAILED;
    }
    if (!has_name(volume, &binding.name)) {
        volume->missed_ns = clock_now_ns();
        return lack_volume(store, problem);
    }
    volume->name = binding.name;
    volume->missed_ns = 0;
    store->has_found_volume = true;
    store->lacks_volume = binding.has_jobs && !store_finds_folders(volume->data_dir, problem);
    return store->lacks_volume ? STORE_FAILED : binding.is_whole ? STORE_YES : STORE_NO;
}
