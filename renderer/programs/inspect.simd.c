#include "renderer/programs/program.h"
#include "renderer/programs/registry.h"

struct program_facts SIMD_NAME(program_inspect)(const struct program_code *code)
{
    return (struct program_facts){
        .code = code,
        .needs = code->needs,
        .needs_for = code->needs_for,
        .moves_vertices = code->vertex != NULL,
        .drops_fragments = code->keep != NULL,
        .takes_lights = code->light != NULL,
        .fusable = code->light && !code->finish,
    };
}
