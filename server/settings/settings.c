/* Reads the sources from the weakest to the strongest, each overwriting the last. No message quotes the value
 * of a text setting that it did not have to understand, since some are secrets. */
#include "server/base/thread.h"
#include "server/settings/config_file.h"
#include "server/settings/machine.h"
#include "server/settings/table.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define VARIABLE_PREFIX "RASTERD_"
enum { LEAST_MEMORY_MIB = 16 };

static void *field_of(struct settings *settings, const struct setting *setting)
{
    return (char *)settings + setting->offset;
}

static bool set_text(char **field, const char *value, struct problem *problem)
{
    free(*field);
    *field = value ? strdup(value) : NULL;
    return !value || *field || problem_out_of_memory(problem);
}

static bool assign(struct settings *settings, const struct setting *setting, const char *value,
                   struct problem *problem)
{
    if (setting->is_text)
        return set_text(field_of(settings, setting), value, problem);
    char *end;
    long long number = strtoll(value, &end, 10);
    if (end == value || end[strspn(end, " \t\r\n")] || number < setting->least || number > setting->greatest)
        return problem_set(problem, FAULT_BAD_REQUEST,
                           "%s must be a whole number from %" PRId64 " to %" PRId64 ", not \"%.64s\"",
                           setting_spell(setting->name, '-').text, setting->least, setting->greatest, value);
    *(int64_t *)field_of(settings, setting) = number;
    return true;
}

/* `dashes` are those in front of the name where it was written. */
static bool refuse_unknown(const char *dashes, const char *name, struct problem *problem)
{
    const struct setting *nearest = setting_nearest(name);
    if (nearest)
        return problem_set(problem, FAULT_BAD_REQUEST, "unknown setting %s%.64s; did you mean %s%s?", dashes,
                           name, dashes, setting_spell(nearest->name, '-').text);
    return problem_set(problem, FAULT_BAD_REQUEST, "unknown setting %s%.64s; rasterd --help lists them",
                       dashes, name);
}

static bool read_config_entry(void *settings, const char *name, const char *value, struct problem *problem)
{
    const struct setting *setting = setting_find(name);
    if (!setting)
        return refuse_unknown("", name, problem);
    if (setting == setting_find("config"))
        return problem_set(problem, FAULT_BAD_REQUEST, "a config file cannot name another");
    return assign(settings, setting, value, problem);
}

static bool is_token(const struct setting *setting)
{
    return setting == setting_find("token") || setting == setting_find("token_file");
}

/* An unknown variable is no error: the clients have some, and Kubernetes adds more for a service of this
 * name. An empty one counts as unset, which is how Compose passes on one that it lacks. */
static bool read_environment(struct settings *settings, struct problem *problem)
{
    for (char **entry = environ; *entry; entry++) {
        const char *value = strchr(*entry, '=');
        if (strncmp(*entry, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) != 0 || !value)
            continue;
        char variable[64];
        snprintf(variable, sizeof variable, "%.*s", (int)(value - *entry), *entry);
        const char *name = variable + strlen(VARIABLE_PREFIX);
        const struct setting *setting = setting_find(name), *nearest = setting ? NULL : setting_nearest(name);
        if ((is_token(setting) && !value[1]) || is_token(nearest))
            snprintf(settings->lost_token, sizeof settings->lost_token, "%s is %s", variable,
                     setting ? "empty" : "not a setting");
        if (!value[1])
            continue;
        if (setting && !assign(settings, setting, value + 1, problem))
            return problem_prefix(problem, "%s", variable);
        if (nearest)
            log_message(LOG_LEVEL_WARNING, "%s is not a setting and is ignored; the nearest is %s", variable,
                        nearest->name);
    }
    return true;
}

static bool read_flags(struct settings *settings, const struct flag *flags, size_t count,
                       struct problem *problem)
{
    for (const struct flag *flag = flags; flag < flags + count; flag++) {
        const struct setting *setting = setting_find(flag->name);
        if (!setting)
            return refuse_unknown("--", flag->name, problem);
        if (!flag->value)
            return problem_set(problem, FAULT_BAD_REQUEST, "--%s needs a value", flag->name);
        if (!assign(settings, setting, flag->value, problem))
            return false;
    }
    return true;
}

static const char *config_path(const struct flag *flags, size_t count)
{
    const char *path = getenv(VARIABLE_PREFIX "CONFIG");
    for (size_t i = 0; i < count; i++)
        if (setting_find(flags[i].name) == setting_find("config"))
            path = flags[i].value;
    return path && *path ? path : NULL;
}

/* An empty value unsets what a weaker source set. Not so a token, or the file that may hold one, which would
 * open the daemon by accident. */
static bool drop_empty_texts(struct settings *settings, struct problem *problem)
{
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        char **text = field_of(settings, setting);
        if (!setting->is_text || !*text || **text)
            continue;
        if (is_token(setting) || text == &settings->config)
            return problem_set(problem, FAULT_BAD_REQUEST, "%s is empty",
                               setting_spell(setting->name, '-').text);
        if (!set_text(text, setting->initial_text, problem))
            return false;
    }
    return true;
}

static bool choose_simd(struct settings *settings, struct problem *problem)
{
    settings->simd_level = simd_detect();
    for (enum simd_level level = 0; settings->simd && level < SIMD_LEVELS; level++) {
        if (strcasecmp(settings->simd, simd_name(level)) == 0) {
            settings->simd_level = MIN(level, settings->simd_level);
            return true;
        }
    }
    return !settings->simd ||
           problem_set(problem, FAULT_BAD_REQUEST, "simd must be baseline, avx2 or avx512, not \"%.64s\"",
                       settings->simd);
}

static bool choose_jit(struct settings *settings, struct problem *problem)
{
    static const char *const words[] = {"false", "true", "0", "1", "no", "yes", "off", "on"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        settings->native_shaders = i % 2;
        if (strcasecmp(settings->jit, words[i]) == 0)
            return true;
    }
    return problem_set(problem, FAULT_BAD_REQUEST, "jit must be true or false, not \"%.64s\"", settings->jit);
}

static bool choose_log_level(struct settings *settings, struct problem *problem)
{
    for (enum log_level level = 0; level <= LOG_LEVEL_ERROR; level++) {
        settings->least_logged = level;
        if (strcasecmp(settings->log_level, log_level_name(level)) == 0)
            return true;
    }
    return problem_set(problem, FAULT_BAD_REQUEST, "log-level must be info, warning or error, not \"%.64s\"",
                       settings->log_level);
}

/* Under ulimit -v or -d the threads' stacks count in full, and no setting can give more than is left. */
static int64_t follow_address_limit(struct settings *settings)
{
    enum { STACKS_PER_CORE = 3, OTHER_STACKS = 10 };
    int64_t address_bytes = machine_address_bytes(""), mib = address_bytes >> 20;
    settings->addresses_limited = address_bytes < INT64_MAX || !machine_overcommits("");
    if (!settings->threads)
        settings->threads = MIN(machine_cores(""), MAX(1, mib / 4 / (STACKS_PER_CORE * THREAD_STACK_MIB)));
    mib -= (STACKS_PER_CORE * settings->threads + OTHER_STACKS) * THREAD_STACK_MIB;
    return MAX(mib * 3 / 4, LEAST_MEMORY_MIB);
}

static bool choose_memory(struct settings *settings, struct problem *problem)
{
    int64_t most_mib = follow_address_limit(settings);
    if (settings->memory_limit > most_mib)
        log_message(LOG_LEVEL_WARNING, "memory-limit is lowered to %" PRId64 " MiB to fit ulimit -v or -d",
                    most_mib);
    if (!settings->memory_limit)
        settings->memory_limit = MAX((machine_memory_bytes("") >> 20) * 3 / 4, LEAST_MEMORY_MIB);
    settings->memory_limit = MIN(settings->memory_limit, most_mib);
    if (settings->memory_limit < LEAST_MEMORY_MIB)
        return problem_set(problem, FAULT_BAD_REQUEST, "memory-limit must be at least %d MiB",
                           LEAST_MEMORY_MIB);
    if (!settings->cache_mib)
        settings->cache_mib = MIN(settings->memory_limit / 8, 1024);
    return settings->cache_mib <= settings->memory_limit * 3 / 4 ||
           problem_set(problem, FAULT_BAD_REQUEST,
                       "cache-mib may be at most 3/4 of memory-limit, which is %" PRId64 " MiB",
                       settings->memory_limit);
}

static bool choose_data_dir(struct settings *settings, struct problem *problem)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    char path[PATH_MAX] = "/var/lib/rasterd";
    if (state && *state == '/')
        snprintf(path, sizeof path, "%s/rasterd", state);
    else if (home && *home == '/')
        snprintf(path, sizeof path, "%s/.local/state/rasterd", home);
    return settings->data_dir || set_text(&settings->data_dir, path, problem);
}

static bool check_library(const struct settings *settings, struct problem *problem)
{
    struct stat status;
    int error = !settings->library                      ? 0
                : stat(settings->library, &status) != 0 ? errno
                : S_ISDIR(status.st_mode)               ? 0
                                                        : ENOTDIR;
    return !error || problem_set(problem, FAULT_BAD_REQUEST, "library: cannot use %s: %s", settings->library,
                                 strerror(error));
}

bool settings_load(struct settings *settings, const struct flag *flags, size_t flag_count,
                   struct problem *problem)
{
    *settings = (struct settings){0};
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        if (!setting->is_text)
            *(int64_t *)field_of(settings, setting) = setting->initial;
        else if (!assign(settings, setting, setting->initial_text, problem))
            return false;
    }
    const char *path = config_path(flags, flag_count);
    if ((path && !config_file_read(path, read_config_entry, settings, problem)) ||
        !read_environment(settings, problem) || !read_flags(settings, flags, flag_count, problem) ||
        !drop_empty_texts(settings, problem))
        return false;
    return choose_simd(settings, problem) && choose_jit(settings, problem) &&
           choose_log_level(settings, problem) && choose_memory(settings, problem) &&
           choose_data_dir(settings, problem) && check_library(settings, problem);
}

void settings_free(struct settings *settings)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (setting->is_text)
            free(*(char **)field_of(settings, setting));
}
