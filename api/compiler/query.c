#include "api/compiler/query.h"

#include "api/compiler/unit.h"

#include <ctype.h>

struct question {
    const char *name;
    struct function *function;
    int parameter;

    int answer;
    const void *items;
};

static const struct symbol *first_symbol(const struct unit *unit, const char *text)
{
    const struct name *name = name_find(&unit->compilation, text);
    return name ? name->symbol : NULL;
}

static const struct type *without_half(const struct type *type)
{
    return type->scalar == SCALAR_HALF ? with_scalar(type, SCALAR_FLOAT) : type;
}

static struct declared describe(struct compilation *compilation, const struct member *item)
{
    const struct type *type = innermost_type(item->type);
    char *semantic =
        item->semantic ? compilation_take(compilation, item->semantic->name->length + 1, 1) : NULL;
    for (uint32_t i = 0; semantic && i < item->semantic->name->length; i++)
        semantic[i] = (char)toupper((unsigned char)item->semantic->name->text[i]);
    return (struct declared){.name = item->name->name->text,
                             .type_name = type_name(compilation, without_half(type)),
                             .semantic = semantic,
                             .rows = type->rows,
                             .columns = type->columns,
                             .length = type == item->type ? 0 : item->type->size / type->size,
                             .is_in = item->modifiers & MODIFIER_IN,
                             .is_out = item->modifiers & MODIFIER_OUT,
                             .place = compilation_place(compilation, item->name->site)};
}

static void list_members(struct unit *unit, void *context)
{
    struct question *question = context;
    const struct symbol *symbol = first_symbol(unit, question->name);
    while (symbol && symbol->kind != SYMBOL_TYPE)
        symbol = symbol->hidden;
    if (!symbol || symbol->type->kind != TYPE_STRUCT)
        return;
    struct declared *members = NEW_ARRAY(&unit->compilation, struct declared, symbol->type->member_count);
    for (int i = 0; i < symbol->type->member_count; i++)
        members[i] = describe(&unit->compilation, &symbol->type->members[i]);
    question->items = members;
    question->answer = symbol->type->member_count;
}

int unit_struct_members(struct unit *unit, const char *name, const struct declared **members)
{
    struct question question = {.name = name, .answer = -1};
    unit_attempt(unit, list_members, &question);
    *members = question.items;
    return question.answer;
}

static struct declared_function describe_function(struct compilation *compilation, struct function *function)
{
    struct declared *parameters = NEW_ARRAY(compilation, struct declared, function->parameter_count);
    for (int i = 0; i < function->parameter_count; i++) {
        const struct parameter *parameter = &function->parameters[i];
        parameters[i] =
            describe(compilation, &(struct member){parameter->variable->name, parameter->semantic,
                                                   parameter->variable->type, parameter->modifiers, 0});
        parameters[i].has_default = parameter->default_value != NULL;
    }
    return (struct declared_function){
        describe(compilation, &(struct member){function->name, function->semantic, function->result, 0, 0}),
        parameters, function->parameter_count, function->name->site.origin->built_in, function};
}

static void list_overloads(struct unit *unit, void *context)
{
    struct question *question = context;
    LIST(struct declared_function) overloads = {0};
    for (const struct symbol *symbol = first_symbol(unit, question->name); symbol; symbol = symbol->hidden)
        if (symbol->kind == SYMBOL_FUNCTION)
            LIST_ADD(&unit->compilation, &overloads, describe_function(&unit->compilation, symbol->function));
    question->items = overloads.items;
    question->answer = overloads.count;
}

int unit_function_overloads(struct unit *unit, const char *name, const struct declared_function **overloads)
{
    struct question question = {.name = name, .answer = -1};
    unit_attempt(unit, list_overloads, &question);
    *overloads = question.items;
    return question.answer;
}

bool unit_declares(const struct unit *unit, const char *name)
{
    const struct symbol *symbol = first_symbol(unit, name);
    return symbol && symbol->token;
}

bool unit_defines(const struct unit *unit, const char *name)
{
    const struct name *found = name_find(&unit->compilation, name);
    return found && found->macro;
}

const char *unit_nearest_function(const struct unit *unit, const char *wrong)
{
    return nearest_function(&unit->compilation, wrong);
}

static void find_access(struct unit *unit, void *context)
{
    struct question *question = context;
    check_function(unit->checker, question->function);
    const struct type *type = question->function->parameters[question->parameter].variable->type;
    int access = 0;
    for (int i = 0; i < type->member_count; i++)
        if (name_is(type->members[i].name->name, question->name))
            access =
                parameter_access(&unit->compilation, checker_program(unit->checker), question->function,
                                 question->parameter, type->members[i].offset, type->members[i].type->size);
    question->answer =
        (access & ACCESS_READ ? MEMBER_READ : 0) | (access & ACCESS_WRITE ? MEMBER_WRITTEN : 0);
}

int unit_member_access(struct unit *unit, const struct declared_function *function, int parameter,
                       const char *member)
{
    struct question question = {
        .name = member, .function = function->function, .parameter = parameter, .answer = -1};
    unit_attempt(unit, find_access, &question);
    return question.answer;
}

const char *unit_missing_feature(const struct unit *unit)
{
    return unit->compilation.missing_feature;
}
