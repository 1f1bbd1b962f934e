#include "api/compiler/source/source.h"

#include <stdarg.h>
#include <stdio.h>

bool shader_fault(struct problem *problem, struct place place, const char *format, ...)
{
    if (problem->fault != FAULT_NONE)
        return false;
    problem->fault = FAULT_BAD_SHADER;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->detail, sizeof problem->detail, format, arguments);
    va_end(arguments);
    return shader_fault_place(problem, place);
}

bool shader_fault_place(struct problem *problem, struct place place)
{
    if (problem->line > 0)
        return false;
    snprintf(problem->file, sizeof problem->file, "%s", place.file ? place.file : "");
    problem->line = place.line;
    problem->column = place.column;
    return false;
}
