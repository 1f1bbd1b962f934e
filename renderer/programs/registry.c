/* The linker collects each instruction set's PROGRAM() lines in a section, and names its ends. */
#include "renderer/programs/builtin.h"

#include <string.h>
#include <strings.h>

typedef const struct program *const program_list[];
SIMD_DECLARE(program_list, __start_programs);
extern program_list __stop_programs_baseline;

const struct program *program_at(int index)
{
    size_t bytes = (uintptr_t)__stop_programs_baseline - (uintptr_t)__start_programs_baseline;
    return (size_t)index < bytes / sizeof(void *) ? __start_programs_baseline[index] : NULL;
}

const struct program *program_find(const char *name)
{
    const struct program *program;
    for (int i = 0; (program = program_at(i)) && strcasecmp(program->name, name) != 0; i++)
        ;
    return program;
}

const struct program *program_for_level(const struct program *program, enum simd_level simd)
{
    /* By name, since a compiler may order a file's entries differently for each instruction set. */
    const struct program *const *copy = *SIMD_PICK(simd, __start_programs);
    if (program_find(program->name) != program)
        return program;
    while (strcmp((*copy)->name, program->name) != 0)
        copy++;
    return *copy;
}
