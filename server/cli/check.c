/* `rasterd check`: compiles shaders, and prints their faults as a compiler does. */
#include "api/files/path.h"
#include "server/cli/command.h"
#include "server/cli/project.h"
#include "server/cli/run.h"

#include <ctype.h>
#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

struct checker {
    struct service service;
    int checked, faulty;
    enum exit_code code;
};

/* The text starts with a path from the library. It is shown from the current folder if it can be. */
static void print_line(const struct project *project, const char *given, const char *text)
{
    char line[PATH_MAX + 2048], here[PATH_MAX];
    size_t name = strlen(project->name), length = realpath(".", here) ? strlen(here) : 0;
    bool below = length && strncmp(project->library, here, length) == 0 && project->library[length] == '/';
    if (strncmp(text, project->name, name) == 0 && text[name] == ':')
        snprintf(line, sizeof line, "%s%s", given, text + name);
    else
        snprintf(line, sizeof line, "%s%s", project->library + (below ? length + 1 : 0), text);
    for (char *at = line; *at; at++) /* it quotes a stranger's file */
        if (iscntrl((unsigned char)*at))
            *at = '?';
    puts(line);
}

static void report(const struct project *project, const char *given, const struct render_task *task)
{
    const struct problem *problem = &task->problem;
    char text[1536];
    for (int i = 0; i < task->reply.warnings.count; i++) {
        const char *warning = task->reply.warnings.texts[i], *message = strstr(warning, ": ");
        if (message && message > warning && isdigit((unsigned char)message[-1]))
            snprintf(text, sizeof text, "%.*s: warning%s", (int)(message - warning), warning, message);
        else
            snprintf(text, sizeof text, "%.1000s: warning: %s", project->name, warning);
        print_line(project, given, text);
    }
    if (problem->fault == FAULT_NONE)
        return;
    snprintf(text, sizeof text, "%.700s:%d:%d: %s", *problem->file ? problem->file : project->name,
             problem->line ? problem->line : 1, problem->line ? problem->column : 1, problem->detail);
    print_line(project, given, text);
}

static void check_file(struct checker *checker, const char *path)
{
    struct project project;
    if (!project_find(&project, path, checker->service.settings->library)) {
        checker->code = complain(EXIT_SYSTEM, "cannot read %s: %s", path, strerror(errno));
        return;
    }
    struct render_task task = {.request = {.action = API_CHECK,
                                           .options = &(struct api_option){"name", project.name},
                                           .option_count = 1,
                                           .library = project.library}};
    run_task(&task, &checker->service);
    report(&project, path, &task);
    checker->checked++;
    checker->faulty += task.problem.fault != FAULT_NONE;
    render_task_release(&task);
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A file that is named is checked whatever it ends in. */
static void check_all(struct checker *checker, char *const *paths)
{
    FTS *walk = fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
    if (!walk) {
        checker->code = complain(EXIT_SYSTEM, "cannot read %s: %s", paths[0], strerror(errno));
        return;
    }
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool named = entry->fts_level == FTS_ROOTLEVEL;
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            checker->code =
                complain(EXIT_SYSTEM, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (!named && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP &&
                 (named || path_ends_with(entry->fts_name, ".shader")))
            check_file(checker, entry->fts_path);
    }
    fts_close(walk);
}

enum exit_code command_check(const struct arguments *arguments)
{
    if (!arguments->input || arguments->output)
        return complain(EXIT_USAGE, "name .shader files or folders, and no output; see rasterd --help");
    struct settings settings = {0};
    struct problem problem = {0};
    struct checker checker = {0};
    if (!settings_load(&settings, arguments->flags, arguments->flag_count, &problem)) {
        settings_free(&settings);
        return complain_of(EXIT_USAGE, &problem);
    }
    if (service_open(&checker.service, &settings, &problem))
        check_all(&checker, arguments->inputs);
    else
        checker.code = complain_of(EXIT_SYSTEM, &problem);
    service_close(&checker.service);
    settings_free(&settings);
    fflush(stdout);
    if (checker.code != EXIT_OK)
        return checker.code;
    if (!checker.checked)
        return complain(EXIT_FAILED, "there is no .shader file to check");
    return checker.faulty
               ? complain(EXIT_FAILED, "%d of %d shaders cannot be compiled", checker.faulty, checker.checked)
               : EXIT_OK;
}
