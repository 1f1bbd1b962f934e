/* Defines and expands macros. Every token that is copied counts towards max_shader_tokens, kept or not. */
#include "api/compiler/preprocess/preprocessor.h"

enum { MAX_PARAMETERS = 1024, BYTES_PER_STEP = 8 };

struct argument {
    int first, count; /* in the call's tokens */
    struct token_list *expanded;
};

struct macro_call {
    struct macro *macro;
    struct site site;
    struct token_list *tokens;
    struct argument *arguments;
};

struct token_list *token_list_take(struct preprocessor *preprocessor)
{
    struct token_list *list = preprocessor->spare_lists;
    if (!list) {
        list = NEW(preprocessor->compilation, struct token_list);
        list->items = compilation_grow(preprocessor->compilation, NULL, &list->capacity, sizeof *list->items);
    }
    preprocessor->spare_lists = list->next_spare;
    list->count = 0;
    return list;
}

void token_list_return(struct preprocessor *preprocessor, struct token_list *list)
{
    list->next_spare = preprocessor->spare_lists;
    preprocessor->spare_lists = list;
}

static void add_token(struct preprocessor *preprocessor, struct token_list *list, struct token token)
{
    compilation_spend(preprocessor->compilation, token.site, 1);
    LIST_ADD(preprocessor->compilation, list, token);
}

static void read_parameters(struct preprocessor *preprocessor, struct lexer *lexer, struct macro *macro,
                            struct token_list *parameters)
{
    struct compilation *compilation = preprocessor->compilation;
    struct token token = lexer_next(lexer, true);
    while (token.name->code != ')' || parameters->count) {
        struct token parameter = token;
        if (token.name->code == CODE_ELLIPSIS)
            parameter.name = name_of(compilation, "__VA_ARGS__");
        else if (token.kind == TOKEN_NAME)
            token = lexer_next(lexer, true);
        else
            fail_at(compilation, token.site, "expected the name of a macro's parameter, but found %s",
                    token_describe(compilation, &token));
        if (parameters->count == MAX_PARAMETERS)
            fail_at(compilation, parameter.site, "a macro may have at most %d parameters", MAX_PARAMETERS);
        LIST_ADD(compilation, parameters, parameter);
        parameter.name->parameter = macro->parameter_count = parameters->count;
        macro->is_variadic = token.name->code == CODE_ELLIPSIS;
        if (macro->is_variadic)
            token = lexer_next(lexer, true);
        if (token.name->code == ')')
            return;
        if (token.name->code != ',' || macro->is_variadic)
            fail_at(compilation, token.site, "expected ',' or ')' after a macro's parameter, but found %s",
                    token_describe(compilation, &token));
        token = lexer_next(lexer, true);
    }
}

void define_macro(struct preprocessor *preprocessor, struct lexer *lexer)
{
    struct compilation *compilation = preprocessor->compilation;
    struct token name = lexer_next(lexer, true);
    if (name.kind != TOKEN_NAME)
        fail_at(compilation, name.site, "expected a macro's name after #define, but found %s",
                token_describe(compilation, &name));
    struct macro *macro = NEW(compilation, struct macro);
    struct token_list *parameters = token_list_take(preprocessor), *body = token_list_take(preprocessor);
    struct token token = lexer_next(lexer, true);
    if (token.name->code == '(' && !token.follows_space) {
        macro->kind = MACRO_FUNCTION;
        read_parameters(preprocessor, lexer, macro, parameters);
        token = lexer_next(lexer, true);
    }
    for (; token.kind != TOKEN_END; token = lexer_next(lexer, true)) {
        token.parameter = (uint16_t)token.name->parameter;
        LIST_ADD(compilation, body, token);
    }
    for (int i = 0; i < parameters->count; i++)
        parameters->items[i].name->parameter = 0;
    macro->body_count = body->count;
    macro->body = memcpy(NEW_ARRAY(compilation, struct token, body->count), body->items,
                         (size_t)body->count * sizeof *body->items);
    name.name->macro = macro;
    token_list_return(preprocessor, parameters);
    token_list_return(preprocessor, body);
}

static struct expansion *innermost(struct preprocessor *preprocessor)
{
    return preprocessor->expansions.count
               ? &preprocessor->expansions.items[preprocessor->expansions.count - 1]
               : NULL;
}

static struct token next_raw_token(struct preprocessor *preprocessor)
{
    for (struct expansion *expansion; (expansion = innermost(preprocessor));
         preprocessor->expansions.count--) {
        if (expansion->next < expansion->end) {
            struct token token = *expansion->next++;
            token.is_final |= token.name->macro && token.name->macro->is_expanding;
            return token;
        }
        if (!expansion->macro)
            return (struct token){.name = name_of(preprocessor->compilation, ""), .site = expansion->site};
        expansion->macro->is_expanding = false;
        token_list_return(preprocessor, expansion->list);
    }
    struct token token = preprocessor->unread;
    preprocessor->unread.name = NULL;
    return token.name ? token : next_file_token(preprocessor);
}

static bool accept_parenthesis(struct preprocessor *preprocessor)
{
    struct token token = next_raw_token(preprocessor);
    if (token.name->code == '(')
        return true;
    if (!innermost(preprocessor))
        preprocessor->unread = token;
    else if (token.kind != TOKEN_END)
        innermost(preprocessor)->next--;
    return false;
}

static void read_arguments(struct preprocessor *preprocessor, const struct token *name,
                           struct macro_call *call)
{
    struct compilation *compilation = preprocessor->compilation;
    int wanted = call->macro->parameter_count, count = 1;
    compilation_spend(compilation, name->site, wanted);
    call->arguments = compilation_scratch(compilation, (size_t)wanted + 1, sizeof *call->arguments);
    memset(call->arguments, 0, ((size_t)wanted + 1) * sizeof *call->arguments);
    for (int depth = 0;;) {
        struct token token = next_raw_token(preprocessor);
        int code = token.name->code;
        if (token.kind == TOKEN_END)
            fail_at(compilation, name->site, "the arguments of the macro '%s' have no closing ')'",
                    name->name->text);
        depth += (code == '(') - (code == ')');
        if (depth < 0)
            break;
        if (code == ',' && depth == 0 && !(call->macro->is_variadic && count == wanted)) {
            if (++count <= wanted)
                call->arguments[count - 1].first = call->tokens->count;
        } else {
            add_token(preprocessor, call->tokens, token);
            call->arguments[count <= wanted ? count - 1 : wanted].count++;
        }
    }
    if (count == 1 && call->tokens->count == 0 && wanted != 1)
        count = 0;
    if (count > wanted || count < wanted - call->macro->is_variadic)
        fail_at(compilation, name->site, "the macro '%s' takes %d argument%s, but is given %d",
                name->name->text, wanted, wanted == 1 ? "" : "s", count);
}

static struct token stringize(struct preprocessor *preprocessor, const struct token *tokens, int count,
                              struct site site)
{
    size_t size = 2, length = 0;
    for (int i = 0; i < count; i++)
        size += 2 * (size_t)tokens[i].name->length + 1;
    compilation_spend(preprocessor->compilation, site, (int64_t)size / BYTES_PER_STEP);
    char *text = compilation_scratch(preprocessor->compilation, size, 1);
    text[length++] = '"';
    for (int i = 0; i < count; i++) {
        if (i && tokens[i].follows_space)
            text[length++] = ' ';
        for (const char *c = tokens[i].name->text; *c; c++) {
            if (tokens[i].kind == TOKEN_STRING && (*c == '"' || *c == '\\'))
                text[length++] = '\\';
            text[length++] = *c;
        }
    }
    text[length++] = '"';
    return (struct token){name_intern(preprocessor->compilation, text, length), site, .kind = TOKEN_STRING};
}

/* What does not make one token, as in `a ## .x`, stays several. */
static void paste(struct preprocessor *preprocessor, struct token_list *list, const struct token *right)
{
    struct token left = list->items[--list->count];
    size_t size = (size_t)left.name->length + right->name->length;
    compilation_spend(preprocessor->compilation, left.site, (int64_t)size / BYTES_PER_STEP);
    uint8_t *text = compilation_scratch(preprocessor->compilation, size, 1);
    memcpy(text, left.name->text, left.name->length);
    memcpy(text + left.name->length, right->name->text, right->name->length);
    struct lexer lexer = lexer_open(preprocessor->compilation, (struct bytes){text, size}, left.site);
    for (struct token token; (token = lexer_next(&lexer, true)).kind != TOKEN_END; left.follows_space = false)
        LIST_ADD(preprocessor->compilation, list,
                 (struct token){token.name, left.site, token.kind, .follows_space = left.follows_space});
}

/* The tokens that stand for the body's at `*index`, which moves past them. `single` may hold them. */
static int substitute(struct preprocessor *preprocessor, const struct macro_call *call, int *index,
                      struct token *single, const struct token **tokens)
{
    const struct token *body = call->macro->body, *token = &body[(*index)++];
    const struct token *next = *index < call->macro->body_count ? token + 1 : NULL;
    *tokens = single;
    if (call->arguments && token->name->code == '#' && next && next->parameter) {
        const struct argument *argument = &call->arguments[next->parameter - 1];
        *single = stringize(preprocessor, call->tokens->items + argument->first, argument->count, call->site);
        (*index)++;
        return 1;
    }
    if (!call->arguments || !token->parameter) {
        *single = *token;
        single->site = call->site;
        return 1;
    }
    struct argument *argument = &call->arguments[token->parameter - 1];
    *tokens = call->tokens->items + argument->first;
    if ((next && next->name->code == CODE_PASTE) || (token > body && token[-1].name->code == CODE_PASTE))
        return argument->count;
    if (!argument->expanded)
        argument->expanded = expand_tokens(preprocessor, *tokens, argument->count, call->site);
    *tokens = argument->expanded->items;
    return argument->expanded->count;
}

static struct token_list *replace(struct preprocessor *preprocessor, const struct macro_call *call)
{
    const struct macro *macro = call->macro;
    struct token_list *list = token_list_take(preprocessor);
    int operand_start = 0;
    compilation_spend(preprocessor->compilation, call->site, macro->body_count / 4);
    for (int index = 0; index < macro->body_count;) {
        bool pastes = macro->body[index].name->code == CODE_PASTE;
        if (!pastes)
            operand_start = list->count;
        else if (++index == macro->body_count)
            break;
        const struct token *written = &macro->body[index], *tokens;
        struct token single;
        int count = substitute(preprocessor, call, &index, &single, &tokens), first = 0, start = list->count;
        if (pastes && list->count > operand_start) {
            bool is_rest = macro->is_variadic && written->parameter == macro->parameter_count;
            if (is_rest && list->items[list->count - 1].name->code == ',')
                list->count -= count == 0;
            else if (count)
                paste(preprocessor, list, &tokens[first++]);
        }
        for (int i = first; i < count; i++)
            add_token(preprocessor, list, tokens[i]);
        if (!pastes && count)
            list->items[start].follows_space = written->follows_space;
    }
    return list;
}

/* A body's tokens stand where the outermost macro is used, and say which that is. */
static struct site site_of_use(struct compilation *compilation, const struct token *name)
{
    struct site site = name->site;
    if (!site.origin->macro && !site.origin->built_in) {
        struct origin *origin = NEW(compilation, struct origin);
        *origin = *site.origin;
        origin->macro = name->name->text;
        site.origin = origin;
    }
    return site;
}

static void begin_expansion(struct preprocessor *preprocessor, const struct token *name, struct macro *macro)
{
    struct compilation *compilation = preprocessor->compilation;
    struct memory_stack mark = compilation->scratch;
    struct macro_call call = {macro, site_of_use(compilation, name), token_list_take(preprocessor), NULL};
    if (macro->kind == MACRO_FUNCTION)
        read_arguments(preprocessor, name, &call);
    struct token_list *list = replace(preprocessor, &call);
    for (int i = 0; call.arguments && i < macro->parameter_count; i++)
        if (call.arguments[i].expanded)
            token_list_return(preprocessor, call.arguments[i].expanded);
    token_list_return(preprocessor, call.tokens);
    compilation_rewind(compilation, mark);
    if (list->count)
        list->items[0].follows_space = name->follows_space;
    macro->is_expanding = true;
    LIST_ADD(compilation, &preprocessor->expansions,
             (struct expansion){list->items, list->items + list->count, macro, list, call.site});
}

static struct token made_token(struct preprocessor *preprocessor, struct token token, enum token_kind kind,
                               const char *text)
{
    token.kind = kind;
    token.name = name_of(preprocessor->compilation, text);
    return token;
}

static struct token read_defined(struct preprocessor *preprocessor, struct token defined)
{
    bool is_enclosed = accept_parenthesis(preprocessor);
    struct token name = next_raw_token(preprocessor);
    if (name.kind != TOKEN_NAME || (is_enclosed && next_raw_token(preprocessor).name->code != ')'))
        fail_at(preprocessor->compilation, defined.site, "'defined' takes one name, as in defined(NAME)");
    return made_token(preprocessor, defined, TOKEN_NUMBER, name.name->macro ? "1" : "0");
}

struct token next_expanded_token(struct preprocessor *preprocessor)
{
    struct compilation *compilation = preprocessor->compilation;
    for (;;) {
        struct token token = next_raw_token(preprocessor);
        struct macro *macro = token.name->macro;
        if (preprocessor->in_condition && token.name == preprocessor->defined)
            return read_defined(preprocessor, token);
        if (!macro || token.is_final || (macro->kind == MACRO_FUNCTION && !accept_parenthesis(preprocessor)))
            return token;
        if (macro->kind == MACRO_LINE)
            return made_token(preprocessor, token, TOKEN_NUMBER,
                              compilation_format(compilation, "%d", token.site.line));
        if (macro->kind == MACRO_FILE)
            return made_token(preprocessor, token, TOKEN_STRING,
                              compilation_format(compilation, "\"%.64s\"", token.site.origin->file));
        begin_expansion(preprocessor, &token, macro);
    }
}

struct token_list *expand_tokens(struct preprocessor *preprocessor, const struct token *tokens, int count,
                                 struct site site)
{
    struct token_list *list = token_list_take(preprocessor);
    compilation_enter(preprocessor->compilation, site);
    LIST_ADD(preprocessor->compilation, &preprocessor->expansions,
             (struct expansion){.next = tokens, .end = tokens + count, .site = site});
    for (struct token token; (token = next_expanded_token(preprocessor)).kind != TOKEN_END;)
        LIST_ADD(preprocessor->compilation, list, token);
    preprocessor->expansions.count--;
    compilation_leave(preprocessor->compilation);
    return list;
}
