#include "tests/unit/compiler/bench.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLANE_BYTES = EXECUTOR_GROUP * sizeof(float), MOST_PLANES = 512 };

static struct source_text text_named(const char *file, const char *text, bool built_in)
{
    return (struct source_text){{(const uint8_t *)text, strlen(text)}, {file, 1, 1}, built_in, NULL};
}

static enum include_result find_include(void *context, const char *name, const struct source_text *from,
                                        struct source_text *found)
{
    (void)from;
    const struct shader_source *source = &((struct built_shader *)context)->source;
    bool is_ours = strcmp(name, "ours.cginc") == 0;
    const char *text = is_ours ? source->ours : strcmp(name, "mine.cginc") == 0 ? source->mine : NULL;
    if (text)
        *found = text_named(is_ours ? "ours.cginc" : "mine.cginc", text, is_ours);
    return text ? INCLUDE_FOUND : INCLUDE_MISSING;
}

static bool note_pragma(void *context, const char *text, struct place place)
{
    struct built_shader *shader = context;
    size_t used = strlen(shader->pragmas);
    snprintf(shader->pragmas + used, sizeof shader->pragmas - used, "%d:%s;", place.line, text);
    return true;
}

struct built_shader *shader_parse(struct shader_source source)
{
    struct built_shader *shader = calloc(1, sizeof *shader);
    shader->source = source;
    shader->text = text_named("main.shader", source.text, false);
    shader->limits = source.limits ? *source.limits : limits_default();
    shader->runner = runner_serial();
    shader->work = source.work ? *source.work : (struct workspace){.runner = &shader->runner};
    shader->unit = unit_parse(&(struct compile_request){.texts = &shader->text,
                                                        .text_count = 1,
                                                        .defines = &shader->source.define,
                                                        .define_count = source.define != NULL,
                                                        .find_include = find_include,
                                                        .pragma = note_pragma,
                                                        .context = shader,
                                                        .limits = &shader->limits,
                                                        .work = &shader->work,
                                                        .problem = &shader->problem,
                                                        .warnings = &shader->warnings});
    return shader;
}

struct built_shader *shader_build(struct shader_source source)
{
    struct built_shader *shader = shader_parse(source);
    struct place pragma = {"main.shader", 99, 1};
    if (shader->unit)
        shader->module = unit_compile(shader->unit, (struct entry_point){"vert", pragma},
                                      (struct entry_point){"frag", pragma});
    cr_assert_eq(shader->module != NULL, shader->problem.fault == FAULT_NONE);
    return shader;
}

void shader_release(struct built_shader *shader)
{
    ssa_module_destroy(shader->module);
    unit_destroy(shader->unit);
    free(shader);
}

struct shader_run *run_create(const struct ssa_module *module)
{
    struct shader_run *run = calloc(1, sizeof *run);
    cr_assert_leq(module->word_count * sizeof *run->words, sizeof run->words);
    for (int i = 0; i < module->word_count; i++)
        run->words[i] = module->initial_words[i];
    return run;
}

const struct ssa_variable *find_uniform(const struct ssa_module *module, const char *name)
{
    for (int i = 0; i < module->variable_count; i++)
        if (strcmp(module->variables[i].name, name) == 0)
            return &module->variables[i];
    return NULL;
}

void run_set(struct shader_run *run, const struct ssa_module *module, const char *name, const void *words)
{
    const struct ssa_variable *variable = find_uniform(module, name);
    if (variable && variable->offset >= 0)
        memcpy(run->words + variable->offset, words,
               sizeof *run->words * variable->rows * variable->columns *
                   (variable->length ? variable->length : 1));
}

static void read_texture(void *context, const struct texture_read *read)
{
    const struct shader_run *run = context;
    int count = read->form == SSA_READ_GRADIENT ? 6 : read->form < SSA_READ_CUBE_FOOTPRINT ? 3 : 4;
    for (int item = 0; item < read->count; item++) {
        float operands[SSA_MAX_OPERANDS] = {0}, channels[SSA_READ_RESULTS] = {0};
        for (int k = 0; k < count; k++)
            operands[k] = read->operands[k][item];
        run->read(read->texture, read->form, operands, channels);
        for (int k = 0; k < SSA_READ_RESULTS; k++)
            if (read->channels >> k & 1)
                read->results[k][item] = channels[k];
    }
}

static bool never_stopped(void *context)
{
    (void)context;
    return false;
}

static void run_routine(struct shader_run *run, const struct executable *executable,
                        enum ssa_routine_kind kind, const float *inputs, float *outputs)
{
    void *scratch = aligned_alloc(64, (executable_scratch_bytes(executable) + 127) / 64 * 64);
    struct execution execution = {.words = run->words,
                                  .inputs = inputs,
                                  .outputs = outputs,
                                  .scratch = scratch,
                                  .count = EXECUTOR_GROUP,
                                  .max_steps = 100000000,
                                  .context = run,
                                  .read = read_texture,
                                  .stopped = never_stopped};
    cr_assert_eq(executable_run(executable, kind, &execution), EXECUTION_DONE);
    free(scratch);
}

void run_shader(struct shader_run *run, const struct ssa_module *module)
{
    struct executable *executable = executable_create(module, simd_detect(), true);
    float(*inputs)[EXECUTOR_GROUP] = aligned_alloc(64, MOST_PLANES * PLANE_BYTES);
    float(*outputs)[EXECUTOR_GROUP] = aligned_alloc(64, MOST_PLANES * PLANE_BYTES);
    ssa_run_prologue(module, run->words);

    const struct ssa_routine *routine = &module->routines[SSA_VARYINGS];
    for (int k = 0; k < routine->input_count; k++)
        memcpy(inputs[k], run->vertex_inputs[routine->inputs[k].slot], PLANE_BYTES);
    run_routine(run, executable, SSA_VARYINGS, *inputs, *outputs);

    routine = &module->routines[SSA_COLOR];
    for (int k = 0; k < routine->input_count; k++) {
        struct ssa_input input = routine->inputs[k];
        memcpy(inputs[k],
               input.slot < SSA_IN_VARYING ? (const void *)run->fragment_inputs[input.slot]
                                           : outputs[SSA_OUT_VARYING + input.slot - SSA_IN_VARYING],
               PLANE_BYTES);
        for (int item = 0; item < EXECUTOR_GROUP && input.axis != SSA_AXIS_NONE; item++)
            inputs[k][item] = input.axis == SSA_AXIS_X ? CHANGE_X : CHANGE_Y;
    }
    memset(outputs, 0, SSA_OUT_KEPT * PLANE_BYTES);
    memset(outputs[SSA_OUT_KEPT], 0xff, PLANE_BYTES);
    run_routine(run, executable, SSA_COLOR, *inputs, *outputs);
    memcpy(run->outputs, outputs, sizeof run->outputs);
    free(inputs);
    free(outputs);
    executable_destroy(executable);
}

int count_instructions(const struct ssa_module *module, enum ssa_routine_kind routine, enum ssa_op op)
{
    int count = 0;
    for (int i = 0; i < module->routines[routine].code.count; i++)
        count += module->routines[routine].code.instructions[i].op == op;
    return count;
}
