/* Inlining. Arguments are copied in, and outputs are copied back in order. */
#include "api/compiler/lower/lowering.h"

/* What a return must hand over: the result, the outputs and the globals that the function writes. */
static struct cell_list list_outputs(struct lowering *lowering, const struct function *function,
                                     struct cell *result)
{
    int room = function->result->size;
    for (int i = 0; i < function->parameter_count; i++)
        room += function->parameters[i].variable->type->size;
    struct cell_list list = list_cells(lowering, &(struct effects){.writes = function->global_writes}, room);
    add_cells(&list, result, function->result->size);
    for (int i = 0; i < function->parameter_count; i++) {
        const struct variable *variable = function->parameters[i].variable;
        if (function->parameters[i].modifiers & MODIFIER_OUT)
            add_cells(&list, lowering->cells[variable->index], variable->type->size);
    }
    return list;
}

ssa_value *inline_function(struct lowering *lowering, const struct function *function)
{
    struct compilation *compilation = lowering->compilation;
    if (function->missing_feature)
        fail_unsupported(compilation, function->missing_at, function->missing_feature);
    if (!function->body)
        fail_at(compilation, lowering->site, "'%s' is declared, but never defined",
                function->name->name->text);
    if (function->lacks_return)
        fail_at(compilation, function->definition->name->site,
                "'%s' must return a %s, but has no return statement", function->name->name->text,
                type_name(compilation, function->result));
    compilation_enter(compilation, lowering->site);
    struct frame outer = lowering->frame;
    struct cell *result = SCRATCH(lowering, struct cell, function->result->size);
    fill_cells(lowering, result, function->result, NULL);
    struct target end = {0};
    if (function->returns_early)
        open_target(lowering, &end, list_outputs(lowering, function, result));
    lowering->frame = (struct frame){.return_to = function->returns_early ? &end : NULL, .result = result};
    lower_statement(lowering, function->body);
    reach_target(lowering, &end);
    lowering->frame = outer;
    compilation_leave(compilation);
    return read_cells(lowering, result, function->result->size);
}

static bool is_copied_back(const struct expression *call, int index)
{
    return call->function->parameters[index].modifiers & MODIFIER_OUT &&
           call->operands[index]->kind != EXPRESSION_CONVERT;
}

const ssa_value *lower_call(struct lowering *lowering, const struct expression *call)
{
    const struct function *function = call->function;
    const ssa_value **values = SCRATCH(lowering, const ssa_value *, call->count);
    struct reference *outputs = SCRATCH(lowering, struct reference, call->count);
    for (int i = 0; i < call->count; i++) {
        const struct parameter *parameter = &function->parameters[i];
        if (!is_copied_back(call, i)) {
            values[i] = lower_expression(lowering, call->operands[i]);
            continue;
        }
        outputs[i] = lower_reference(lowering, call->operands[i]);
        values[i] = parameter->modifiers & MODIFIER_IN
                        ? convert_value(lowering, load(lowering, &outputs[i]), outputs[i].type,
                                        parameter->variable->type)
                        : NULL;
    }
    for (int i = 0; i < call->count; i++)
        declare_cells(lowering, function->parameters[i].variable, values[i]);

    struct site outer = lowering->compilation->user_site;
    lowering->site = call->token->site;
    if (!lowering->site.origin->built_in)
        lowering->compilation->user_site = lowering->site;
    const ssa_value *result = inline_function(lowering, function);
    lowering->compilation->user_site = outer;
    lowering->site = call->token->site;

    for (int i = 0; i < call->count; i++) {
        const struct variable *variable = function->parameters[i].variable;
        if (is_copied_back(call, i))
            store(lowering, &outputs[i],
                  convert_value(lowering,
                                read_cells(lowering, lowering->cells[variable->index], variable->type->size),
                                variable->type, outputs[i].type));
    }
    return result;
}
