#include "api/compiler/syntax/parser.h"

static struct node *parse_unary(struct parser *parser);

static struct node *parse_arguments(struct parser *parser)
{
    struct node *first = NULL, **link = &first;
    expect(parser, '(', "before the arguments");
    if (accept(parser, ')'))
        return NULL;
    do {
        *link = parse_assignment(parser);
        link = &(*link)->next;
    } while (accept(parser, ','));
    expect(parser, ')', "or ',' after an argument");
    return first;
}

static struct node *parse_name(struct parser *parser)
{
    const struct token *token = parser->token;
    if (has_type_arguments(token)) {
        struct node *node = new_node(parser, NODE_CONSTRUCT, token);
        node->type = parse_type(parser);
        node->first = parse_arguments(parser);
        return node;
    }
    struct node *node = new_node(parser, NODE_NAME, parser->token++);
    if (accept(parser, CODE_SCOPE)) {
        struct node *owner = node;
        node = new_node(parser, NODE_NAME, expect_identifier(parser, "a name after '::'"));
        node->third = owner;
    }
    if (code_of(parser->token) == '(') {
        node->kind = NODE_CALL;
        node->first = parse_arguments(parser);
    }
    return node;
}

static struct node *parse_primary(struct parser *parser)
{
    const struct token *token = parser->token = past_namespaces(parser->token);
    if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_STRING)
        return new_node(parser, token->kind == TOKEN_NUMBER ? NODE_NUMBER : NODE_STRING, parser->token++);
    if (accept(parser, CODE_TRUE) || accept(parser, CODE_FALSE)) {
        struct node *node = new_node(parser, NODE_TRUTH, token);
        node->code = code_of(token) == CODE_TRUE;
        return node;
    }
    if (is_identifier(token))
        return parse_name(parser);
    if (!accept(parser, '('))
        fail_expecting(parser, "a value");
    struct node *node = parse_expression(parser);
    expect(parser, ')', "to close the '('");
    return node;
}

static struct node *parse_postfix(struct parser *parser)
{
    for (struct node *operand = parse_primary(parser), *node;; operand = node) {
        const struct token *token = parser->token;
        if (accept(parser, '.')) {
            node = new_node(parser, NODE_MEMBER, expect_identifier(parser, "a member's name after '.'"));
            if (code_of(parser->token) == '(') {
                node->kind = NODE_CALL;
                node->second = operand;
                node->first = parse_arguments(parser);
                continue;
            }
        } else if (accept(parser, '[')) {
            node = new_node(parser, NODE_INDEX, token);
            node->second = parse_expression(parser);
            expect(parser, ']', "after the index");
        } else if (accept(parser, CODE_INCREMENT) || accept(parser, CODE_DECREMENT)) {
            node = new_node(parser, NODE_POSTFIX, token);
        } else {
            return operand;
        }
        node->first = operand;
    }
}

/* After a '('. A type's name may also be a variable's, so what follows it decides. */
static bool starts_cast(const struct token *token)
{
    token = past_namespaces(token);
    if (starts_declaration(token))
        return is_type_name(token) || code_of(token) || name_is(token->name, "unsigned");
    if (!is_type_name(token))
        return false;
    for (token++; code_of(token) == '[' && token[1].kind != TOKEN_END && code_of(token + 2) == ']';)
        token += 3;
    if (code_of(token++) != ')')
        return false;
    int code = code_of(token);
    return token->kind != TOKEN_PUNCTUATOR || code == '(' || code == '-' || code == '+' || code == '!' ||
           code == '~' || code == '{' || code == CODE_INCREMENT || code == CODE_DECREMENT;
}

static struct node *parse_unary(struct parser *parser)
{
    const struct token *token = parser->token;
    int code = code_of(token);
    struct node *node;
    compilation_enter(parser->compilation, token->site);
    if (code == '-' || code == '+' || code == '!' || code == '~') {
        node = new_node(parser, NODE_UNARY, parser->token++);
        node->first = parse_unary(parser);
    } else if (code == CODE_INCREMENT || code == CODE_DECREMENT) {
        node = new_node(parser, NODE_INCREMENT, parser->token++);
        node->first = parse_unary(parser);
    } else if (code == '(' && starts_cast(token + 1)) {
        node = new_node(parser, NODE_CAST, parser->token++);
        parse_modifiers(parser);
        node->type = parse_type(parser);
        node->second = parse_dimensions(parser);
        expect(parser, ')', "after the type of a cast");
        node->first = code_of(parser->token) == '{' ? parse_initializer(parser) : parse_unary(parser);
    } else {
        node = parse_postfix(parser);
    }
    compilation_leave(parser->compilation);
    return node;
}

static struct node *parse_binary(struct parser *parser, int lowest)
{
    struct node *left = parse_unary(parser);
    for (int precedence; (precedence = binary_precedence(code_of(parser->token))) >= lowest;) {
        struct node *node = new_node(parser, NODE_BINARY, parser->token++);
        node->first = left;
        node->second = parse_binary(parser, precedence + 1);
        left = node;
    }
    return left;
}

struct node *parse_type_argument(struct parser *parser)
{
    return parse_binary(parser, binary_precedence('+'));
}

/* The operation of an assignment's sign, or 0. */
static int assigned_operation(int code)
{
    static const uint8_t operations[CODE_FIRST_KEYWORD] = {['='] = '=',
                                                           [CODE_ADD_ASSIGN] = '+',
                                                           [CODE_SUBTRACT_ASSIGN] = '-',
                                                           [CODE_MULTIPLY_ASSIGN] = '*',
                                                           [CODE_DIVIDE_ASSIGN] = '/',
                                                           [CODE_REMAINDER_ASSIGN] = '%',
                                                           [CODE_AND_ASSIGN] = '&',
                                                           [CODE_OR_ASSIGN] = '|',
                                                           [CODE_XOR_ASSIGN] = '^',
                                                           [CODE_SHIFT_LEFT_ASSIGN] = CODE_SHIFT_LEFT,
                                                           [CODE_SHIFT_RIGHT_ASSIGN] = CODE_SHIFT_RIGHT};
    return code < CODE_FIRST_KEYWORD ? operations[code] : 0;
}

struct node *parse_assignment(struct parser *parser)
{
    compilation_check_stack(parser->compilation, parser->token->site);
    struct node *left = parse_binary(parser, 1), *node;
    int operation = assigned_operation(code_of(parser->token));
    if (operation) {
        node = new_node(parser, NODE_ASSIGN, parser->token++);
        node->code = operation;
        node->second = parse_assignment(parser);
    } else if (code_of(parser->token) == '?') {
        node = new_node(parser, NODE_CONDITIONAL, parser->token++);
        node->second = parse_expression(parser);
        expect(parser, ':', "between the two values after '?'");
        node->third = parse_assignment(parser);
    } else {
        return left;
    }
    node->first = left;
    return node;
}

struct node *parse_expression(struct parser *parser)
{
    struct node *left = parse_assignment(parser);
    while (code_of(parser->token) == ',') {
        struct node *node = new_node(parser, NODE_BINARY, parser->token++);
        node->first = left;
        node->second = parse_assignment(parser);
        left = node;
    }
    return left;
}

struct node *parse_initializer(struct parser *parser)
{
    if (code_of(parser->token) != '{')
        return parse_assignment(parser);
    struct node *list = new_node(parser, NODE_LIST, parser->token++), **link = &list->first;
    compilation_enter(parser->compilation, list->token->site);
    while (code_of(parser->token) != '}') {
        *link = parse_initializer(parser);
        link = &(*link)->next;
        if (!accept(parser, ','))
            break;
    }
    expect(parser, '}', "or ',' in the list of values");
    compilation_leave(parser->compilation);
    return list;
}
