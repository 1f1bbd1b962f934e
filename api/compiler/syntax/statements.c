#include "api/compiler/syntax/parser.h"

static struct node *parse_statement(struct parser *parser);

static struct node *parse_nested_statement(struct parser *parser)
{
    /* A block counts itself. */
    if (code_of(parser->token) == '{')
        return parse_block(parser);
    compilation_enter(parser->compilation, parser->token->site);
    struct node *node = parse_statement(parser);
    compilation_leave(parser->compilation);
    return node;
}

static struct node *parse_condition(struct parser *parser)
{
    expect(parser, '(', "before the condition");
    struct node *condition = parse_expression(parser);
    expect(parser, ')', "after the condition");
    return condition;
}

static struct node *parse_simple_statement(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_BLOCK, parser->token);
    if (starts_declaration(parser->token)) {
        node->kind = NODE_DECLARATION;
        node->declarations = parse_declaration(parser, false);
    } else if (!accept(parser, ';')) {
        node->kind = NODE_EXPRESSION;
        node->first = parse_expression(parser);
        expect(parser, ';', "after the statement");
    }
    return node;
}

static struct node *parse_if(struct parser *parser)
{
    struct node *first = NULL;
    for (struct node **link = &first;; link = &(*link)->third) {
        struct node *node = *link = new_node(parser, NODE_IF, parser->token++);
        node->first = parse_condition(parser);
        node->second = parse_nested_statement(parser);
        if (!accept(parser, CODE_ELSE))
            return first;
        if (code_of(parser->token) != CODE_IF) {
            node->third = parse_nested_statement(parser);
            return first;
        }
    }
}

static struct node *parse_loop(struct parser *parser, struct loop_attributes attributes)
{
    int keyword = code_of(parser->token);
    struct node *node = new_node(parser, keyword == CODE_DO ? NODE_DO : NODE_FOR, parser->token++);
    node->code = (int)attributes.hint;
    node->most_rounds = attributes.most_rounds;
    if (keyword == CODE_WHILE) {
        node->first = parse_condition(parser);
    } else if (keyword == CODE_FOR) {
        expect(parser, '(', "after 'for'");
        node->start = parse_simple_statement(parser);
        node->first = code_of(parser->token) == ';' ? NULL : parse_expression(parser);
        expect(parser, ';', "after the loop's condition");
        node->third = code_of(parser->token) == ')' ? NULL : parse_expression(parser);
        expect(parser, ')', "after the loop's step");
    }
    node->second = parse_nested_statement(parser);
    if (keyword == CODE_DO) {
        if (!accept(parser, CODE_WHILE))
            fail_expecting(parser, "'while' after the body of 'do'");
        node->first = parse_condition(parser);
        expect(parser, ';', "after the loop's condition");
    }
    return node;
}

static struct node *parse_jump(struct parser *parser, enum node_kind kind)
{
    struct node *node = new_node(parser, kind, parser->token++);
    if (kind == NODE_RETURN && code_of(parser->token) != ';')
        node->first = parse_expression(parser);
    expect(parser, ';', "after the statement");
    return node;
}

static struct node *parse_statement(struct parser *parser)
{
    struct loop_attributes attributes = parse_attributes(parser);
    struct node *node;
    switch (code_of(parser->token)) {
    case '{':
        return parse_block(parser);
    case CODE_IF:
        return parse_if(parser);
    case CODE_FOR:
    case CODE_WHILE:
    case CODE_DO:
        return parse_loop(parser, attributes);
    case CODE_SWITCH:
        node = new_node(parser, NODE_SWITCH, parser->token++);
        node->first = parse_condition(parser);
        node->second = parse_block(parser)->first;
        return node;
    case CODE_CASE:
    case CODE_DEFAULT:
        node = new_node(parser, NODE_CASE, parser->token++);
        node->first = node->code == CODE_CASE ? parse_assignment(parser) : NULL;
        expect(parser, ':', "after the case");
        return node;
    case CODE_BREAK:
        return parse_jump(parser, NODE_BREAK);
    case CODE_CONTINUE:
        return parse_jump(parser, NODE_CONTINUE);
    case CODE_RETURN:
        return parse_jump(parser, NODE_RETURN);
    case CODE_DISCARD:
        return parse_jump(parser, NODE_DISCARD);
    case CODE_ELSE:
        fail_at(parser->compilation, parser->token->site, "this 'else' has no 'if'");
    default:
        return parse_simple_statement(parser);
    }
}

struct node *parse_block(struct parser *parser)
{
    struct node *block = new_node(parser, NODE_BLOCK, parser->token), **link = &block->first;
    expect(parser, '{', "before the statements");
    compilation_enter(parser->compilation, block->token->site);
    while (!accept(parser, '}')) {
        if (parser->token->kind == TOKEN_END)
            fail_at(parser->compilation, block->token->site, "this '{' has no closing '}'");
        *link = parse_statement(parser);
        link = &(*link)->next;
    }
    compilation_leave(parser->compilation);
    return block;
}

struct node *parse_body(struct compilation *compilation, const struct token *start)
{
    return parse_block(&(struct parser){compilation, start});
}
