#include "renderer/native/compile.h"

#include "renderer/native/operations.h"

#include <stdlib.h>

/* A longer bundle would not stay in the processor's cache of decoded instructions. */
enum { MAX_BUNDLE_OPERATIONS = 3000 };
/* Bundles multiply the code, so a routine's length times their width is kept below this. */
enum { MAX_WIDENED_ROUTINE = 20000 };

/* How much quicker a wider bundle must seem. */
#define WORTHWHILE_SHARE 0.95f

struct compilation {
    struct x86_program *program;
    struct lowered_value *values;
};

static void append_mark(struct x86_program *program, enum x86_op op, int immediate)
{
    x86_append(program, (struct x86_instruction){.op = op, .immediate = immediate});
}

static int choose_width(struct x86_program *program, const struct operations *operations, int routine_length)
{
    int widest = X86_MAX_BUNDLE, best = 1;
    while (widest > 1 && ((operations->count - operations->first) > MAX_BUNDLE_OPERATIONS / widest ||
                          routine_length > MAX_WIDENED_ROUTINE / widest))
        widest /= 2;
    if (widest == 1)
        return best;
    size_t start = program->count;
    float least = 0;
    for (int width = 1; width <= widest; width *= 2) {
        allocate_registers(program, operations, width);
        float cycles = estimate_cycles(program, start) / (float)width;
        program->count = start;
        if (width > 1 && cycles > WORTHWHILE_SHARE * least)
            break;
        least = cycles;
        best = width;
    }
    return best;
}

static int compile_stretch(void *context, const struct stretch *stretch)
{
    const struct compilation *compilation = context;
    struct x86_program *program = compilation->program;
    struct operations operations;
    if (lower_stretch(program, stretch, compilation->values, &operations)) {
        append_mark(program, X86_ENTER, 0);
        /* Narrower bundles take the vectors that are left over. */
        for (int width = choose_width(program, &operations, stretch->code.count); width; width /= 2) {
            append_mark(program, X86_BUNDLE, width);
            allocate_registers(program, &operations, width);
            append_mark(program, X86_NEXT_BUNDLE, 0);
        }
        append_mark(program, X86_LEAVE, 0);
    } else {
        program->failed = true;
    }
    free(operations.list);
    free(operations.terms);
    return program->failed ? -1 : program->function_count++;
}

struct bytecode *compile_routine(struct x86_program *program, const struct ssa_routine *routine)
{
    struct compilation compilation = {program, calloc(routine->code.count, sizeof(struct lowered_value))};
    struct stretch_compiler compiler = {&compilation, compile_stretch};
    struct bytecode *bytecode = compilation.values ? bytecode_create(routine, &compiler) : NULL;
    free(compilation.values);
    return bytecode;
}
