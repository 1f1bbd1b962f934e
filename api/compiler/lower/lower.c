#include "api/compiler/lower/lowering.h"
#include "renderer/ssa/link.h"

#include <stdlib.h>

/* Moving a word about is a step too, though it leaves no instruction. */
enum { STEPS_PER_INSTRUCTION = 48 };

static int max_instructions(const struct compilation *compilation)
{
    return (int)compilation->request->limits->max_shader_instructions;
}

static void begin_stage(struct lowering *lowering, const struct program *program, struct stage_source *stage)
{
    struct compilation *compilation = lowering->compilation;
    compilation_budget(compilation, LIMIT_OF(max_shader_instructions), STEPS_PER_INSTRUCTION);
    compilation->user_site = stage->named_at;
    lowering->builder = stage->builder = ssa_builder_create(max_instructions(compilation));
    if (!lowering->builder)
        fail_for_resources(compilation);
    lowering->cells = NEW_ARRAY(compilation, struct cell *, program->variable_count);
    lowering->active = ssa_truth(lowering->builder, true);
    lowering->kept = (struct cell){lowering->active, .scalar = SCALAR_BOOL, .is_saved = true};
    lowering->copies = 1;
}

static int compare_places(const void *a, const void *b)
{
    const struct token *first = (*(const struct variable *const *)a)->name,
                       *second = (*(const struct variable *const *)b)->name;
    return (first > second) - (first < second);
}

/* In the order of the text, since an initializer may call a function that has a static of its own. */
static void start_globals(struct lowering *lowering, const struct program *program)
{
    const struct variable **used =
        NEW_ARRAY(lowering->compilation, const struct variable *, program->variable_count);
    size_t count = 0;
    for (const struct variable *variable = program->globals; variable; variable = variable->next_global)
        if (variable->is_used)
            used[count++] = variable;
    qsort(used, count, sizeof *used, compare_places);
    for (size_t i = 0; i < count; i++) {
        struct memory_stack mark = lowering->compilation->scratch;
        start_global(lowering, used[i], used[i]->initializer, used[i]->is_written);
        compilation_rewind(lowering->compilation, mark);
    }
}

/* Multiplies a point by the uniform matrix of this name, as mul() would. False if there is none. */
static bool transform(const struct lowering *lowering, const char *name, ssa_value point[4])
{
    for (int k = 0; k < lowering->bindings->variables.count; k++) {
        const struct ssa_variable *matrix = &lowering->bindings->variables.items[k];
        if (matrix->scalar != SSA_FLOAT || matrix->rows * matrix->columns != 16 || matrix->length ||
            strcmp(matrix->name, name) != 0)
            continue;
        ssa_value given[4], row[4];
        memcpy(given, point, sizeof given);
        for (int i = 0; i < 4; i++) {
            for (int column = 0; column < 4; column++)
                row[column] = ssa_uniform(lowering->builder, matrix->offset + 4 * i + column);
            point[i] = ssa_dot(lowering->builder, row, given, 4);
        }
        return true;
    }
    return false;
}

/* Equal expressions have equal values in the builder, however the shader came by them. */
static bool has_plain_position(const struct lowering *lowering)
{
    static const char *const routes[][2] = {{"unity_MatrixMVP", NULL},
                                            {"unity_ObjectToWorld", "unity_MatrixVP"},
                                            {"unity_MatrixMV", "glstate_matrix_projection"}};
    for (size_t k = 0; k < sizeof routes / sizeof *routes; k++) {
        ssa_value point[4] = {[3] = ssa_float(lowering->builder, 1)};
        for (int i = 0; i < 3; i++)
            point[i] = ssa_input(lowering->builder, SSA_IN_POSITION + i);
        if (transform(lowering, routes[k][0], point) &&
            (!routes[k][1] || transform(lowering, routes[k][1], point)) &&
            memcmp(point, lowering->bindings->vertex_outputs.items, sizeof point) == 0)
            return true;
    }
    return false;
}

static struct ssa_module *link_stages(struct compilation *compilation, const struct bindings *bindings,
                                      struct ssa_program *linked, struct site site)
{
    linked->vertex_outputs = bindings->vertex_outputs.items;
    linked->flat = bindings->flat.items;
    linked->varying_count = bindings->flat.count;
    linked->variables = bindings->variables.items;
    linked->variable_count = bindings->variables.count;
    linked->initial_words = bindings->words.items;
    linked->word_count = bindings->words.count;
    linked->textures = bindings->textures.items;
    linked->texture_count = bindings->textures.count;
    enum ssa_build_status status;
    struct ssa_module *module = ssa_link(linked, max_instructions(compilation), &status);
    if (!module && status == SSA_BUILD_TOO_LARGE)
        fail_over_limit(compilation, site, LIMIT_OF(max_shader_instructions));
    if (!module)
        fail_for_resources(compilation);
    return module;
}

struct ssa_module *lower_program(struct compilation *compilation, const struct program *program,
                                 struct stage_source *vertex, struct stage_source *fragment)
{
    struct bindings bindings = {.first_words = NEW_ARRAY(compilation, int, program->variable_count)};
    struct ssa_program linked = {0};

    struct lowering lowering = {.compilation = compilation, .bindings = &bindings};
    begin_stage(&lowering, program, vertex);
    for (const struct variable *variable = program->globals; variable; variable = variable->next_global)
        if (variable->storage == STORAGE_UNIFORM)
            bind_uniform(&lowering, variable);
    start_globals(&lowering, program);
    lower_entry_point(&lowering, vertex->function, NULL);
    linked.plain_position = has_plain_position(&lowering);
    check_builder(&lowering);
    bindings.vertex_builder = vertex->builder;

    lowering = (struct lowering){.compilation = compilation, .bindings = &bindings, .is_fragment = true};
    begin_stage(&lowering, program, fragment);
    for (int i = 0; i < SSA_FRAGMENT_OUTPUTS; i++)
        linked.fragment_outputs[i] = SSA_NONE;
    start_globals(&lowering, program);
    lower_entry_point(&lowering, fragment->function, linked.fragment_outputs);
    if (lowering.kept.value != ssa_truth(lowering.builder, true))
        linked.fragment_outputs[SSA_OUT_KEPT] = lowering.kept.value;
    check_builder(&lowering);

    linked.vertex = ssa_builder_code(vertex->builder);
    linked.fragment = ssa_builder_code(fragment->builder);
    return link_stages(compilation, &bindings, &linked, fragment->function->name->site);
}
