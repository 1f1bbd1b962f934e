/* From the syntax tree to the typed tree. */
#pragma once

#include "api/compiler/types/program.h"

enum symbol_kind {
    SYMBOL_VARIABLE = 1,
    SYMBOL_TYPE = 2,
    SYMBOL_FUNCTION = 4,
    SYMBOL_INTRINSIC = 8,
    SYMBOL_SAMPLING = 16
};

/* One meaning of a name. */
struct symbol {
    enum symbol_kind kind;
    const struct token *token; /* where it is declared; NULL for the language's own */
    struct symbol *hidden;     /* the name's meaning before this one */
    struct symbol *next_in_scope;
    struct scope *scope; /* NULL if it is global */
    bool is_counter;     /* declared by a for loop, and so may be declared again */
    union {
        struct variable *variable;
        const struct type *type;
        struct function *function;
        int row; /* of the intrinsics, or of the ways to sample */
    };
};

struct checker;

/* Declares the language's own names, which the parser needs. */
struct checker *checker_create(struct compilation *compilation, const struct token *tokens);
const struct program *checker_program(const struct checker *checker);

/* All but the functions' bodies. */
void check_declarations(struct checker *checker, const struct declaration *declarations);
/* A body, and those of all that it calls. */
void check_function(struct checker *checker, struct function *function);
/* The user's own, and those that the globals' initializers call. */
void check_user_functions(struct checker *checker);
/* Finds it by name, and checks it. */
const struct function *check_entry_point(struct checker *checker, const char *name, struct site named_at,
                                         const char *stage);
const char *nearest_function(const struct compilation *compilation, const char *wrong);

enum { ACCESS_READ = 1, ACCESS_WRITE = 2 };
/* What a checked function may do to the words from `first` of a parameter. Writing all of it does not count.
 */
int parameter_access(struct compilation *compilation, const struct program *program,
                     const struct function *function, int parameter, int first, int count);
