#include "renderer/executor/executor.h"
#include "renderer/native/compile.h"
#include "renderer/ssa/evaluate.h"
#include "tests/unit/ssa/denormals.h"
#include "tests/unit/ssa/random_shader.h"
#include "tests/unit/ssa/reference.h"
#include "tests/unit/ssa/x86_model.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdalign.h>
#include <stdlib.h>
#include <time.h>

/* Criterion's assertions are slow even when they hold. */
#define CHECK(condition, ...) \
    if (!(condition))         \
    cr_assert_fail(__VA_ARGS__)

struct linked {
    struct random_shader source;
    struct ssa_module *module;
    uint32_t *words;
    unsigned long seed;
};

static void link_random(struct linked *linked, enum program_kind kind, unsigned long seed)
{
    enum ssa_build_status status;
    random_shader_make(&linked->source, kind, linked->seed = seed);
    struct ssa_module *module = linked->module = ssa_link(&linked->source.program, 1 << 20, &status);
    CHECK(module, "seed %lu", seed);
    linked->words = calloc(module->word_count + 1, sizeof(uint32_t));
    memcpy(linked->words, module->initial_words, module->word_count * sizeof(uint32_t));
    ssa_run_prologue(module, linked->words);
}

static void release(struct linked *linked)
{
    free(linked->words);
    ssa_module_destroy(linked->module);
    random_shader_release(&linked->source);
}

static struct reference_value difference(struct reference_value a, struct reference_value b)
{
    return (struct reference_value){ssa_evaluate(SSA_SUB, a.bits, b.bits, 0), a.wild || b.wild};
}

/* Runs a linked routine on a stage's inputs. */
static void run_routine(const struct linked *linked, enum ssa_routine_kind kind,
                        const struct reference *stage, struct reference_value *outputs)
{
    const struct ssa_routine *routine = &linked->module->routines[kind];
    struct reference reference = {.words = linked->words, .pixels = 1, .limit = stage->limit};
    for (int k = 0; k < routine->input_count; k++) {
        struct ssa_input input = routine->inputs[k];
        struct reference_value here = stage->inputs[0][input.slot];
        reference.inputs[0][k] = input.axis ? difference(stage->inputs[input.axis][input.slot], here) : here;
    }
    struct reference_value *values = reference_run(&reference, routine->code);
    for (int slot = 0; slot < routine->output_count; slot++)
        outputs[slot] = routine->outputs[slot] == SSA_NONE ? (struct reference_value){SSA_ALL_BITS, false}
                                                           : values[routine->outputs[slot]];
    free(values);
}

/* Gives how many of the outputs were tame enough to compare. */
static int compare_outputs(const struct linked *linked, const struct reference_value *values,
                           const ssa_value *written, const struct reference_value *outputs, int first,
                           int end)
{
    int compared = 0;
    for (int slot = first; slot < end; slot++) {
        if (written[slot] == SSA_NONE || values[written[slot]].wild)
            continue;
        uint32_t expected = values[written[slot]].bits, found = outputs[slot].bits;
        CHECK(found == expected || !((found | expected) & ~SSA_SIGN_BIT), "seed %lu, slot %d: %g, not %g",
              linked->seed, slot, ssa_as_float(found), ssa_as_float(expected));
        compared++;
    }
    return compared;
}

/* Each of three pixels lies on a vertex of its own. */
static int check_linking(const struct linked *linked, enum program_kind kind, uint64_t *state)
{
    const struct ssa_program *program = &linked->source.program;
    struct reference vertex = {
        .words = linked->source.words, .pixels = 1, .limit = kind == WHOLE_NUMBERS ? 0x1p20f : INFINITY};
    struct reference before = vertex, after = vertex;
    struct reference_value outputs[SSA_FRAGMENT_OUTPUTS];
    int compared = 0;
    before.pixels = PIXELS;
    for (int pixel = 0; pixel < PIXELS; pixel++) {
        for (int slot = 0; slot < SSA_VERTEX_INPUTS; slot++)
            vertex.inputs[0][slot].bits = random_word(state, kind);
        struct reference_value *values = reference_run(&vertex, program->vertex);
        run_routine(linked, SSA_POSITION, &vertex, outputs);
        compared += compare_outputs(linked, values, program->vertex_outputs, outputs, 0, SSA_OUT_VARYING);
        run_routine(linked, SSA_VARYINGS, &vertex, outputs);
        for (int k = 0; k < RANDOM_VARYINGS; k++) {
            int slot = SSA_IN_VARYING + k;
            before.inputs[pixel][slot] = pixel && program->flat[k]
                                             ? before.inputs[0][slot]
                                             : values[program->vertex_outputs[SSA_OUT_VARYING + k]];
            after.inputs[pixel][slot] = pixel && k >= linked->module->smooth_count
                                            ? after.inputs[0][slot]
                                            : outputs[SSA_OUT_VARYING + k];
        }
        for (int slot = 0; slot < SSA_IN_VARYING; slot++) {
            bool free = !pixel || slot == SSA_IN_PIXEL + 2 || slot == SSA_IN_PIXEL + 3;
            float here =
                ssa_as_float(before.inputs[0][slot].bits) + (float)(slot == SSA_IN_PIXEL + pixel - 1);
            after.inputs[pixel][slot].bits = before.inputs[pixel][slot].bits =
                free ? random_word(state, kind) : ssa_as_word(here);
        }
        free(values);
    }
    struct reference_value *values = reference_run(&before, program->fragment);
    for (int routine = SSA_COVERAGE; routine <= SSA_COLOR; routine++) {
        run_routine(linked, routine, &after, outputs);
        compared += compare_outputs(linked, values, program->fragment_outputs, outputs,
                                    routine == SSA_COLOR ? 0 : SSA_OUT_DEPTH, SSA_FRAGMENT_OUTPUTS);
    }
    free(values);
    return compared;
}

static int check_linking_of(enum program_kind kind, unsigned long seed)
{
    struct linked linked;
    link_random(&linked, kind, seed);
    uint64_t state = seed;
    int compared = 0;
    for (int k = 0; k < 6; k++)
        compared += check_linking(&linked, kind, &state);
    release(&linked);
    return compared;
}

Test(ssa_random, linking_keeps_what_a_program_computes)
{
    int compared = 0;
    for (int seed = 0; seed < 150; seed++)
        compared += check_linking_of(PLAIN_ARITHMETIC, seed);
    cr_assert_gt(compared, 10000);
}

Test(ssa_random, derivatives_are_those_of_pixels_that_run_in_step)
{
    int compared = 0;
    for (int seed = 0; seed < 150; seed++)
        compared += check_linking_of(WHOLE_NUMBERS, seed);
    cr_assert_gt(compared, 10000);
}

struct group {
    alignas(64) uint32_t inputs[REFERENCE_INPUTS][EXECUTOR_GROUP];
    alignas(64) uint32_t outputs[SSA_FRAGMENT_OUTPUTS][EXECUTOR_GROUP];
    uint32_t expected[SSA_FRAGMENT_OUTPUTS][EXECUTOR_GROUP];
    int count;
};

/* Neighbours are often alike, so that whole vectors skip branches and leave loops. */
static void fill_group(struct group *group, const struct linked *linked, const struct ssa_routine *routine,
                       enum program_kind kind, uint64_t *state)
{
    struct reference reference = {.words = linked->words, .pixels = 1};
    struct reference_value *values = NULL;
    uint32_t run = 1 + random_next(state) % 24;
    group->count = 16 * (1 + (int)(random_next(state) % 8));
    for (int item = 0; item < group->count; item++) {
        if (!item || random_next(state) % run == 0) {
            for (int k = 0; k < routine->input_count; k++)
                reference.inputs[0][k].bits = random_word(state, kind);
            free(values);
            values = reference_run(&reference, routine->code);
        }
        for (int k = 0; k < routine->input_count; k++)
            group->inputs[k][item] = reference.inputs[0][k].bits;
        for (int slot = 0; slot < routine->output_count; slot++)
            group->expected[slot][item] =
                routine->outputs[slot] == SSA_NONE ? 0 : values[routine->outputs[slot]].bits;
    }
    free(values);
}

/* The scratch memory is exactly as large as was asked, and holds rubbish. */
static struct execution begin_run(struct group *group, const struct linked *linked, size_t scratch_bytes)
{
    struct execution execution = {.words = linked->words,
                                  .inputs = (const float *)group->inputs,
                                  .outputs = (float *)group->outputs,
                                  .count = group->count,
                                  .max_steps = INT64_MAX,
                                  .read = reference_read};
    CHECK(!posix_memalign(&execution.scratch, 64, scratch_bytes + 1), "no memory");
    memset(execution.scratch, (int)linked->seed, scratch_bytes);
    memset(group->outputs, 0x55, sizeof group->outputs);
    return execution;
}

static void end_run(const struct group *group, const struct linked *linked, int kind,
                    struct execution *execution, const char *way)
{
    const struct ssa_routine *routine = &linked->module->routines[kind];
    for (int slot = 0; slot < routine->output_count; slot++)
        for (int item = 0; routine->outputs[slot] != SSA_NONE && item < group->count; item++)
            CHECK(same_word(group->outputs[slot][item], group->expected[slot][item]),
                  "seed %lu, %s, routine %d, slot %d, item %d: %08x, not %08x", linked->seed, way, kind, slot,
                  item, group->outputs[slot][item], group->expected[slot][item]);
    free(execution->scratch);
}

static void check_avx512_model(struct group *group, const struct linked *linked, int kind)
{
    struct x86_program program = {.avx512 = true};
    struct bytecode *bytecode = compile_routine(&program, &linked->module->routines[kind]);
    struct stretch_runner runner = x86_model_runner(&program);
    struct execution execution =
        begin_run(group, linked, bytecode_scratch_bytes(bytecode) + program.spill_bytes);
    CHECK(interpret_baseline(bytecode, &execution, &runner) == EXECUTION_DONE, "seed %lu", linked->seed);
    end_run(group, linked, kind, &execution, "the model of AVX-512");
#ifdef __x86_64__
    size_t bytes, *entries = calloc(program.function_count + 1, sizeof *entries);
    uint8_t *code = x86_encode(&program, &bytes, entries);
    CHECK(code, "seed %lu cannot be encoded", linked->seed);
    free(code);
    free(entries);
#endif
    bytecode_destroy(bytecode);
    x86_program_release(&program);
}

static void check_back_ends(unsigned long seed)
{
    static struct group group;
    enum program_kind kind = seed % 4 ? ANY_OPERATIONS : WHOLE_NUMBERS;
    struct linked linked;
    link_random(&linked, kind, seed);
    struct executable *executables[2 * SIMD_LEVELS];
    int ways = 2 * ((int)simd_detect() + 1);
    for (int way = 0; way < ways; way++) {
        executables[way] = executable_create(linked.module, way / 2, way % 2);
        CHECK(executable_is_native(executables[way]) == (way % 2 && way > 1), "seed %lu is not compiled",
              seed);
    }
    uint64_t state = seed;
    for (int routine = 0; routine < SSA_ROUTINES; routine++) {
        fill_group(&group, &linked, &linked.module->routines[routine], kind, &state);
        for (int way = 0; way < ways; way++) {
            struct execution execution =
                begin_run(&group, &linked, executable_scratch_bytes(executables[way]));
            CHECK(executable_run(executables[way], routine, &execution) == EXECUTION_DONE, "seed %lu", seed);
            end_run(&group, &linked, routine, &execution, way % 2 ? "native" : simd_name(way / 2));
        }
        if (routine == SSA_COLOR)
            check_avx512_model(&group, &linked, routine);
    }
    for (int way = 0; way < ways; way++)
        executable_destroy(executables[way]);
    release(&linked);
}

Test(ssa_random, every_back_end_gives_the_scalar_results)
{
    flush_denormals_baseline();
    for (int seed = 0; seed < 100; seed++)
        check_back_ends(seed);
}

/* For `make fuzz-native`. */
Test(ssa_random, long_run)
{
    const char *seconds = getenv("FUZZ_NATIVE_SECONDS"), *first = getenv("FUZZ_NATIVE_SEED");
    if (!seconds)
        cr_skip_test("FUZZ_NATIVE_SECONDS is not set");
    flush_denormals_baseline();
    time_t end = time(NULL) + strtol(seconds, NULL, 10);
    unsigned long start = first ? strtoul(first, NULL, 10) : (unsigned long)time(NULL) << 20, seed = start;
    for (; time(NULL) < end; seed++) {
        check_back_ends(seed);
        check_linking_of(seed % 2 ? PLAIN_ARITHMETIC : WHOLE_NUMBERS, seed);
    }
    cr_log_warn("%lu programs agreed, from seed %lu", seed - start, start);
}
