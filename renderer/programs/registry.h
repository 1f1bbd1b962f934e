/* What plain code can know of a program's code, whose own type depends on the vector width. */
#pragma once

#include "renderer/plan/draw.h"

struct program_facts {
    const struct program_code *code;
    unsigned needs;
    unsigned (*needs_for)(const struct draw *draw);
    bool moves_vertices, drops_fragments, takes_lights;
    bool fusable; /* its colour is linear in the light */
};

struct program_facts program_facts_for(const struct program *program, enum simd_level simd);

typedef struct program_facts program_inspector(const struct program_code *code);
SIMD_DECLARE(program_inspector, program_inspect);
