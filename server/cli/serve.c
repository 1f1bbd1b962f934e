/* `rasterd serve`. The main thread starts the parts, waits for a signal, drains and stops them. */
#include "server/assets/assets.h"
#include "server/base/clock.h"
#include "server/base/log_writer.h"
#include "server/cli/command.h"
#include "server/jobs/jobs.h"
#include "server/routes/routes.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

/* The settings have their own copies, and anyone can read a process's arguments. */
static void hide_secrets(const struct arguments *arguments)
{
    for (const struct flag *flag = arguments->flags; flag < arguments->flags + arguments->flag_count; flag++)
        if (strcasecmp(flag->name, "token") == 0 ||
            (strcasecmp(flag->name, "redis") == 0 && strchr(flag->value, '@')))
            memset((char *)flag->value, '*', strlen(flag->value));
}

static void raise_open_file_limit(const struct settings *settings)
{
    enum { OTHER_FILES = 512 };
    struct rlimit limit;
    rlim_t wanted = 2 * (rlim_t)settings->max_connections + OTHER_FILES; /* a reply may hold a file open */
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= wanted)
        return;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    if (setrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur < (rlim_t)settings->max_connections)
        log_message(LOG_LEVEL_WARNING, "the limit on open files (ulimit -n) is below max-connections");
}

/* A second signal cuts the wait for requests short. */
static void drain(struct service *service, struct http_server *server, const sigset_t *signals)
{
    const struct timespec pause = {.tv_nsec = 5 * NS_PER_MS};
    int64_t give_up_ns = clock_now_ns() + service->settings->drain_seconds * NS_PER_SECOND;
    http_server_drain(server);
    jobs_drain(service->jobs);
    log_message(LOG_LEVEL_INFO, "draining");
    while (!http_server_is_idle(server) && clock_now_ns() < give_up_ns &&
           sigtimedwait(signals, NULL, &pause) < 0)
        ;
}

static bool serve(const struct settings *settings, struct problem *problem)
{
    sigset_t signals; /* blocked before any thread starts, so that only sigwait takes them */
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    if (!log_writer_start())
        return problem_set(problem, FAULT_UNAVAILABLE, "cannot start: memory or threads ran out");

    struct service service;
    struct http_server *server =
        service_open(&service, settings, problem) ? http_server_create(&service, routes, problem) : NULL;
    service.assets = server ? assets_open(&service, problem) : NULL;
    service.jobs = service.assets ? jobs_open(&service, problem) : NULL;
    bool started = service.jobs && http_server_start(server, problem);
    if (started) {
        sigwait(&signals, &(int){0});
        drain(&service, server, &signals);
    }
    http_server_destroy(server);
    if (service.jobs)
        jobs_close(service.jobs);
    if (service.assets)
        assets_close(service.assets);
    service_close(&service);
    if (started)
        log_message(LOG_LEVEL_INFO, "stopped");
    log_writer_stop();
    return started;
}

enum exit_code command_serve(const struct arguments *arguments)
{
    struct settings settings;
    struct problem problem = {0};
    bool served = settings_load(&settings, arguments->flags, arguments->flag_count, &problem);
    if (served) {
        hide_secrets(arguments);
        log_set_level(settings.least_logged);
        raise_open_file_limit(&settings);
        served = serve(&settings, &problem);
    }
    settings_free(&settings);
    return served ? EXIT_OK
                  : complain_of(problem.fault == FAULT_BAD_REQUEST ? EXIT_USAGE : EXIT_SYSTEM, &problem);
}
