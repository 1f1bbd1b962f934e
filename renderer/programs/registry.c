/* The linker collects each instruction set's PROGRAM() lines in a section, and names its ends. */
#include "renderer/programs/registry.h"

#include <string.h>
#include <strings.h>

typedef const struct program *const program_list[];
SIMD_DECLARE(program_list, __start_programs);
extern program_list __stop_programs_baseline;

static const struct property common_properties[P_COMMON_COUNT] = {
    {"_Color", PROPERTY_COLOR, {1, 1, 1, 1}, 0, 0, "Multiplies the albedo and its alpha."},
    {"_MainTex", PROPERTY_COLOR_TEXTURE, {1, 1, 1, 1}, 0, 0, "The albedo texture.", PROPERTY_ALBEDO},
    {"_BumpMap", PROPERTY_NORMAL_MAP, {0.5f, 0.5f, 1, 0.5f}, 0, 0, "A tangent-space normal map, green up."},
    {"_BumpScale", PROPERTY_NUMBER, {.x = 1}, -1000, 1000, "Scales the normal map's tilt."},
    {"_Emission", PROPERTY_COLOR, {0, 0, 0, 1}, 0, 0, "Added once by lit shaders."},
    {"_Cutoff",
     PROPERTY_NUMBER,
     {.x = 0.5f},
     0,
     1000,
     "A cutout drops fragments whose alpha is below this.",
     PROPERTY_CUTOFF},
};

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

const struct property *program_property(const struct program *program, int index)
{
    if (index < P_COMMON_COUNT)
        return &common_properties[index];
    return index - P_COMMON_COUNT < program->property_count ? &program->properties[index - P_COMMON_COUNT]
                                                            : NULL;
}

struct program_facts program_facts_for(const struct program *program, enum simd_level simd)
{
    /* By name, since a compiler may order a file's entries differently for each instruction set. A program
     * that is not built in already has its code for the job's instruction set. */
    const struct program *const *copies = *SIMD_PICK(simd, __start_programs);
    const struct program_code *code = program->code;
    for (int i = 0; program_at(i); i++)
        if (program_at(i) == program) {
            int k = strcmp(copies[i]->name, program->name) == 0 ? i : 0;
            while (strcmp(copies[k]->name, program->name) != 0)
                k++;
            code = copies[k]->code;
            break;
        }
    return SIMD_PICK(simd, program_inspect)(code);
}
