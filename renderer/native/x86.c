#include "renderer/native/x86.h"

#include <stdlib.h>

/* Room for one more item. */
static void *with_room(struct x86_program *program, void *items, size_t count, size_t *capacity,
                       size_t item_bytes)
{
    if (count < *capacity || program->failed)
        return items;
    size_t larger = count ? 2 * count : 256;
    void *moved = realloc(items, larger * item_bytes);
    program->failed = !moved;
    if (!moved)
        return items;
    *capacity = larger;
    return moved;
}

void x86_append(struct x86_program *program, struct x86_instruction instruction)
{
    program->instructions =
        with_room(program, program->instructions, program->count, &program->capacity, sizeof instruction);
    if (!program->failed)
        program->instructions[program->count++] = instruction;
}

uint32_t x86_add_constant(struct x86_program *program, uint32_t word)
{
    uint32_t offset = (uint32_t)(program->constant_words * sizeof word);
    for (int lane = 0; lane < (program->avx512 ? 1 : x86_lanes(program)); lane++) {
        program->constants = with_room(program, program->constants, program->constant_words,
                                       &program->constant_capacity, sizeof word);
        if (!program->failed)
            program->constants[program->constant_words++] = word;
    }
    return offset;
}

void x86_program_release(struct x86_program *program)
{
    free(program->instructions);
    free(program->constants);
}
