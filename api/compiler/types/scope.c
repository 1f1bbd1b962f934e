/* Names and what they mean where they stand. */
#include "api/compiler/types/checker.h"

enum { CALLABLE = SYMBOL_FUNCTION | SYMBOL_INTRINSIC | SYMBOL_SAMPLING };

struct checker *checker_create(struct compilation *compilation, const struct token *tokens)
{
    struct checker *checker = NEW(compilation, struct checker);
    checker->compilation = compilation;
    checker->globals_end = &checker->program.globals;
    checker->functions_end = &checker->program.functions;
    declare_type_names(checker, tokens);
    declare_intrinsics(checker);
    declare_sampling_functions(checker);
    return checker;
}

const struct program *checker_program(const struct checker *checker)
{
    return &checker->program;
}

void open_scope(struct checker *checker, struct scope *scope)
{
    *scope = (struct scope){.outer = checker->at.scope, .function = checker->at.function};
    checker->at.scope = scope;
}

void close_scope(struct checker *checker)
{
    for (struct symbol *symbol = checker->at.scope->symbols; symbol; symbol = symbol->next_in_scope)
        symbol->token->name->symbol = symbol->hidden;
    checker->at.scope = checker->at.scope->outer;
}

struct symbol *add_symbol(struct checker *checker, struct name *name, const struct token *token,
                          enum symbol_kind kind)
{
    struct symbol *symbol = NEW(checker->compilation, struct symbol);
    *symbol =
        (struct symbol){.kind = kind, .token = token, .hidden = name->symbol, .scope = checker->at.scope};
    name->symbol = symbol;
    if (symbol->scope) {
        symbol->next_in_scope = symbol->scope->symbols;
        symbol->scope->symbols = symbol;
    }
    return symbol;
}

/* Bodies are checked after all the globals are declared, and a callee's within its caller's. */
bool is_visible(const struct checker *checker, const struct symbol *symbol, const struct token *use)
{
    if (symbol->scope)
        return symbol->scope->function == checker->at.function;
    return !symbol->token || symbol->token <= use;
}

/* Our include files may declare more than Unity's do, so in the user's text the user's own names win. */
struct symbol *find_symbol(struct checker *checker, const struct token *use, unsigned kinds)
{
    struct symbol *ours = NULL;
    for (struct symbol *symbol = use->name->symbol; symbol; symbol = symbol->hidden) {
        spend(checker, use, 1);
        if (!(symbol->kind & kinds) || !is_visible(checker, symbol, use))
            continue;
        if (symbol->scope || is_built_in(use) || (symbol->token && !is_built_in(symbol->token)))
            return symbol;
        ours = ours ? ours : symbol;
    }
    return ours;
}

struct wanted {
    const struct checker *checker;
    const struct token *use;
    unsigned kinds;
};

static bool is_wanted(const struct name *name, const void *context)
{
    const struct wanted *wanted = context;
    if (name->macro && wanted->use && name->text != wanted->use->site.origin->macro)
        return true;
    for (const struct symbol *symbol = name->symbol; symbol; symbol = symbol->hidden)
        if (symbol->kind & wanted->kinds &&
            (!wanted->use || is_visible(wanted->checker, symbol, wanted->use)))
            return true;
    return false;
}

const char *nearest_function(const struct compilation *compilation, const char *wrong)
{
    struct suggestion suggestion = {.wrong = wrong};
    names_suggest(compilation, &suggestion, is_wanted, &(struct wanted){.kinds = SYMBOL_FUNCTION});
    return suggestion.best;
}

/* Code is often brought over from GLSL. */
static const char *from_glsl(const struct name *name)
{
    static const char *const pairs[][2] = {
        {"vec2", "float2"},
        {"vec3", "float3"},
        {"vec4", "float4"},
        {"ivec2", "int2"},
        {"ivec3", "int3"},
        {"mat2", "float2x2"},
        {"mat3", "float3x3"},
        {"mat4", "float4x4"},
        {"mix", "lerp"},
        {"fract", "frac"},
        {"mod", "fmod"},
        {"texture2D", "tex2D"},
        {"textureCube", "texCUBE"},
        {"textureLod", "tex2Dlod"},
        {"inversesqrt", "rsqrt"},
        {"dFdx", "ddx"},
        {"dFdy", "ddy"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (name_is(name, pairs[i][0]))
            return pairs[i][1];
    return NULL;
}

static const char *kind_name(unsigned kinds)
{
    return kinds & SYMBOL_VARIABLE ? "variable" : kinds & CALLABLE ? "function" : "type";
}

void fail_undeclared(struct checker *checker, const struct token *use, unsigned kinds)
{
    const char *name = use->name->text;
    for (const struct symbol *symbol = use->name->symbol; symbol; symbol = symbol->hidden) {
        if (is_visible(checker, symbol, use))
            FAIL(checker, use, "'%s' is a %s, but a %s is needed here", name, kind_name(symbol->kind),
                 kind_name(kinds));
        if (!symbol->scope && !is_built_in(symbol->token))
            FAIL(checker, use, "'%s' is used before it is declared, on line %d", name,
                 symbol->token->site.line);
    }
    struct suggestion suggestion = {.wrong = name, .best = from_glsl(use->name)};
    if (!suggestion.best)
        names_suggest(checker->compilation, &suggestion, is_wanted, &(struct wanted){checker, use, kinds});
    FAIL(checker, use, "there is no %s named '%s'%s", kind_name(kinds), name,
         did_you_mean(checker->compilation, &suggestion));
}

void fail_missing_feature(struct checker *checker, const struct token *use, const char *feature)
{
    if (!checker->at.unsupported)
        fail_unsupported(checker->compilation, use->site, feature);
    checker->at.function->missing_feature = feature;
    checker->at.function->missing_at = use->site;
    while (checker->at.scope)
        close_scope(checker);
    longjmp(*checker->at.unsupported, 1);
}
