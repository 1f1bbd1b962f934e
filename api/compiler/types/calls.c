/* Calls, and the choice among overloads. */
#include "api/compiler/types/checker.h"

enum { MAX_WEIGHT = 1 << 24, MAX_LISTED = 3, MAX_LIST_BYTES = 200 };

struct choice {
    const struct arguments *arguments; /* without a method's object */
    struct function *best;
    int64_t cost;
    struct function *offered[MAX_LISTED];
    int offered_count;
};

struct arguments check_arguments(struct checker *checker, const struct token *name, const struct node *first)
{
    struct arguments arguments = {.name = name};
    for (const struct node *node = first; node; node = node->next)
        arguments.count++;
    arguments.values = NEW_ARRAY(checker->compilation, const struct expression *, arguments.count);
    for (int i = 0; first; first = first->next)
        arguments.values[i++] = check_expression(checker, first);
    return arguments;
}

static const char *argument_role(struct checker *checker, const struct arguments *arguments, int index)
{
    return compilation_format(checker->compilation, "argument %d of '%s'", index + 1,
                              arguments->name->name->text);
}

const struct expression *convert_argument(struct checker *checker, const struct arguments *arguments,
                                          int index, const struct type *type)
{
    const struct expression *value = arguments->values[index];
    bool fits = conversion_cost(value->type, type) != COST_IMPOSSIBLE;
    return convert(checker, value, type, fits ? "" : argument_role(checker, arguments, index));
}

const struct expression *output_argument(struct checker *checker, const struct arguments *arguments,
                                         int index, const struct type *type)
{
    const struct expression *target = arguments->values[index];
    const char *reason = why_unwritable(checker, target);
    if (reason)
        FAIL(checker, start_of(target), "%s is an output, and %s", argument_role(checker, arguments, index),
             reason);
    if (conversion_cost(type, target->type) == COST_IMPOSSIBLE)
        FAIL(checker, start_of(target), "%s gives out %s, but this is %s",
             argument_role(checker, arguments, index), NAME_OF(checker, type),
             NAME_OF(checker, target->type));
    record_write(checker, target);
    return target;
}

static bool takes_count(const struct function *function, int count)
{
    count += function->has_object;
    for (int i = count; i < function->parameter_count; i++)
        if (!function->parameters[i].default_value)
            return false;
    return count <= function->parameter_count;
}

static int64_t call_cost(const struct function *function, const struct arguments *arguments)
{
    if (!takes_count(function, arguments->count))
        return COST_IMPOSSIBLE;
    int64_t total = 0;
    for (int i = 0; i < arguments->count; i++) {
        const struct parameter *parameter = &function->parameters[function->has_object + i];
        const struct type *given = arguments->values[i]->type, *wanted = parameter->variable->type;
        int in = parameter->modifiers & MODIFIER_IN ? conversion_cost(given, wanted) : 0;
        int out = parameter->modifiers & MODIFIER_OUT ? conversion_cost(wanted, given) : 0;
        if (in == COST_IMPOSSIBLE || out == COST_IMPOSSIBLE)
            return COST_IMPOSSIBLE;
        total += in + out;
    }
    return total;
}

/* Of two that fit alike, but for precision, the user's wins over ours in the user's text; else the newer. */
static void offer(struct checker *checker, struct choice *choice, struct function *function)
{
    enum { COST_OF_OURS = 3 };
    const struct token *name = choice->arguments->name;
    spend(checker, name, 1 + function->parameter_count);
    if (choice->offered_count < MAX_LISTED)
        choice->offered[choice->offered_count] = function;
    choice->offered_count++;
    int64_t cost = call_cost(function, choice->arguments);
    if (cost == COST_IMPOSSIBLE)
        return;
    cost += !is_built_in(name) && is_built_in(function->name) ? COST_OF_OURS : 0;
    if (!choice->best || cost < choice->cost) {
        choice->best = function;
        choice->cost = cost;
    }
}

static const char *describe_parameters(struct checker *checker, const struct function *function)
{
    const char *text = "";
    for (int i = function->has_object; i < function->parameter_count && strlen(text) < MAX_LIST_BYTES; i++) {
        const struct parameter *parameter = &function->parameters[i];
        text = compilation_format(checker->compilation, "%s%s%s%s", text, *text ? ", " : "",
                                  !(parameter->modifiers & MODIFIER_OUT) ? ""
                                  : parameter->modifiers & MODIFIER_IN   ? "inout "
                                                                         : "out ",
                                  NAME_OF(checker, parameter->variable->type));
    }
    return text;
}

static _Noreturn void fail_to_choose(struct checker *checker, const struct choice *choice)
{
    const struct arguments *arguments = choice->arguments;
    const char *given = "", *taken = "";
    for (int i = 0; i < arguments->count && strlen(given) < MAX_LIST_BYTES; i++)
        given = compilation_format(checker->compilation, "%s%s%s", given, i ? ", " : "",
                                   NAME_OF(checker, arguments->values[i]->type));
    for (int i = 0; i < choice->offered_count && i < MAX_LISTED; i++)
        taken = compilation_format(checker->compilation, "(%s)%s%s",
                                   describe_parameters(checker, choice->offered[i]), i ? " or " : "", taken);
    FAIL(checker, arguments->name, "'%s' is given (%s), but takes %s%s", arguments->name->name->text, given,
         taken, choice->offered_count > MAX_LISTED ? ", among others" : "");
}

/* The caller takes on what the callee does. */
static void check_callee(struct checker *checker, const struct token *name, struct function *callee)
{
    struct compilation *compilation = checker->compilation;
    callee->is_called = true;
    if (!checker->checks_callees)
        return;
    if (callee->state == FUNCTION_CHECKING)
        FAIL(checker, name,
             "'%s' calls itself, directly or through other functions, which a shader cannot do",
             name->name->text);
    struct site outer = compilation->user_site;
    if (!is_built_in(name))
        compilation->user_site = name->site;
    check_function(checker, callee);
    compilation->user_site = outer;
    for (const struct write *write = callee->global_writes; write; write = write->earlier)
        add_write(checker, write->variable, write->first, write->count);
    checker->at.discard_count += callee->discards;
    checker->at.weight += callee->weight < MAX_WEIGHT ? callee->weight : MAX_WEIGHT;
}

static const struct expression *call_chosen(struct checker *checker, const struct choice *choice,
                                            const struct expression *object)
{
    const struct arguments *arguments = choice->arguments;
    struct function *function = choice->best;
    /* With only one to choose from, the faulty argument can be pointed at. */
    if (!function && choice->offered_count == 1 && takes_count(choice->offered[0], arguments->count))
        function = choice->offered[0];
    if (!function)
        fail_to_choose(checker, choice);
    if (function->has_object && !object)
        FAIL(checker, arguments->name, "the method '%s' needs an object to work on",
             arguments->name->name->text);
    struct expression *call = new_expression(checker, EXPRESSION_CALL, arguments->name, function->result,
                                             function->parameter_count);
    call->function = function;
    for (int i = function->has_object; i < function->parameter_count; i++) {
        const struct parameter *parameter = &function->parameters[i];
        int index = i - function->has_object;
        call->operands[i] = parameter->default_value;
        if (index < arguments->count && parameter->modifiers & MODIFIER_IN)
            call->operands[i] = convert_argument(checker, arguments, index, parameter->variable->type);
        if (index < arguments->count && parameter->modifiers & MODIFIER_OUT)
            call->operands[i] = output_argument(checker, arguments, index, parameter->variable->type);
        else if (parameter->modifiers & MODIFIER_OUT)
            call->operands[i] = cast(checker, arguments->name, call->operands[i], parameter->variable->type);
    }
    check_callee(checker, arguments->name, function);
    if (function->has_object) {
        bool is_written =
            function->parameters[0].modifiers & MODIFIER_OUT && !why_unwritable(checker, object);
        if (is_written)
            record_write(checker, object);
        struct expression *part = new_expression(checker, is_written ? EXPRESSION_MEMBER : EXPRESSION_CONVERT,
                                                 arguments->name, function->owner, 1);
        part->operands[0] = object;
        call->operands[0] = part;
    }
    return call;
}

static void offer_methods(struct checker *checker, struct choice *choice, const struct type *owner)
{
    for (struct function *method = owner->methods; method; method = method->next_method) {
        spend(checker, choice->arguments->name, 1);
        if (method->name->name == choice->arguments->name->name)
            offer(checker, choice, method);
    }
}

static const struct expression *check_method_call(struct checker *checker, const struct node *node)
{
    const struct expression *object = node->second ? check_expression(checker, node->second) : NULL;
    const struct type *owner =
        object ? object->type : resolve_type(checker, &(struct type_syntax){.name = node->third->token});
    struct arguments arguments = check_arguments(checker, node->token, node->first);
    if (object && is_texture(owner))
        return check_texture_method(checker, object, &arguments);
    struct choice choice = {.arguments = &arguments};
    offer_methods(checker, &choice, owner);
    if (choice.offered_count)
        return call_chosen(checker, &choice, object);
    struct suggestion suggestion = {.wrong = node->token->name->text};
    for (const struct function *method = owner->methods; method; method = method->next_method)
        suggestion_offer(&suggestion, method->name->name->text);
    FAIL(checker, node->token, "%s has no method named '%s'%s", NAME_OF(checker, owner), suggestion.wrong,
         did_you_mean(checker->compilation, &suggestion));
}

/* A function hides an intrinsic, unless it is the caller, or only the intrinsic takes the arguments' shapes.
 */
static bool prefers_intrinsic(const struct checker *checker, const struct choice *choice,
                              const struct symbol *intrinsic)
{
    const struct arguments *arguments = choice->arguments;
    bool counts_fit =
        intrinsic->kind == SYMBOL_SAMPLING || intrinsic_argument_count(intrinsic->row) == arguments->count;
    if (!choice->best)
        return counts_fit || !choice->offered_count;
    if (!counts_fit || choice->best == checker->at.function)
        return counts_fit;
    for (int i = 0; i < arguments->count; i++)
        if (!is_numeric(arguments->values[i]->type) ||
            arguments->values[i]->type->size != arguments->values[0]->type->size)
            return false;
    return choice->cost >= COST_RESHAPE;
}

const struct expression *check_call(struct checker *checker, const struct node *node)
{
    if (node->second || node->third)
        return check_method_call(checker, node);
    const struct token *name = node->token;
    const struct function *caller = checker->at.function;
    struct arguments arguments = check_arguments(checker, name, node->first);
    struct choice choice = {.arguments = &arguments};
    if (caller && caller->owner)
        offer_methods(checker, &choice, caller->owner);
    if (choice.best)
        return call_chosen(checker, &choice,
                           caller && caller->has_object
                               ? use_variable(checker, name, caller->parameters[0].variable)
                               : NULL);

    const struct symbol *intrinsic = NULL;
    for (const struct symbol *symbol = name->name->symbol; symbol; symbol = symbol->hidden) {
        spend(checker, name, 1);
        if (symbol->kind == SYMBOL_FUNCTION && is_visible(checker, symbol, name))
            offer(checker, &choice, symbol->function);
        else if (symbol->kind == SYMBOL_INTRINSIC || symbol->kind == SYMBOL_SAMPLING)
            intrinsic = symbol;
    }
    if (intrinsic && prefers_intrinsic(checker, &choice, intrinsic))
        return intrinsic->kind == SYMBOL_INTRINSIC
                   ? check_intrinsic(checker, intrinsic->row, &arguments)
                   : check_sampling_function(checker, intrinsic->row, &arguments);
    if (choice.offered_count)
        return call_chosen(checker, &choice, NULL);
    const struct symbol *type = find_symbol(checker, name, SYMBOL_TYPE);
    if (!type)
        fail_undeclared(checker, name, SYMBOL_FUNCTION | SYMBOL_INTRINSIC | SYMBOL_SAMPLING | SYMBOL_TYPE);
    return construct(checker, name, type->type, arguments.values, arguments.count);
}
