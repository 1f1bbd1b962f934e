#include "api/compiler/syntax/parser.h"

/* As in `vector<float, 3>` and `Texture2D<half4>`, but not in `vector < limit`. */
bool has_type_arguments(const struct token *token)
{
    return is_type_name(token) && code_of(token + 1) == '<' &&
           (is_type_name(token + 2) || code_of(token + 2) > CODE_MODIFIER ||
            name_is(token[2].name, "unsigned"));
}

static bool is_modifier(const struct token *token)
{
    return code_of(token) > CODE_MODIFIER && token[1].kind == TOKEN_NAME;
}

/* Two names in a row begin a declaration even if the first is no type, which the type checker then says. */
bool starts_declaration(const struct token *token)
{
    token = past_namespaces(token);
    if (code_of(token) == CODE_STRUCT || code_of(token) == CODE_TYPEDEF || is_modifier(token))
        return true;
    return is_identifier(token) && (is_identifier(token + 1) || has_type_arguments(token));
}

unsigned parse_modifiers(struct parser *parser)
{
    unsigned modifiers = 0;
    while (is_modifier(parser->token) && !is_type_name(parser->token))
        modifiers |= (unsigned)(code_of(parser->token++) - CODE_MODIFIER);
    return modifiers;
}

static const struct token *parse_semantic(struct parser *parser);

static void mark_type_name(const struct token *name)
{
    if (!name->name->type_since || name < name->name->type_since)
        name->name->type_since = name;
}

static struct declaration **parse_members(struct parser *parser, struct declaration **link);

/* Adds to a list of declarations, and gives its new end. What a cbuffer or a namespace holds is simply
 * global. */
static struct declaration **parse_item(struct parser *parser, struct declaration **link)
{
    const struct token *token = parser->token;
    bool is_namespace = name_is(token->name, "namespace");
    if (is_namespace || name_is(token->name, "cbuffer") || name_is(token->name, "tbuffer")) {
        parser->token++;
        if (is_identifier(parser->token))
            parser->token++->name->is_namespace |= is_namespace;
        parse_semantic(parser);
        return parse_members(parser, link);
    }
    if (accept(parser, ';'))
        return link;
    if (!is_identifier(token) && !starts_declaration(token) && code_of(token) != '[')
        fail_expecting(parser, "a variable, a struct or a function");
    for (*link = parse_declaration(parser, true); *link;)
        link = &(*link)->next;
    return link;
}

static struct declaration **parse_members(struct parser *parser, struct declaration **link)
{
    const struct token *open = parser->token;
    expect(parser, '{', "before the members");
    compilation_enter(parser->compilation, open->site);
    while (!accept(parser, '}')) {
        if (parser->token->kind == TOKEN_END)
            fail_at(parser->compilation, open->site, "this '{' has no closing '}'");
        link = parse_item(parser, link);
    }
    compilation_leave(parser->compilation);
    return link;
}

static void parse_struct(struct parser *parser, struct type_syntax *type)
{
    type->is_anonymous = code_of(parser->token) == '{';
    if (!type->is_anonymous) {
        type->name = expect_identifier(parser, "the struct's name");
        mark_type_name(type->name);
    }
    if (accept(parser, ':')) {
        type->element = NEW(parser->compilation, struct type_syntax);
        type->element->name = expect_identifier(parser, "the name of the struct that it extends");
    }
    type->defines_struct = type->element || code_of(parser->token) == '{';
    if (type->defines_struct)
        parse_members(parser, &type->members);
}

struct type_syntax *parse_type(struct parser *parser)
{
    struct type_syntax *type = NEW(parser->compilation, struct type_syntax);
    type->name = parser->token;
    if (accept(parser, CODE_STRUCT)) {
        parse_struct(parser, type);
        return type;
    }
    type->is_unsigned = name_is(parser->token->name, "unsigned") && is_type_name(parser->token + 1);
    parser->token = past_namespaces(parser->token + type->is_unsigned);
    type->name = expect_identifier(parser, "a type");
    if (is_type_name(type->name) && accept(parser, '<')) {
        compilation_enter(parser->compilation, type->name->site);
        parse_modifiers(parser);
        type->element = parse_type(parser);
        for (struct node **link = &type->sizes; accept(parser, ','); link = &(*link)->next)
            *link = parse_type_argument(parser);
        expect(parser, '>', "after the type's arguments");
        compilation_leave(parser->compilation);
    }
    return type;
}

struct node *parse_dimensions(struct parser *parser)
{
    struct node *first = NULL;
    for (struct node **link = &first; code_of(parser->token) == '['; link = &(*link)->next) {
        *link = new_node(parser, NODE_DIMENSION, parser->token++);
        (*link)->first = code_of(parser->token) == ']' ? NULL : parse_assignment(parser);
        expect(parser, ']', "after the array's length");
    }
    return first;
}

/* Registers, offsets and annotations mean nothing here. */
static const struct token *parse_semantic(struct parser *parser)
{
    const struct token *semantic = NULL;
    while (accept(parser, ':')) {
        const struct token *name = expect_identifier(parser, "a semantic, such as TEXCOORD0, after ':'");
        if (code_of(parser->token) == '(')
            skip_brackets(parser, '(', ')');
        else
            semantic = name;
    }
    if (code_of(parser->token) == '<' &&
        (code_of(parser->token + 1) == '>' || starts_declaration(parser->token + 1)))
        skip_brackets(parser, '<', '>');
    return semantic;
}

static void parse_variable(struct parser *parser, struct declaration *declaration)
{
    declaration->dimensions = parse_dimensions(parser);
    declaration->semantic = parse_semantic(parser);
    if (accept(parser, '=')) {
        if (name_is(parser->token->name, "sampler_state") && code_of(parser->token + 1) == '{') {
            parser->token++;
            skip_brackets(parser, '{', '}');
        } else {
            declaration->initializer = parse_initializer(parser);
        }
    } else if (code_of(parser->token) == '{' &&
               strncmp(declaration->type->name->name->text, "Sampler", 7) == 0) {
        skip_brackets(parser, '{', '}');
    }
}

static struct declaration *parse_parameter(struct parser *parser)
{
    struct declaration *parameter = NEW(parser->compilation, struct declaration);
    parse_attributes(parser);
    parameter->modifiers = parse_modifiers(parser);
    parameter->type = parse_type(parser);
    parameter->modifiers |= parse_modifiers(parser);
    parameter->is_unnamed = !is_identifier(parser->token);
    parameter->name = parameter->is_unnamed ? parameter->type->name : parser->token++;
    parse_variable(parser, parameter);
    return parameter;
}

static void parse_function(struct parser *parser, struct declaration *function)
{
    function->kind = DECLARATION_FUNCTION;
    if (name_is(parser->token->name, "void") && code_of(parser->token + 1) == ')')
        parser->token++;
    if (!accept(parser, ')')) {
        struct declaration **link = &function->parameters;
        do {
            *link = parse_parameter(parser);
            link = &(*link)->next;
        } while (accept(parser, ','));
        expect(parser, ')', "or ',' after a parameter");
    }
    function->semantic = parse_semantic(parser);
    if (accept(parser, ';'))
        return;
    if (code_of(parser->token) != '{')
        fail_expecting(parser, "'{' or ';' after the function's parameters");
    function->body_start = parser->token;
    if (function->name->site.origin->built_in)
        skip_brackets(parser, '{', '}');
    else
        function->body = parse_block(parser);
}

static bool is_macro(const struct name *name, const void *context)
{
    (void)context;
    return name->macro != NULL;
}

static const char *nearest_macro(struct compilation *compilation, const struct name *wrong)
{
    struct suggestion suggestion = {.wrong = wrong->text};
    names_suggest(compilation, &suggestion, is_macro, NULL);
    return did_you_mean(compilation, &suggestion);
}

struct declaration *parse_declaration(struct parser *parser, bool allows_functions)
{
    parse_attributes(parser);
    struct declaration shared = {.modifiers = parse_modifiers(parser)}, *first = NULL, **link = &first;
    if (accept(parser, CODE_TYPEDEF))
        shared.kind = DECLARATION_TYPEDEF;
    shared.modifiers |= parse_modifiers(parser);
    bool is_struct = code_of(parser->token) == CODE_STRUCT;
    shared.type = parse_type(parser);
    if (is_struct && accept(parser, ';')) {
        first = NEW(parser->compilation, struct declaration);
        *first =
            (struct declaration){.kind = DECLARATION_STRUCT, .type = shared.type, .name = shared.type->name};
        return shared.type->defines_struct ? first : NULL;
    }
    if (shared.type->defines_struct && (!is_identifier(parser->token) || starts_declaration(parser->token)))
        expect(parser, ';', "after the struct's closing brace");
    shared.modifiers |= parse_modifiers(parser);
    if (!is_type_name(shared.type->name) && !is_struct && !is_identifier(parser->token))
        fail_at(parser->compilation, shared.type->name->site,
                "expected a declaration, but '%s' is neither a type nor a macro%s",
                shared.type->name->name->text, nearest_macro(parser->compilation, shared.type->name->name));
    do {
        struct declaration *declaration = *link = NEW(parser->compilation, struct declaration);
        *declaration = shared;
        declaration->name = expect_identifier(parser, "a name after the type");
        if (accept(parser, CODE_SCOPE)) {
            declaration->owner = declaration->name;
            declaration->name = expect_identifier(parser, "a name after '::'");
        }
        if (allows_functions && declaration == first && shared.kind != DECLARATION_TYPEDEF &&
            accept(parser, '(')) {
            parse_function(parser, declaration);
            return first;
        }
        if (shared.kind == DECLARATION_TYPEDEF)
            mark_type_name(declaration->name);
        parse_variable(parser, declaration);
        link = &declaration->next;
    } while (accept(parser, ','));
    expect(parser, ';', "after the declaration");
    return first;
}

struct declaration *parse_program(struct compilation *compilation, const struct token *tokens)
{
    struct parser parser = {compilation, tokens};
    struct declaration *first = NULL, **link = &first;
    name_keywords(compilation);
    while (parser.token->kind != TOKEN_END)
        link = parse_item(&parser, link);
    return first;
}
