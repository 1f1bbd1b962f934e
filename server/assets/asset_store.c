/* Every change to the folder is made under a lock on the ledger, a file beside it that remembers the space
 * in use. The ledger is blanked before a change and rewritten after it, and it records the folder's
 * modification time, so a crash or a file removed by hand only costs a recount. Readers take no lock. */
#include "server/assets/asset_store.h"

#include "server/disk/disk.h"
#include "server/settings/settings.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LEDGER_FORMAT = 1, LOCK_TRIES = 15000, LOCK_PAUSE_US = 2000 };

struct asset_store {
    struct path folder, ledger, incoming;
    uint64_t quota_bytes;
    _Atomic uint64_t used_bytes;
};

struct ledger_entry {
    uint64_t format, used_bytes, folder_time_ns;
};

struct ledger {
    int file;
    uint64_t used_bytes;
};

static bool read_entry(int file, struct ledger_entry *entry)
{
    return disk_read(file, 0, entry, sizeof *entry) && entry->format == LEDGER_FORMAT;
}

static uint64_t last_known_bytes(const struct asset_store *store)
{
    int file = open(store->ledger.text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    struct ledger_entry entry;
    bool known = read_entry(file, &entry);
    close(file);
    return known ? entry.used_bytes : 0;
}

struct asset_store *asset_store_create(const char *data_dir, uint64_t quota_bytes)
{
    struct asset_store *store = malloc(sizeof *store);
    if (!store)
        return NULL;
    *store = (struct asset_store){path_join(data_dir, "assets"), path_join(data_dir, "assets.ledger"),
                                  path_join(data_dir, "assets.incoming"), quota_bytes, 0};
    store->used_bytes = last_known_bytes(store);
    return store;
}

void asset_store_destroy(struct asset_store *store)
{
    free(store);
}

uint64_t asset_store_used_bytes(const struct asset_store *store)
{
    return store->used_bytes;
}

static uint64_t folder_time_ns(const struct asset_store *store)
{
    struct stat status = {0};
    stat(store->folder.text, &status);
    return (uint64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

static bool recount(const struct asset_store *store, uint64_t *used_bytes)
{
    DIR *listing = opendir(store->folder.text);
    if (!listing)
        return false;
    *used_bytes = 0;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            *used_bytes += disk_in_blocks(status.st_size);
    closedir(listing);
    return true;
}

/* Gives up in the end, so that one frozen daemon cannot hold the threads of all the others. */
static bool lock_patiently(int file)
{
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (flock(file, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            return false;
        usleep(LOCK_PAUSE_US);
    }
    errno = EBUSY;
    return false;
}

static bool ledger_take(const struct asset_store *store, struct ledger *ledger)
{
    struct ledger_entry entry;
    if (!read_entry(ledger->file, &entry) || entry.folder_time_ns != folder_time_ns(store))
        return recount(store, &ledger->used_bytes);
    ledger->used_bytes = entry.used_bytes;
    return ftruncate(ledger->file, 0) == 0;
}

static bool ledger_open(const struct asset_store *store, struct ledger *ledger, struct problem *problem)
{
    ledger->file = open(store->ledger.text, O_RDWR | O_CREAT | O_CLOEXEC, 0660);
    if (ledger->file >= 0 && lock_patiently(ledger->file) && ledger_take(store, ledger))
        return true;
    disk_problem(problem, "change the assets");
    if (ledger->file >= 0)
        close(ledger->file);
    return false;
}

static void ledger_close(struct asset_store *store, const struct ledger *ledger)
{
    struct ledger_entry entry = {LEDGER_FORMAT, ledger->used_bytes, folder_time_ns(store)};
    store->used_bytes = ledger->used_bytes;
    /* If this fails the ledger stays blank, and the next change recounts. */
    (void)!pwrite(ledger->file, &entry, sizeof entry, 0);
    flock(ledger->file, LOCK_UN);
    close(ledger->file);
}

static void digest_to_hex(struct bytes content, char hex[ASSET_HEX_DIGITS + 1])
{
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, content.size, content.data);
    sha256_digest(&hash, sizeof digest, digest);
    base16_encode_update(hex, sizeof digest, digest);
    hex[ASSET_HEX_DIGITS] = '\0';
}

static bool is_stored(const struct asset_store *store, const char *hex)
{
    return access(path_join(store->folder.text, hex).text, F_OK) == 0;
}

static bool write_within_quota(const struct asset_store *store, struct ledger *ledger, struct bytes content,
                               const char *hex, struct problem *problem)
{
    const double mib = 1 << 20;
    if (ledger->used_bytes + disk_in_blocks(content.size) > store->quota_bytes)
        return problem_set(problem, FAULT_STORAGE_FULL,
                           "this file of %.2f MiB does not fit: assets use %.2f of the %.0f MiB allowed (%s)",
                           content.size / mib, ledger->used_bytes / mib, store->quota_bytes / mib,
                           setting_mention("asset_quota_mib").text);
    if (!disk_write(store->incoming.text, store->folder.text, hex, &content, 1)) {
        disk_problem(problem, "store the asset");
        unlink(path_join(store->folder.text, hex).text);
        return false;
    }
    ledger->used_bytes += disk_in_blocks(content.size);
    return true;
}

bool asset_store_put(struct asset_store *store, struct bytes content, char hex[ASSET_HEX_DIGITS + 1],
                     bool *is_new, struct problem *problem)
{
    digest_to_hex(content, hex);
    *is_new = false;
    if (is_stored(store, hex))
        return true;
    if (!disk_make_folder(store->folder.text))
        return disk_problem(problem, "store the asset");
    struct ledger ledger;
    if (!ledger_open(store, &ledger, problem))
        return false;
    *is_new = !is_stored(store, hex);
    bool stored = !*is_new || write_within_quota(store, &ledger, content, hex, problem);
    ledger_close(store, &ledger);
    return stored;
}

static bool find_path(const struct asset_store *store, const char *name, struct path *path,
                      struct problem *problem)
{
    const char prefix[] = "sha256:";
    if (strncasecmp(name, prefix, strlen(prefix)) == 0)
        name += strlen(prefix);
    char hex[ASSET_HEX_DIGITS + 2] = "";
    for (int i = 0; i <= ASSET_HEX_DIGITS && name[i]; i++)
        hex[i] = (char)tolower((unsigned char)name[i]);
    *path = path_join(store->folder.text, hex);
    return is_hex_name(hex, ASSET_HEX_DIGITS) ||
           problem_set(problem, FAULT_NOT_FOUND, "an asset is named by the 64 hex digits of its SHA-256");
}

static bool access_problem(struct problem *problem, const char *action)
{
    if (errno == ENOENT || errno == ENOTDIR)
        return problem_set(problem, FAULT_NOT_FOUND, "no asset has this digest; upload it to /v1/assets");
    return disk_problem(problem, action);
}

int asset_store_open(const struct asset_store *store, const char *hex, size_t *size, struct problem *problem)
{
    struct path path;
    if (!find_path(store, hex, &path, problem))
        return -1;
    struct stat status;
    int file = stat(path.text, &status) == 0 ? open(path.text, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        access_problem(problem, "read the asset");
    else
        *size = status.st_size;
    return file;
}

bool asset_store_remove(struct asset_store *store, const char *hex, struct problem *problem)
{
    struct path path;
    if (!find_path(store, hex, &path, problem))
        return false;
    struct stat status;
    if (stat(path.text, &status) != 0)
        return access_problem(problem, "delete the asset");
    struct ledger ledger;
    if (!ledger_open(store, &ledger, problem))
        return false;
    bool removed = unlink(path.text) == 0 || access_problem(problem, "delete the asset");
    if (removed) {
        uint64_t freed = disk_in_blocks(status.st_size);
        ledger.used_bytes -= freed < ledger.used_bytes ? freed : ledger.used_bytes;
        disk_sync_folder(store->folder.text);
    }
    ledger_close(store, &ledger);
    return removed;
}
