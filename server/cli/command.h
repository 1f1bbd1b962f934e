/* The commands, and what they are given. */
#pragma once

#include "server/settings/settings.h"

enum exit_code {
    EXIT_OK,
    EXIT_FAILED, /* the scene or model was refused, or the daemon is not healthy */
    EXIT_USAGE,  /* the command line or a setting is wrong */
    EXIT_SYSTEM, /* a file, an address or a store could not be used */
};

/* The strings point into the process's arguments. A flag given with no value has NULL. */
struct arguments {
    const char *input, *output;
    char **inputs; /* all of them, NULL-ended, for a command that takes several */
    size_t input_count;
    struct flag *flags;
    size_t flag_count;
};

typedef enum exit_code command(const struct arguments *arguments);
command command_serve, command_render, command_explain, command_check, command_inspect, command_health;

/* Both print one line to standard error and return `code`. */
enum exit_code complain(enum exit_code code, const char *format, ...) __attribute__((format(printf, 2, 3)));
enum exit_code complain_of(enum exit_code code, const struct problem *problem);
