/* The typed tree. Every name is resolved and every conversion is spelt out. */
#pragma once

#include "api/compiler/syntax/tree.h"
#include "api/compiler/types/intrinsics.h"
#include "api/compiler/types/type.h"

enum storage { STORAGE_LOCAL, STORAGE_STATIC, STORAGE_UNIFORM };

struct variable {
    const struct token *name;
    const struct type *type;
    enum storage storage;
    int index; /* among all the program's variables, in order of creation */
    bool is_const, is_used, is_written;
    const struct expression *initializer;
    struct variable *next_global;

    /* The type checker's own. */
    struct statement *counted_loop;
    const struct function *last_writer;
};

/* The comments name what is in `operands`. */
enum expression_kind {
    EXPRESSION_CONSTANT,
    EXPRESSION_VARIABLE,
    EXPRESSION_MEMBER,  /* the struct, in which it starts at `offset` */
    EXPRESSION_SWIZZLE, /* what it picks `words` of */
    EXPRESSION_INDEX,   /* the array, matrix or vector, and an int or a uint */
    /* One operand. One word fills the result; a matrix keeps its top left corner; else the first words stay.
     */
    EXPRESSION_CONVERT,
    EXPRESSION_CONSTRUCT, /* any number, whose words in a row are converted to the result's */
    EXPRESSION_UNARY,
    EXPRESSION_BINARY,      /* two of one type */
    EXPRESSION_CONDITIONAL, /* a bool or one for each word, and two values */
    /* The target and the value. Unless the code is '=', the target is converted to the value's type first. */
    EXPRESSION_ASSIGN,
    EXPRESSION_POSTFIX, /* the same, but it gives the old value */
    EXPRESSION_COMMA,
    EXPRESSION_CALL, /* one for each parameter; an argument that is written is not converted */
    EXPRESSION_INTRINSIC,
    EXPRESSION_SAMPLE, /* by enum sample_operand; NULL where there is none */
};

enum sample_form {
    SAMPLE_PLAIN,
    SAMPLE_PROJECTED, /* the coordinates are divided by their last */
    SAMPLE_BIAS,      /* with no SAMPLE_DETAIL, this and the next take the coordinates' last */
    SAMPLE_LEVEL,
    SAMPLE_GRADIENT,
    SAMPLE_LOAD,       /* x, y and the level, as ints */
    SAMPLE_GATHER,     /* one channel of four texels */
    SAMPLE_COMPARE,    /* with SAMPLE_DETAIL */
    SAMPLE_FIND_LEVEL, /* gives the level that filtering would use, clamped and not */
    SAMPLE_SIZE,       /* gives the width and height at the level SAMPLE_DETAIL, and the number of levels */
};

enum sample_operand {
    SAMPLE_TEXTURE,
    SAMPLE_STATE,
    SAMPLE_COORDINATES,
    SAMPLE_DETAIL, /* also the gradient along x */
    SAMPLE_GRADIENT_Y,
    SAMPLE_OFFSET,
    SAMPLE_OPERANDS,
};

struct sampling {
    uint8_t form, dimensions, channel;
};

struct expression {
    enum expression_kind kind;
    int count;
    const struct type *type;
    const struct token *token;
    union {
        uint32_t bits;
        int code, offset;
        uint8_t words[4];
        struct variable *variable;
        const struct function *function;
        enum intrinsic intrinsic;
        struct sampling sampling;
    };
    const struct expression *operands[];
};

/* Words of a variable that some code may change. Lists run from the last in the text to the first. */
struct write {
    struct variable *variable;
    int first, count;
    const struct write *earlier;
};

/* What a piece of code may do, with all that it calls. */
struct effects {
    const struct write *writes, *writes_end;
    int first_inner; /* the local variables from this index on are declared within it */
    bool returns, discards;
};

enum statement_kind {
    STATEMENT_BLOCK,   /* `body` and those after it */
    STATEMENT_DECLARE, /* `variable`, as `expression` or 0 */
    STATEMENT_EXPRESSION,
    STATEMENT_IF,     /* `expression`, `body` and `otherwise` */
    STATEMENT_LOOP,   /* `expression` if any, `body` and `step` if any */
    STATEMENT_SWITCH, /* on `expression`, after the declarations in `otherwise`; `body` lists the cases */
    STATEMENT_CASE,   /* a constant `expression`, or the default; `body` is the block that follows, if any */
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN,
    STATEMENT_DISCARD,
};

struct loop {
    struct effects body_effects;
    enum loop_hint hint;
    int most_rounds; /* after which it ends whatever its test says, or 0 */
    bool tests_first, may_break, may_continue;
    bool indexes_locals, indexes_objects; /* by its counter */
    int64_t weight;                       /* roughly the instructions in one round */
};

struct statement {
    enum statement_kind kind;
    const struct token *token;
    const struct expression *expression, *step;
    struct statement *body, *otherwise, *next;
    struct variable *variable;
    struct effects *effects; /* of a loop or a switch */
    struct loop *loop;
};

struct parameter {
    const struct token *semantic;
    struct variable *variable;
    unsigned modifiers; /* with MODIFIER_IN, MODIFIER_OUT or both */
    const struct expression *default_value;
};

struct function {
    const struct token *name, *semantic;
    const struct type *result, *owner; /* the owner is the struct of a method */
    struct parameter *parameters;      /* the first is the object, if it has_object */
    int parameter_count, index;
    bool has_object, is_called;
    const struct declaration *definition; /* NULL while it has only a prototype */
    struct function *next, *next_method;

    enum { FUNCTION_DECLARED, FUNCTION_CHECKING, FUNCTION_CHECKED } state;
    const struct statement *body;
    const struct write *global_writes;
    bool discards, returns_early;
    bool lacks_return; /* a fault only if it runs */
    int64_t weight;
    /* If set, it has no body, and may not run. */
    const char *missing_feature;
    struct site missing_at;
};

struct program {
    struct variable *globals; /* with the static locals */
    struct function *functions;
    int variable_count, function_count;
};
