/* The input is Cg with the entry points `vert` and `frag`, which is compiled, linked and run. */
#include "api/compiler/query.h"
#include "renderer/executor/executor.h"
#include "tests/fuzz/source.h"

enum { PLANE_BYTES = EXECUTOR_GROUP * sizeof(float), LANES = 16, STEPS = 5000 };

static void read_texture(void *context, const struct texture_read *read)
{
    assert(read->texture >= 0 && read->texture < ((const struct ssa_module *)context)->texture_count);
    for (int k = 0; k < SSA_READ_RESULTS; k++)
        if (read->channels >> k & 1)
            memmove(read->results[k], read->operands[k % 3], (size_t)read->count * sizeof(float));
}

static bool never_stopped(void *context)
{
    (void)context;
    return false;
}

static void *planes(size_t count)
{
    return memset(aligned_alloc(64, (count + 1) * PLANE_BYTES), 0x3f, (count + 1) * PLANE_BYTES);
}

static void run(struct ssa_module *module)
{
    struct executable *executable = executable_create(module, simd_detect(), false);
    uint32_t *words = calloc((size_t)module->word_count + 1, sizeof *words);
    for (int i = 0; i < module->word_count; i++)
        words[i] = module->initial_words[i];
    ssa_run_prologue(module, words);
    for (int kind = 0; kind < SSA_ROUTINES; kind++) {
        float *inputs = planes((size_t)module->routines[kind].input_count);
        struct execution execution = {.words = words,
                                      .inputs = inputs,
                                      .outputs = planes((size_t)module->routines[kind].output_count),
                                      .scratch = planes(executable_scratch_bytes(executable) / PLANE_BYTES),
                                      .count = LANES,
                                      .max_steps = STEPS,
                                      .context = module,
                                      .read = read_texture,
                                      .stopped = never_stopped};
        executable_run(executable, kind, &execution);
        free(inputs);
        free(execution.outputs);
        free(execution.scratch);
    }
    free(words);
    executable_destroy(executable);
}

static bool ask_questions(struct unit *unit)
{
    const struct declared *members;
    const struct declared_function *overloads;
    int count = unit_function_overloads(unit, "frag", &overloads);
    if (count > 0 && overloads->parameter_count &&
        unit_struct_members(unit, overloads->parameters->type_name, &members) > 0)
        return unit_member_access(unit, overloads, 0, members->name) >= 0;
    return count >= 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct fuzzed_source source;
    open_fuzzed(&source, data, size);
    struct unit *unit = unit_parse(&source.request);
    struct ssa_module *module = NULL;
    if (unit && ask_questions(unit))
        module = unit_compile(unit, (struct entry_point){"vert", source.text.start},
                              (struct entry_point){"frag", source.text.start});
    unit_destroy(unit);
    check_outcome(&source, module != NULL);
    if (module)
        run(module);
    ssa_module_destroy(module);
    return 0;
}
