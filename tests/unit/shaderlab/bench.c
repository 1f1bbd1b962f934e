#include "tests/unit/shaderlab/bench.h"

#include "renderer/executor/executor.h"

#include <stdarg.h>
#include <stdio.h>

enum { SLOTS = SSA_IN_VARYING + SSA_MAX_VARYINGS, MOST_LANES = 16 };

struct lab_bench lab;
static struct runner runner;
static struct workspace work;

void lab_open(void)
{
    runner = runner_serial();
    work = (struct workspace){arena_create(1 << 28), &runner, simd_detect()};
    lab = (struct lab_bench){.limits = limits_default(),
                             .context = {&lab.limits, &work, &lab.problem, &lab.warnings},
                             .shadow = 1};
}

void lab_close(void)
{
    lab_shader_destroy(lab.shader);
    arena_destroy(work.arena);
}

static enum include_result find(void *context, const char *name, const struct source_text *from,
                                struct source_text *found)
{
    (void)context, (void)from;
    for (int i = 0; lab.files[i][0]; i++) {
        const char *text = lab.files[i][1];
        if (strcmp(lab.files[i][0], name) != 0)
            continue;
        if (!text) {
            problem_set(&lab.problem, FAULT_BAD_FILE, "it cannot be read");
            return INCLUDE_FAILED;
        }
        *found =
            (struct source_text){{(const uint8_t *)text, strlen(text)}, .start = {lab.files[i][0], 1, 1}};
        return INCLUDE_FOUND;
    }
    return INCLUDE_MISSING;
}

const struct lab_shader *lab_try_bytes(const void *text, size_t size)
{
    lab_shader_destroy(lab.shader);
    lab.problem = (struct problem){0};
    struct source_text file = {{text, size}, .start = {"test.shader", 1, 1}};
    return lab.shader = shaderlab_parse(&file, &(struct lab_finder){find, NULL}, &lab.context);
}

const struct lab_shader *lab_try(const char *text)
{
    return lab_try_bytes(text, strlen(text));
}

const struct lab_shader *lab_parse(const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cr_assert(lab_try(text), "%d:%d: %s", lab.problem.line, lab.problem.column, lab.problem.detail);
    return lab.shader;
}

const struct lab_pass *lab_pass(enum light_mode mode)
{
    const struct lab_subshader *subshader = lab.shader->subshaders;
    for (int i = 0; i < subshader->pass_count; i++)
        if (subshader->passes[i].light_mode == mode && subshader->passes[i].program)
            return &subshader->passes[i];
    return NULL;
}

static bool find_default(void *context, const char *name, float *number)
{
    const struct lab_property *property = lab_property_find(context, name);
    if (property)
        *number = property->value[0];
    return property != NULL;
}

struct render_state lab_state(const struct lab_pass *pass)
{
    return lab_state_resolve(&pass->state, find_default, lab.shader);
}

static struct lab_binding *binding(const char *name)
{
    struct lab_binding *found = lab.bindings;
    while (found->name && strcmp(found->name, name) != 0)
        found++;
    return found;
}

void lab_bind(const char *name, int count, const float *values)
{
    struct lab_binding *place = binding(name);
    *place = (struct lab_binding){.name = name};
    memcpy(place->values, values, (size_t)count * sizeof *values);
}

static uint32_t *bind_uniforms(const struct ssa_module *module)
{
    static const float identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    uint32_t *words = ARENA_NEW(work.arena, uint32_t, (size_t)module->word_count + 1);
    for (int i = 0; i < module->word_count; i++)
        words[i] = module->initial_words[i];
    for (int i = 0; i < module->variable_count; i++) {
        const struct ssa_variable *variable = &module->variables[i];
        size_t count = (size_t)variable->rows * variable->columns * (variable->length ? variable->length : 1);
        const float *values = binding(variable->name)->name        ? binding(variable->name)->values
                              : variable->rows == 4 && count == 16 ? identity
                                                                   : NULL;
        if (values && variable->offset >= 0)
            memcpy(words + variable->offset, values, count * sizeof *words);
    }
    ssa_run_prologue(module, words);
    return words;
}

static void read_texture(void *context, const struct texture_read *read)
{
    const struct ssa_module *module = context;
    const struct lab_binding *texel = binding(module->textures[read->texture].name);
    for (int i = 0; i < COUNT(lab.read_at); i++)
        lab.read_at[i] = read->operands[i][0];
    for (int channel = 0; channel < SSA_READ_RESULTS; channel++)
        for (int item = 0; item < read->count && read->channels & 1u << channel; item++)
            read->results[channel][item] = texel->name ? texel->values[channel] : 1;
}

static bool never(void *context)
{
    (void)context;
    return false;
}

static void run_routine(struct ssa_module *module, enum ssa_routine_kind kind, const float inputs[SLOTS],
                        float outputs[SLOTS])
{
    const struct ssa_routine *routine = &module->routines[kind];
    struct executable *executable = executable_create(module, work.simd, false);
    cr_assert(executable);
    float *in = ARENA_NEW(work.arena, float, (size_t)(routine->input_count + 1) * EXECUTOR_GROUP);
    float *out = ARENA_NEW(work.arena, float, (size_t)SLOTS *EXECUTOR_GROUP);
    for (int i = 0; i < routine->input_count * EXECUTOR_GROUP; i++) {
        struct ssa_input input = routine->inputs[i / EXECUTOR_GROUP];
        in[i] = input.axis == SSA_AXIS_NONE ? inputs[input.slot] : 0;
    }
    struct execution execution = {.words = bind_uniforms(module),
                                  .inputs = in,
                                  .outputs = out,
                                  .scratch =
                                      arena_take(work.arena, 1, executable_scratch_bytes(executable) + 64),
                                  .count = MOST_LANES,
                                  .max_steps = 100000,
                                  .context = module,
                                  .read = read_texture,
                                  .stopped = never};
    cr_assert_eq(executable_run(executable, kind, &execution), EXECUTION_DONE);
    for (int slot = 0; slot < SLOTS; slot++)
        memcpy(&outputs[slot], &out[slot * EXECUTOR_GROUP], sizeof *out);
    executable_destroy(executable);
}

const float *lab_run(enum light_mode mode)
{
    static const float vertex[SLOTS] = {[SSA_IN_NORMAL] = 0,
                                        0,
                                        -1,
                                        [SSA_IN_TANGENT] = 1,
                                        0,
                                        0,
                                        -1,
                                        [SSA_IN_COLOR] = 0.2f,
                                        0.4f,
                                        0.6f,
                                        0.8f,
                                        [SSA_IN_UV] = 0.25f,
                                        0.5f,
                                        [SSA_IN_UV2] = 0.75f,
                                        0.125f};
    cr_assert(lab_pass(mode), "there is no such pass");
    struct lab_variant variant;
    lab_variant_choose(&variant, lab_pass(mode)->program, &lab.keywords);
    struct ssa_module *module = lab_variant_compile(&variant, &lab.context);
    cr_assert(module, "%s:%d:%d: %s", lab.problem.file, lab.problem.line, lab.problem.column,
              lab.problem.detail);
    float outputs[SLOTS], fragment[SLOTS] = {[SSA_IN_FACE] = 1, [SSA_IN_SHADOW] = lab.shadow};
    run_routine(module, SSA_VARYINGS, vertex, outputs);
    memcpy(fragment + SSA_IN_VARYING, outputs + SSA_OUT_VARYING, SSA_MAX_VARYINGS * sizeof *outputs);
    run_routine(module, SSA_COLOR, fragment, outputs);
    memcpy(lab.outputs, outputs, sizeof lab.outputs);
    lab.kept = !module->discards || outputs[SSA_OUT_KEPT] != 0;
    ssa_module_destroy(module);
    return lab.outputs[0];
}
