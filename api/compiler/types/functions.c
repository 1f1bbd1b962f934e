/* Functions' signatures, and when their bodies are checked. */
#include "api/compiler/types/checker.h"

static struct parameter check_parameter(struct checker *checker, const struct declaration *declaration)
{
    const struct type *type =
        add_dimensions(checker, resolve_type(checker, declaration->type), declaration->dimensions, 0);
    struct parameter parameter = {declaration->semantic, new_variable(checker, declaration->name, type),
                                  declaration->modifiers, NULL};
    if (!(parameter.modifiers & MODIFIER_OUT))
        parameter.modifiers |= MODIFIER_IN;
    if (declaration->initializer)
        parameter.default_value =
            check_initializer(checker, declaration->initializer, type, NULL, declaration->name->name->text);
    return parameter;
}

static struct function *check_signature(struct checker *checker, const struct declaration *declaration,
                                        const struct type *owner, bool has_object)
{
    struct function *function = NEW(checker->compilation, struct function);
    *function = (struct function){.name = declaration->name,
                                  .semantic = declaration->semantic,
                                  .result = resolve_type(checker, declaration->type),
                                  .owner = owner,
                                  .has_object = has_object,
                                  .parameter_count = has_object,
                                  .definition = declaration->body_start ? declaration : NULL};
    for (const struct declaration *parameter = declaration->parameters; parameter;
         parameter = parameter->next)
        function->parameter_count++;
    struct parameter *next = function->parameters =
        NEW_ARRAY(checker->compilation, struct parameter, function->parameter_count);
    if (has_object)
        *next++ = (struct parameter){.variable = new_variable(checker, declaration->name, owner),
                                     .modifiers = MODIFIER_IN | MODIFIER_OUT};
    for (const struct declaration *parameter = declaration->parameters; parameter;
         parameter = parameter->next)
        *next++ = check_parameter(checker, parameter);
    return function;
}

static bool same_signature(struct checker *checker, const struct function *a, const struct function *b,
                           bool exactly)
{
    spend(checker, b->name, 1 + b->parameter_count);
    if (a->name->name != b->name->name || a->owner != b->owner || a->parameter_count != b->parameter_count)
        return false;
    for (int i = 0; i < a->parameter_count; i++)
        if (!same_type(a->parameters[i].variable->type, b->parameters[i].variable->type, exactly) ||
            (a->parameters[i].modifiers ^ b->parameters[i].modifiers) & MODIFIER_OUT)
            return false;
    return true;
}

/* Overloads on fixed and half, or on two precisions of sampler, are one type here but two in Unity. */
static bool spelt_alike(const struct declaration *a, const struct declaration *b)
{
    for (a = a->parameters, b = b->parameters; a && b; a = a->next, b = b->next)
        if (a->type->name->name != b->type->name->name || a->type->element)
            return false;
    return true;
}

static void merge_declarations(struct checker *checker, struct function *earlier,
                               const struct function *later)
{
    if (earlier->definition && later->definition) {
        if (spelt_alike(earlier->definition, later->definition))
            FAIL(checker, later->name, "'%s' is already defined with these parameters, at %s:%d",
                 later->name->name->text, earlier->name->site.origin->file, earlier->name->site.line);
        return;
    }
    if (!same_type(earlier->result, later->result, false))
        FAIL(checker, later->name, "'%s' was declared to return %s", later->name->name->text,
             NAME_OF(checker, earlier->result));
    if (!later->definition)
        return;
    earlier->definition = later->definition;
    earlier->semantic = later->semantic ? later->semantic : earlier->semantic;
    for (int i = 0; i < later->parameter_count; i++) {
        const struct expression *default_value = earlier->parameters[i].default_value;
        earlier->parameters[i] = later->parameters[i];
        if (default_value)
            earlier->parameters[i].default_value = default_value;
    }
}

static void define_method_outside(struct checker *checker, const struct declaration *declaration)
{
    const struct type *owner = resolve_type(checker, &(struct type_syntax){.name = declaration->owner});
    for (struct function *method = owner->methods; method; method = method->next_method) {
        spend(checker, declaration->name, 1);
        if (method->name->name != declaration->name->name)
            continue;
        const struct function *function = check_signature(checker, declaration, owner, method->has_object);
        if (same_signature(checker, method, function, false)) {
            merge_declarations(checker, method, function);
            return;
        }
    }
    FAIL(checker, declaration->name, "'%s' declares no method '%s' with these parameters",
         NAME_OF(checker, owner), declaration->name->name->text);
}

void declare_function(struct checker *checker, const struct declaration *declaration, struct type *owner)
{
    if (declaration->owner) {
        define_method_outside(checker, declaration);
        return;
    }
    const struct token *name = declaration->name;
    struct function *function =
        check_signature(checker, declaration, owner, owner && !(declaration->modifiers & MODIFIER_STATIC));
    if (owner) {
        function->next_method = owner->methods;
        owner->methods = function;
    } else {
        for (const struct symbol *symbol = name->name->symbol; symbol; symbol = symbol->hidden) {
            if (symbol->kind != SYMBOL_FUNCTION)
                continue;
            struct function *earlier = symbol->function;
            bool may_merge = !earlier->definition || is_built_in(symbol->token) == is_built_in(name);
            if (same_signature(checker, earlier, function, earlier->definition != NULL) && may_merge) {
                merge_declarations(checker, earlier, function);
                return;
            }
        }
        add_symbol(checker, name->name, name, SYMBOL_FUNCTION)->function = function;
    }
    function->index = checker->program.function_count++;
    *checker->functions_end = function;
    checker->functions_end = &function->next;
}

static void check_body(struct checker *checker, struct function *function)
{
    const struct declaration *definition = function->definition;
    struct scope scope;
    open_scope(checker, &scope);
    struct parameter *next = function->parameters + function->has_object;
    for (const struct declaration *parameter = definition->parameters; parameter;
         parameter = parameter->next, next++) {
        if (parameter->is_unnamed)
            continue;
        const struct symbol *rival = parameter->name->name->symbol;
        if (rival && rival->scope == &scope)
            FAIL(checker, parameter->name, "two parameters are named '%s'", parameter->name->name->text);
        add_symbol(checker, parameter->name->name, parameter->name, SYMBOL_VARIABLE)->variable =
            next->variable;
    }
    function->body =
        check_block(checker, definition->body ? definition->body
                                              : parse_body(checker->compilation, definition->body_start));
    close_scope(checker);

    function->lacks_return =
        !checker->at.return_count && !checker->at.discard_count && function->result->kind != TYPE_VOID;
    const struct statement *last = function->body->body;
    while (last && last->next)
        last = last->next;
    function->returns_early = checker->at.return_count > (last && last->kind == STATEMENT_RETURN);
    function->discards = checker->at.discard_count > 0;
    function->weight = checker->at.weight;
}

/* Lists once each global that it writes, and finds whether a method leaves its object alone. */
static void summarize_writes(struct checker *checker, struct function *function)
{
    const struct write *writes = checker->at.writes;
    checker->at.writes = NULL;
    for (; writes; writes = writes->earlier) {
        struct variable *variable = writes->variable;
        if (variable->storage != STORAGE_LOCAL && variable->last_writer != function)
            add_write(checker, variable, 0, variable->type->size);
        variable->last_writer = function;
    }
    function->global_writes = checker->at.writes;
    if (function->has_object && !function->parameters[0].variable->is_written)
        function->parameters[0].modifiers = MODIFIER_IN;
}

void check_function(struct checker *checker, struct function *function)
{
    if (function->state != FUNCTION_DECLARED || !function->definition)
        return;
    struct compilation *compilation = checker->compilation;
    const struct position outer = checker->at;
    const int nesting = compilation->nesting;
    jmp_buf unsupported;
    function->state = FUNCTION_CHECKING;
    checker->at = (struct position){.function = function, .unsupported = &unsupported};
    compilation_enter(compilation, function->name->site);
    if (setjmp(unsupported) == 0) {
        check_body(checker, function);
        summarize_writes(checker, function);
    }
    function->state = FUNCTION_CHECKED;
    compilation->nesting = nesting;
    checker->at = outer;
}

void check_user_functions(struct checker *checker)
{
    for (struct function *function = checker->program.functions; function; function = function->next)
        if (function->is_called || !is_built_in(function->name))
            check_function(checker, function);
}

const struct function *check_entry_point(struct checker *checker, const char *name, struct site named_at,
                                         const char *stage)
{
    struct function *function = NULL;
    const struct name *found = name_find(checker->compilation, name);
    for (const struct symbol *symbol = found ? found->symbol : NULL; symbol; symbol = symbol->hidden)
        if (symbol->kind == SYMBOL_FUNCTION && symbol->function->definition &&
            (!function || (is_built_in(function->name) && !is_built_in(symbol->token))))
            function = symbol->function;
    if (!function)
        fail_at(checker->compilation, named_at, "there is no function named '%s' for the %s stage%s", name,
                stage,
                did_you_mean(checker->compilation,
                             &(struct suggestion){.best = nearest_function(checker->compilation, name)}));
    check_function(checker, function);
    return function;
}
