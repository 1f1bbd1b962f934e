#include "server/cli/command.h"

#include <ctype.h>
#include <stdarg.h>

enum exit_code complain(enum exit_code code, const char *format, ...)
{
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (char *at = message; *at;
         at++) /* it may quote a stranger's file, which must not drive the terminal */
        if (iscntrl((unsigned char)*at))
            *at = '?';
    fprintf(stderr, "rasterd: %s\n", message);
    return code;
}

enum exit_code complain_of(enum exit_code code, const struct problem *problem)
{
    return complain(code, "%s", problem->detail);
}
