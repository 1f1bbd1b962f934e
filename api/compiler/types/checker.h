/* What the type checker's files share. */
#pragma once

#include "api/compiler/types/check.h"

struct scope {
    struct scope *outer;
    struct symbol *symbols;
    const struct function *function;
    struct statement *switch_statement; /* whose cases it holds */
};

/* Where the checker is. A call puts this aside while it checks the callee. */
struct position {
    struct function *function;
    struct scope *scope;
    const struct write *writes;
    int loop_depth, switch_depth, return_count, discard_count, break_count, continue_count;
    enum { INDEXING_NOTHING, INDEXING_LOCALS, INDEXING_OBJECTS } indexing;
    int64_t weight, local_uses;
    jmp_buf *unsupported; /* the way out of a function that uses a missing feature */
};

struct checker {
    struct compilation *compilation;
    struct program program;
    struct variable **globals_end;
    struct function **functions_end;
    bool checks_callees;
    struct position at;
};

#define FAIL(checker, token, ...) fail_at((checker)->compilation, (token)->site, __VA_ARGS__)
#define NAME_OF(checker, type) type_name((checker)->compilation, (type))

static inline bool is_built_in(const struct token *token)
{
    return token->site.origin->built_in;
}

static inline void spend(struct checker *checker, const struct token *token, int64_t steps)
{
    compilation_spend(checker->compilation, token->site, steps);
}

/* Where a value begins in the text, for messages. */
static inline const struct token *start_of(const struct expression *value)
{
    while (value->count && value->operands[0]->token <= value->token && value->kind != EXPRESSION_CALL)
        value = value->operands[0];
    return value->token;
}

/* scope.c */
void open_scope(struct checker *checker, struct scope *scope);
void close_scope(struct checker *checker);
struct symbol *add_symbol(struct checker *checker, struct name *name, const struct token *token,
                          enum symbol_kind kind);
bool is_visible(const struct checker *checker, const struct symbol *symbol, const struct token *use);
/* What a name means, among the given kinds, where it stands; or NULL. */
struct symbol *find_symbol(struct checker *checker, const struct token *use, unsigned kinds);
_Noreturn void fail_undeclared(struct checker *checker, const struct token *use, unsigned kinds);
_Noreturn void fail_missing_feature(struct checker *checker, const struct token *use, const char *feature);

/* type_names.c */
void declare_type_names(struct checker *checker, const struct token *tokens);
const struct type *resolve_type(struct checker *checker, struct type_syntax *syntax);
/* A first dimension with no length takes it from a value of `size` words. */
const struct type *add_dimensions(struct checker *checker, const struct type *type,
                                  const struct node *dimensions, int64_t size);

/* declarations.c */
struct variable *new_variable(struct checker *checker, const struct token *name, const struct type *type);
void add_global(struct checker *checker, struct variable *variable);
/* NULL unless it declares a local variable. */
struct symbol *declare(struct checker *checker, const struct declaration *declaration);
const struct type *define_struct(struct checker *checker, struct type_syntax *syntax);

/* functions.c; `owner` is the struct that holds a method. */
void declare_function(struct checker *checker, const struct declaration *declaration, struct type *owner);

/* statements.c */
struct statement *check_block(struct checker *checker, const struct node *node);

/* convert.c */
struct expression *new_expression(struct checker *checker, enum expression_kind kind,
                                  const struct token *token, const struct type *type, int count);
const struct expression *new_constant(struct checker *checker, const struct token *token, enum scalar scalar,
                                      uint32_t bits);
enum { COST_RESHAPE = 1 << 10, COST_IMPOSSIBLE = -1 };
int conversion_cost(const struct type *from, const struct type *to);
/* `role` says what the value is for, as in "the result". */
const struct expression *convert(struct checker *checker, const struct expression *value,
                                 const struct type *type, const char *role);
const struct expression *cast(struct checker *checker, const struct token *token,
                              const struct expression *value, const struct type *type);
/* The shape that two numeric types meet in, or NULL. */
const struct type *common_shape(const struct type *a, const struct type *b);
enum scalar common_scalar(const struct expression *a, const struct expression *b);
/* A value in braces or not. `dimensions` are added to the type, and may lack the first length. */
const struct expression *check_initializer(struct checker *checker, const struct node *node,
                                           const struct type *type, const struct node *dimensions,
                                           const char *role);
const struct expression *construct(struct checker *checker, const struct token *token,
                                   const struct type *type, const struct expression *const *values,
                                   int count);

/* expressions.c */
const struct expression *check_expression(struct checker *checker, const struct node *node);
const struct expression *new_assignment(struct checker *checker, const struct token *token,
                                        const struct expression *target, const struct expression *value);

/* places.c */
const struct expression *use_variable(struct checker *checker, const struct token *token,
                                      struct variable *variable);
const struct expression *check_name(struct checker *checker, const struct node *node);
const struct expression *check_member(struct checker *checker, const struct node *node);
const struct expression *check_index(struct checker *checker, const struct node *node);
const struct expression *pick_words(struct checker *checker, const struct token *token,
                                    const struct expression *value, const uint8_t *words, int count);
/* Why it cannot be written, or NULL. */
const char *why_unwritable(struct checker *checker, const struct expression *target);
void record_write(struct checker *checker, const struct expression *target);
void add_write(struct checker *checker, struct variable *variable, int first, int count);

/* calls.c */
struct arguments {
    const struct token *name;
    const struct expression **values;
    int count;
};
struct arguments check_arguments(struct checker *checker, const struct token *name, const struct node *first);
const struct expression *check_call(struct checker *checker, const struct node *node);
const struct expression *convert_argument(struct checker *checker, const struct arguments *arguments,
                                          int index, const struct type *type);
/* One that is written, from a value of this type. */
const struct expression *output_argument(struct checker *checker, const struct arguments *arguments,
                                         int index, const struct type *type);

/* intrinsics.c */
void declare_intrinsics(struct checker *checker);
int intrinsic_argument_count(enum intrinsic intrinsic);
const struct expression *check_intrinsic(struct checker *checker, enum intrinsic intrinsic,
                                         const struct arguments *arguments);

/* sampling.c */
void declare_sampling_functions(struct checker *checker);
const struct expression *check_sampling_function(struct checker *checker, int row,
                                                 const struct arguments *arguments);
const struct expression *check_texture_method(struct checker *checker, const struct expression *texture,
                                              const struct arguments *arguments);

/* constants.c */
const struct expression *check_number(struct checker *checker, const struct token *token);
/* False unless the scalar is known before the shader runs. */
bool evaluate_constant(struct checker *checker, const struct expression *expression, double *value);
int64_t check_constant_integer(struct checker *checker, const struct node *node, const char *role);
