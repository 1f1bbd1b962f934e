#include "api/compiler/source/compilation.h"

#include "api/files/load.h"

#include <stdarg.h>
#include <stdio.h>

enum { STEPS_BETWEEN_POLLS = 1 << 14 };

/* Chains such as a + b + c and `else if` recurse without nesting, and so do calls within expressions, so the
 * stack itself is measured too. A thread has 8 MiB by default, and 2 MiB if stacks are unlimited. */
#ifdef __SANITIZE_ADDRESS__
enum { STACK_BYTES = 4 << 20 };
#else
enum { STACK_BYTES = 1 << 20 };
#endif

void compilation_resume(struct compilation *compilation, jmp_buf *escape)
{
    compilation->escape = escape;
    compilation->stack_base = (uintptr_t)__builtin_frame_address(0);
    compilation->nesting = 0;
    compilation->user_site = (struct site){0};
    compilation->missing_feature = NULL;
}

struct place compilation_place(const struct compilation *compilation, struct site site)
{
    if ((!site.origin || site.origin->built_in) && compilation->user_site.origin)
        site = compilation->user_site;
    while (site.origin && site.origin->built_in && site.origin->led_from.origin)
        site = site.origin->led_from;
    return (struct place){site.origin ? site.origin->file : NULL, site.line, site.column};
}

void fail_as_recorded(struct compilation *compilation, struct site site)
{
    shader_fault_place(compilation->request->problem, compilation_place(compilation, site));
    longjmp(*compilation->escape, 1);
}

void fail_at(struct compilation *compilation, struct site site, const char *format, ...)
{
    char text[600], note[160] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (site.origin && site.origin->built_in)
        snprintf(note, sizeof note, " (in the built-in %s, line %d)", site.origin->file, site.line);
    else if (site.origin && site.origin->macro)
        snprintf(note, sizeof note, " (in the macro %s)", site.origin->macro);
    problem_set(compilation->request->problem, FAULT_BAD_SHADER, "%s%s", text, note);
    fail_as_recorded(compilation, site);
}

void warn_at(struct compilation *compilation, struct site site, const char *format, ...)
{
    char text[WARNING_MAX_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    struct place place = compilation_place(compilation, site);
    if (compilation->request->warnings)
        warnings_add(compilation->request->warnings, "%s:%d: %s", place.file, place.line, text);
}

void fail_unsupported(struct compilation *compilation, struct site site, const char *feature)
{
    compilation->missing_feature = feature;
    fail_at(compilation, site, "%s are not supported", feature);
}

void fail_for_resources(struct compilation *compilation)
{
    work_failed(compilation->request->work, compilation->request->problem);
    longjmp(*compilation->escape, 1);
}

static int64_t limit_value(const struct compilation *compilation, size_t limit)
{
    int64_t value;
    memcpy(&value, (const char *)compilation->request->limits + limit, sizeof value);
    return value;
}

void fail_over_limit(struct compilation *compilation, struct site site, size_t limit)
{
    const struct compile_request *request = compilation->request;
    limit_check(request->limits, limit, (double)limit_value(compilation, limit) + 1, request->problem);
    problem_prefix(request->problem, "at least ");
    fail_as_recorded(compilation, site);
}

const char *did_you_mean(struct compilation *compilation, const struct suggestion *suggestion)
{
    return suggestion->best ? compilation_format(compilation, "; did you mean '%s'?", suggestion->best) : "";
}

void compilation_budget(struct compilation *compilation, size_t limit, int steps_per_unit)
{
    compilation->step_limit = limit;
    compilation->max_steps = limit_value(compilation, limit) * steps_per_unit;
    compilation->steps = compilation->next_poll = 0;
}

void compilation_poll(struct compilation *compilation, struct site site)
{
    if (compilation->steps > compilation->max_steps)
        fail_over_limit(compilation, site, compilation->step_limit);
    if (workspace_stopped(compilation->request->work))
        fail_for_resources(compilation);
    compilation->next_poll = compilation->steps + STEPS_BETWEEN_POLLS;
    if (compilation->next_poll > compilation->max_steps)
        compilation->next_poll = compilation->max_steps + 1;
}

void compilation_check_stack(struct compilation *compilation, struct site site)
{
    if ((uintptr_t)__builtin_frame_address(0) + STACK_BYTES < compilation->stack_base)
        fail_over_limit(compilation, site, LIMIT_OF(max_shader_nesting));
}

void compilation_enter(struct compilation *compilation, struct site site)
{
    if (++compilation->nesting > compilation->request->limits->max_shader_nesting)
        fail_over_limit(compilation, site, LIMIT_OF(max_shader_nesting));
    compilation_check_stack(compilation, site);
}
