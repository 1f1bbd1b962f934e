/* Variables, typedefs and structs. */
#include "api/compiler/types/checker.h"

struct variable *new_variable(struct checker *checker, const struct token *name, const struct type *type)
{
    if (type->kind == TYPE_VOID)
        FAIL(checker, name, "'%s' cannot be void", name->name->text);
    struct variable *variable = NEW(checker->compilation, struct variable);
    *variable = (struct variable){.name = name, .type = type, .index = checker->program.variable_count++};
    return variable;
}

void add_global(struct checker *checker, struct variable *variable)
{
    *checker->globals_end = variable;
    checker->globals_end = &variable->next_global;
}

/* A name's meaning in this very scope, unless one of the two is ours and the other is the user's. */
static struct symbol *find_rival(struct checker *checker, const struct token *name, enum symbol_kind kind)
{
    struct symbol *symbol = find_symbol(checker, name, kind);
    bool is_rival = symbol && symbol->token && symbol->scope == checker->at.scope && !symbol->is_counter &&
                    is_built_in(symbol->token) == is_built_in(name);
    return is_rival ? symbol : NULL;
}

static _Noreturn void fail_redeclared(struct checker *checker, const struct token *name,
                                      const struct symbol *earlier)
{
    FAIL(checker, name, "'%s' is already declared, at %s:%d", name->name->text,
         earlier->token->site.origin->file, earlier->token->site.line);
}

static void declare_type_name(struct checker *checker, const struct token *name, const struct type *type)
{
    const struct symbol *rival = find_rival(checker, name, SYMBOL_TYPE);
    if (rival && !same_type(rival->type, type, false))
        fail_redeclared(checker, name, rival);
    add_symbol(checker, name->name, name, SYMBOL_TYPE)->type = type;
}

static struct member check_struct_member(struct checker *checker, const struct type *owner,
                                         const struct declaration *declaration)
{
    const struct token *name = declaration->name;
    const struct type *type =
        add_dimensions(checker, resolve_type(checker, declaration->type), declaration->dimensions, 0);
    if (type->kind == TYPE_VOID)
        FAIL(checker, name, "'%s' cannot be void", name->name->text);
    if (declaration->initializer)
        FAIL(checker, name, "a struct's member cannot have an initial value");
    spend(checker, name, owner->member_count);
    for (int i = 0; i < owner->member_count; i++)
        if (owner->members[i].name->name == name->name)
            FAIL(checker, name, "'%s' already has a member named '%s'", owner->name, name->name->text);
    return (struct member){name, declaration->semantic, type, declaration->modifiers, owner->size};
}

const struct type *define_struct(struct checker *checker, struct type_syntax *syntax)
{
    struct compilation *compilation = checker->compilation;
    struct type *type = NEW(compilation, struct type);
    *type = (struct type){.kind = TYPE_STRUCT, .scalar = SCALAR_OBJECT};
    if (syntax->element)
        *type = *resolve_type(checker, syntax->element);
    if (type->kind != TYPE_STRUCT)
        FAIL(checker, syntax->name, "a struct can only extend another struct");
    type->name = syntax->name->name->text;
    LIST(struct member) members = {0};
    spend(checker, syntax->name, type->member_count);
    for (int i = 0; i < type->member_count; i++)
        LIST_ADD(compilation, &members, type->members[i]);

    for (const struct declaration *declaration = syntax->members; declaration;
         declaration = declaration->next) {
        if (declaration->kind == DECLARATION_FUNCTION)
            continue;
        if (declaration->kind != DECLARATION_VARIABLE || declaration->modifiers & MODIFIER_STATIC) {
            declare(checker, declaration);
            continue;
        }
        struct member member = check_struct_member(checker, type, declaration);
        LIST_ADD(compilation, &members, member);
        type->members = members.items;
        type->member_count = members.count;
        type->size += member.type->size;
        type->has_objects |= member.type->has_objects;
        type->depth = member.type->depth < type->depth ? type->depth : member.type->depth + 1;
        check_type_size(compilation, member.name->site, type->size, type->depth);
    }
    if (!syntax->is_anonymous)
        declare_type_name(checker, syntax->name, type);
    for (const struct declaration *declaration = syntax->members; declaration;
         declaration = declaration->next)
        if (declaration->kind == DECLARATION_FUNCTION)
            declare_function(checker, declaration, type);
    return type;
}

/* A constant with a value is no uniform, as in Cg: a script has no cause to set it, and it may size an array.
 */
static enum storage storage_of(const struct checker *checker, const struct declaration *declaration)
{
    unsigned modifiers = declaration->modifiers;
    if (modifiers & MODIFIER_STATIC)
        return STORAGE_STATIC;
    if (checker->at.scope)
        return STORAGE_LOCAL;
    bool is_constant =
        modifiers & MODIFIER_CONST && !(modifiers & MODIFIER_UNIFORM) && declaration->initializer;
    return is_constant ? STORAGE_STATIC : STORAGE_UNIFORM;
}

static struct symbol *declare_variable(struct checker *checker, const struct declaration *declaration)
{
    const struct token *name = declaration->name;
    const struct type *type = resolve_type(checker, declaration->type);
    const struct expression *initializer = NULL;
    int64_t local_uses = checker->at.local_uses;
    if (declaration->initializer && type->kind != TYPE_VOID) {
        initializer = check_initializer(checker, declaration->initializer, type, declaration->dimensions,
                                        name->name->text);
        type = initializer->type;
    } else {
        type = add_dimensions(checker, type, declaration->dimensions, 0);
    }

    /* A static that is made from local values cannot have its own before the stage starts. */
    enum storage storage =
        checker->at.local_uses > local_uses ? STORAGE_LOCAL : storage_of(checker, declaration);
    struct symbol *earlier = find_symbol(checker, name, SYMBOL_VARIABLE);
    if (earlier && storage == STORAGE_UNIFORM && earlier->variable->storage == STORAGE_UNIFORM &&
        same_type(earlier->variable->type, type, false)) {
        if (!earlier->variable->initializer)
            earlier->variable->initializer = initializer;
        return NULL;
    }
    const struct symbol *rival = find_rival(checker, name, SYMBOL_VARIABLE);
    if (rival)
        fail_redeclared(checker, name, rival);

    struct variable *variable = new_variable(checker, name, type);
    variable->storage = storage;
    variable->is_const = declaration->modifiers & MODIFIER_CONST;
    variable->initializer = initializer;
    struct symbol *symbol = add_symbol(checker, name->name, name, SYMBOL_VARIABLE);
    symbol->variable = variable;
    if (storage == STORAGE_LOCAL)
        return symbol;
    add_global(checker, variable);
    return NULL;
}

struct symbol *declare(struct checker *checker, const struct declaration *declaration)
{
    compilation_check_stack(checker->compilation, declaration->name->site);
    switch (declaration->kind) {
    case DECLARATION_VARIABLE:
        return declare_variable(checker, declaration);
    case DECLARATION_FUNCTION:
        declare_function(checker, declaration, NULL);
        return NULL;
    case DECLARATION_TYPEDEF:
        declare_type_name(
            checker, declaration->name,
            add_dimensions(checker, resolve_type(checker, declaration->type), declaration->dimensions, 0));
        return NULL;
    default:
        resolve_type(checker, declaration->type);
        return NULL;
    }
}

void check_declarations(struct checker *checker, const struct declaration *declarations)
{
    for (; declarations; declarations = declarations->next)
        declare(checker, declarations);
    checker->checks_callees = true;
}
