/* `rasterd render`, `explain` and `inspect`: one request, through the same pool and API as the daemon's. */
#include "api/files/path.h"
#include "server/base/stream.h"
#include "server/cli/command.h"
#include "server/cli/input.h"
#include "server/cli/output.h"
#include "server/cli/project.h"
#include "server/cli/run.h"
#include "server/settings/table.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct invocation {
    enum api_action action;
    const char *input, *output;
    const char *input_name; /* for messages */
    struct settings settings;
    struct api_option *options; /* the flags that are not settings, with room for one more */
    size_t option_count;
};

static enum exit_code report_failure(const struct invocation *call, const struct problem *problem)
{
    if (problem->fault == FAULT_BAD_OPTION)
        return complain_of(EXIT_USAGE, problem);
    enum exit_code code = problem->fault == FAULT_UNAVAILABLE ? EXIT_SYSTEM : EXIT_FAILED;
    const char *name = path_base(call->input_name);
    if (*problem->file)
        return complain(code, "%s:%d:%d: %s", problem->file, problem->line, problem->column, problem->detail);
    if (problem->has_pointer && *problem->pointer)
        return complain(code, "%s: %s: %s", call->input_name, problem->pointer, problem->detail);
    if (strncmp(problem->detail, name, strlen(name)) == 0) /* a model's problem names it already */
        return complain_of(code, problem);
    return complain(code, "%s: %s", call->input_name, problem->detail);
}

static enum exit_code deliver(const struct invocation *call, const struct api_reply *reply)
{
    struct problem problem = {0};
    for (int i = 0; i < reply->warnings.count; i++)
        complain(EXIT_OK, "warning: %s", reply->warnings.texts[i]);
    return output_write(call->output, reply->body, &problem) ? EXIT_OK : complain_of(EXIT_SYSTEM, &problem);
}

static enum exit_code run_request(const struct invocation *call, const struct api_request *request)
{
    struct service service;
    struct render_task task = {.request = *request};
    if (service_open(&service, &call->settings, &task.problem))
        run_task(&task, &service);
    enum exit_code code =
        task.problem.fault ? report_failure(call, &task.problem) : deliver(call, &task.reply);
    render_task_release(&task);
    service_close(&service);
    return code;
}

static void name_model(struct invocation *call, const char *name)
{
    bool named = strcmp(call->input, "-") == 0;
    for (size_t i = 0; i < call->option_count; i++)
        named |= strcmp(call->options[i].name, "name") == 0;
    if (!named)
        call->options[call->option_count++] = (struct api_option){"name", name};
}

static enum exit_code refuse_option(const char *name)
{
    const struct setting *nearest = setting_nearest(name);
    if (nearest)
        return complain(EXIT_USAGE, "unknown setting --%s; did you mean --%s?", name,
                        setting_spell(nearest->name, '-').text);
    return complain(EXIT_USAGE,
                    "--%s is not a setting, and options are for models: a scene says such things itself",
                    name);
}

static enum exit_code run_content(struct invocation *call, const char *content, size_t size)
{
    char folder[PATH_MAX];
    struct project project;
    snprintf(folder, sizeof folder, "%s", call->input);
    struct api_request request = {.action = call->action,
                                  .body = {(const uint8_t *)content, size},
                                  .library =
                                      call->settings.library ? call->settings.library : dirname(folder)};
    if (call->action == API_INSPECT ||
        (call->action == API_RENDER && !input_is_scene(call->input, request.body))) {
        if (path_ends_with(call->input, ".shader") &&
            project_find(&project, call->input, call->settings.library)) {
            request = (struct api_request){.library = project.library};
            name_model(call, project.name);
        } else {
            name_model(call, path_base(call->input));
        }
        request.action = call->action == API_INSPECT ? API_INSPECT : API_PREVIEW;
        request.options = call->options;
        request.option_count = call->option_count;
    } else if (call->option_count) {
        return refuse_option(call->options[0].name);
    }
    request.format = call->action == API_RENDER ? output_format(call->output) : NULL;
    return run_request(call, &request);
}

static enum exit_code run_input(struct invocation *call)
{
    size_t size, max_bytes = (size_t)call->settings.limits.max_file_mib << 20;
    bool is_standard = strcmp(call->input, "-") == 0;
    call->input_name = is_standard ? "standard input" : call->input;
    char *content = is_standard ? stream_read(STDIN_FILENO, max_bytes, &size)
                                : stream_read_file(call->input, max_bytes, &size);
    if (!content && errno == EFBIG)
        return complain(EXIT_FAILED, "%s is larger than %zu MiB (%s)", call->input_name, max_bytes >> 20,
                        setting_mention("max_file_mib").text);
    if (!content)
        return complain(EXIT_SYSTEM, "cannot read %s: %s", call->input_name, strerror(errno));
    enum exit_code code = run_content(call, content, size);
    free(content);
    return code;
}

/* The daemon's library, from a variable or a config file, is not this command's: only the flag moves it. */
static bool load_settings(struct invocation *call, const struct arguments *arguments, struct problem *problem)
{
    struct flag *flags = calloc(arguments->flag_count + 1, sizeof *flags);
    call->options = calloc(arguments->flag_count + 1, sizeof *call->options);
    if (!flags || !call->options) {
        free(flags);
        problem_out_of_memory(problem);
        return false;
    }
    size_t flag_count = 0;
    flags[flag_count++] = (struct flag){"library", ""};
    for (const struct flag *flag = arguments->flags; flag < arguments->flags + arguments->flag_count;
         flag++) {
        if (setting_find(flag->name))
            flags[flag_count++] = *flag;
        else
            call->options[call->option_count++] =
                (struct api_option){flag->name, flag->value ? flag->value : ""};
    }
    bool loaded = settings_load(&call->settings, flags, flag_count, problem);
    free(flags);
    return loaded;
}

static enum exit_code invoke(enum api_action action, const struct arguments *arguments, const char *output)
{
    if (!arguments->input)
        return complain(EXIT_USAGE, "name the input, or - for standard input; see rasterd --help");
    if (!output || !*output)
        return complain(EXIT_USAGE, "name the output with -o OUT.png, or -o - for standard output");
    struct invocation call = {.action = action, .input = arguments->input, .output = output};
    struct problem problem = {0};
    enum exit_code code =
        load_settings(&call, arguments, &problem) &&
                output_check(output, call.input, action == API_RENDER, &problem)
            ? run_input(&call)
            : complain_of(problem.fault == FAULT_BAD_REQUEST ? EXIT_USAGE : EXIT_SYSTEM, &problem);
    settings_free(&call.settings);
    free(call.options);
    return code;
}

enum exit_code command_render(const struct arguments *arguments)
{
    return invoke(API_RENDER, arguments, arguments->output);
}

enum exit_code command_explain(const struct arguments *arguments)
{
    return invoke(API_EXPLAIN, arguments, arguments->output ? arguments->output : "-");
}

enum exit_code command_inspect(const struct arguments *arguments)
{
    return invoke(API_INSPECT, arguments, arguments->output ? arguments->output : "-");
}
