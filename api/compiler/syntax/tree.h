/* The syntax tree: what was written, with no meaning given to names. Its tokens lie in one array, so their
 * addresses give their order in the text. */
#pragma once

#include "api/compiler/preprocess/token.h"

/* The comments name a node's `token` and its `first`, `second` and `third` parts. Lists go through `next`. */
enum node_kind {
    NODE_NUMBER,
    NODE_TRUTH,
    NODE_STRING,
    NODE_NAME,
    NODE_UNARY,       /* the sign; the operand */
    NODE_INCREMENT,   /* the sign; the operand */
    NODE_POSTFIX,     /* the sign; the operand */
    NODE_BINARY,      /* the sign, which may be a comma; two operands */
    NODE_ASSIGN,      /* the sign; two operands. Its code is the operation's, or '=' */
    NODE_CONDITIONAL, /* three operands */
    NODE_CAST,        /* to `type`: the operand, and the dimensions */
    NODE_CONSTRUCT,   /* of `type`, which has <>: the arguments */
    NODE_CALL,        /* the name; the arguments, and the object if it is a method */
    NODE_MEMBER,      /* the name; the object */
    NODE_INDEX,       /* the object and the index */
    NODE_LIST,        /* the items in braces */
    NODE_DIMENSION,   /* the length, or NULL */

    NODE_BLOCK,       /* the statements */
    NODE_DECLARATION, /* of `declarations` */
    NODE_EXPRESSION,
    NODE_IF,     /* the condition and two statements */
    NODE_FOR,    /* the condition, the body and the step, after `start`; a while loop too */
    NODE_DO,     /* the condition and the body */
    NODE_SWITCH, /* the selector and the statements */
    NODE_CASE,   /* the value, or NULL for the default */
    NODE_BREAK,
    NODE_CONTINUE,
    NODE_RETURN,
    NODE_DISCARD,
};

enum loop_hint { HINT_NONE, HINT_UNROLL, HINT_LOOP };

struct node {
    enum node_kind kind;
    int code; /* of an operator, or a loop's hint, or 1 for true */
    const struct token *token;
    struct node *first, *second, *third, *next;
    union {
        struct type_syntax *type;
        struct declaration *declarations;
        struct node *start;
    };
    struct node *most_rounds; /* of a loop: the N of [unroll(N)], or NULL */
};

struct type_syntax {
    const struct token *name; /* `struct` if it has none */
    bool is_unsigned, defines_struct, is_anonymous;
    struct type_syntax *element; /* the first argument in <>, or a struct's base */
    struct node *sizes;          /* the others */
    struct declaration *members;
    const struct type *resolved; /* the type checker's, so that `struct {...} a, b` defines one type */
};

enum modifier {
    MODIFIER_STATIC = 1,
    MODIFIER_CONST = 2,
    MODIFIER_UNIFORM = 4,
    MODIFIER_IN = 8,
    MODIFIER_OUT = 16,
    MODIFIER_FLAT = 32,
    MODIFIER_ROW_MAJOR = 64,
    MODIFIER_SHARED = 128,
    MODIFIER_IGNORED = 256,
};

enum declaration_kind { DECLARATION_VARIABLE, DECLARATION_FUNCTION, DECLARATION_TYPEDEF, DECLARATION_STRUCT };

struct declaration {
    enum declaration_kind kind;
    unsigned modifiers;
    struct type_syntax *type;
    const struct token *name;             /* its type's, for a parameter that is_unnamed */
    const struct token *semantic, *owner; /* the struct in `Owner::name` */
    bool is_unnamed;
    struct node *dimensions, *initializer;
    struct declaration *parameters, *next;
    const struct token *body_start; /* NULL for a prototype */
    struct node *body;              /* NULL for a built-in function, until parse_body is asked for it */
};

/* The caller has marked the language's own type names, with `tokens` as their type_since. */
struct declaration *parse_program(struct compilation *compilation, const struct token *tokens);
struct node *parse_body(struct compilation *compilation, const struct token *start);
