/* What the lowering's files share.
 *
 * Calls are inlined and values split into words as the tree is walked. Each word of a variable is a cell,
 * which holds its current SSA value as if the code were scalar. That value is right in the `active` lanes,
 * and arbitrary in the others. So a plain assignment needs no mask: the end of a branch merges the cells that
 * it changed, and a jump saves, for the lanes that take it, the cells that its target will need. */
#pragma once

#include "api/compiler/lower/lower.h"
#include "renderer/ssa/maths.h"

struct cell {
    ssa_value value;
    int region;   /* that declared it, or has its older value in the journal */
    int gathered; /* the last list that it joined */
    uint16_t watchers;
    uint8_t scalar;
    bool is_saved; /* it changes only under masks, and so is right in every lane; SSA_NONE until it is needed
                    */
};

struct change {
    struct cell *cell;
    ssa_value value;
    int region;
};

/* A stretch of code whose changes to older cells can be listed and undone. */
struct region {
    int outer, first_change;
};

struct branch {
    struct region region;
    ssa_value mask, first_value;
    /* Once it has ended: */
    ssa_value still_active;
    struct change *results;
    int result_count;
};

struct cell_list {
    struct cell **cells;
    int count, number;
};

/* Where a break, a continue or a return leads. */
struct target {
    struct cell_list needed;
    struct cell *saved; /* one for each that is needed */
    struct cell arrived;
    ssa_value entry_active;
    int jump_count, outer_jumps;
};

struct frame {
    struct target *break_to, *continue_to, *return_to;
    struct cell *result;
};

/* A texture or a sampler state. A word names it by its index + 1. */
struct object {
    const char *name;
    int texture; /* its own entry among the textures until a read takes it; then -1 */
};

struct table {
    int first, count;
};

/* A semantic's register: up to four words that enter or leave a stage. */
struct port {
    const struct token *token;
    const char *name; /* in capitals; a member's own after a dot, if it has no semantic */
    const struct name *member;
    int index, count;
    enum scalar scalar;
    bool is_flat;
    ssa_value words[4];
};

/* What the two stages share. */
struct bindings {
    int *first_words; /* of each uniform, by variable */
    LIST(struct ssa_variable) variables;
    LIST(uint32_t) words;
    LIST(struct table) tables;
    LIST(struct object) objects;
    LIST(struct ssa_texture) textures;

    struct ssa_builder *vertex_builder;
    LIST(struct port) vertex_ports;
    LIST(ssa_value) vertex_outputs;
    LIST(bool) flat;
};

struct lowering {
    struct compilation *compilation;
    struct ssa_builder *builder;
    struct bindings *bindings;
    bool is_fragment;
    struct site site; /* of what is being lowered */

    struct cell **cells; /* by variable; NULL for a uniform that is read in place */
    LIST(struct change) journal;
    int region, region_count, list_count;

    ssa_value active;
    struct cell kept; /* the lanes that have not been discarded */
    struct frame frame;
    int open_jumps; /* to targets that are not yet reached */
    int branch_depth;
    int64_t copies; /* of this code that unrolling makes */
    bool read_watched;
    int charged_instructions;
};

static inline void spend(struct lowering *lowering, int64_t steps)
{
    compilation_spend(lowering->compilation, lowering->site, steps);
}

#define SCRATCH(lowering, type, count) \
    (spend((lowering), (count)),       \
     (type *)compilation_scratch((lowering)->compilation, (size_t)(count), sizeof(type)))

static inline ssa_value both(struct lowering *lowering, ssa_value a, ssa_value b)
{
    return ssa_binary(lowering->builder, SSA_AND, a, b);
}

static inline ssa_value either(struct lowering *lowering, ssa_value a, ssa_value b)
{
    return ssa_binary(lowering->builder, SSA_OR, a, b);
}

static inline ssa_value without(struct lowering *lowering, ssa_value a, ssa_value b)
{
    return both(lowering, a, ssa_unary(lowering->builder, SSA_NOT, b));
}

static inline bool never_holds(const struct lowering *lowering, ssa_value mask)
{
    uint32_t bits;
    return ssa_is_constant(lowering->builder, mask, &bits) && !bits;
}

/* cells.c */
const uint8_t *scalars_of(struct lowering *lowering, const struct type *type);
ssa_value zero_of(struct lowering *lowering, enum scalar scalar);
/* `values` may be NULL, for zeros. */
void fill_cells(struct lowering *lowering, struct cell *cells, const struct type *type,
                const ssa_value *values);
void declare_cells(struct lowering *lowering, const struct variable *variable, const ssa_value *values);
ssa_value *read_cells(struct lowering *lowering, const struct cell *cells, int count);
void write_cell(struct lowering *lowering, struct cell *cell, ssa_value value);
struct region begin_region(struct lowering *lowering);
void undo_region(struct lowering *lowering, struct region region);
void begin_branch(struct lowering *lowering, struct branch *branch, ssa_value mask);
/* Leaves the variables as they were before it, and then as `earlier`, if any, left them. With `is_alone`, no
 * other lane will read them. */
void end_branch(struct lowering *lowering, struct branch *branch, const struct branch *earlier,
                bool is_alone);
void commit_branch(struct lowering *lowering, const struct branch *branch);

/* jumps.c */
/* The cells that outlive some code and that it may change, with room for `spare` more. */
struct cell_list list_cells(struct lowering *lowering, const struct effects *effects, int spare);
void add_cells(struct cell_list *list, struct cell *cells, int count);
void open_target(struct lowering *lowering, struct target *target, struct cell_list needed);
void save_for_target(struct lowering *lowering, struct target *target, ssa_value mask);
void jump_to(struct lowering *lowering, struct target *target);
void reach_target(struct lowering *lowering, struct target *target);
void discard_lanes(struct lowering *lowering, ssa_value mask);

/* arithmetic.c */
ssa_value convert_word(struct lowering *lowering, ssa_value word, enum scalar from, enum scalar to);
const ssa_value *convert_value(struct lowering *lowering, const ssa_value *value, const struct type *from,
                               const struct type *to);
ssa_value apply_unary(struct lowering *lowering, int code, enum scalar scalar, ssa_value a);
ssa_value apply_binary(struct lowering *lowering, int code, enum scalar scalar, ssa_value a, ssa_value b);

/* references.c: a part of a variable or of a value, with its indices worked out. */
struct reference {
    const struct type *type;
    struct cell *cells;      /* or */
    const ssa_value *values; /* or, with neither, the uniform block */
    int offset;
    ssa_value index; /* SSA_NONE, or how many words further on it is, up to `last` */
    int last;
    const struct stride *strides;
    const uint8_t *words; /* of a swizzle, or NULL */
};
struct reference lower_reference(struct lowering *lowering, const struct expression *expression);
const ssa_value *load(struct lowering *lowering, const struct reference *reference);
void store(struct lowering *lowering, const struct reference *reference, const ssa_value *value);

/* expressions.c */
const ssa_value *lower_expression(struct lowering *lowering, const struct expression *expression);

/* calls.c */
const ssa_value *lower_call(struct lowering *lowering, const struct expression *call);
/* Its parameters are declared already. Gives its result. */
ssa_value *inline_function(struct lowering *lowering, const struct function *function);

/* statements.c, loops.c */
void lower_statement(struct lowering *lowering, const struct statement *statement);
void lower_loop(struct lowering *lowering, const struct statement *statement);
void check_builder(struct lowering *lowering);

/* intrinsics.c, bits.c, sampling.c */
const ssa_value *lower_intrinsic(struct lowering *lowering, const struct expression *call);
ssa_value lower_derivative(struct lowering *lowering, ssa_value value, enum ssa_axis axis);
ssa_function1 count_bits, reverse_bits, highest_bit, lowest_bit, half_to_float, float_to_half;
const ssa_value *lower_sample(struct lowering *lowering, const struct expression *sample);

/* uniforms.c */
void bind_uniform(struct lowering *lowering, const struct variable *variable);
/* Gives a global, or an entry point's uniform parameter, its value at the start of a stage. */
void start_global(struct lowering *lowering, const struct variable *variable,
                  const struct expression *initializer, bool needs_cells);
ssa_value from_uniform_word(struct lowering *lowering, ssa_value word, enum scalar scalar);
/* Where these constants lie in the uniform block. */
int bind_table(struct lowering *lowering, const uint32_t *words, int count);
int bind_texture(struct lowering *lowering, ssa_value texture, ssa_value state, bool is_cube);
/* The first of the four words of NAME_TexelSize. */
int bind_texel_size(struct lowering *lowering, int texture);

/* semantics.c */
/* Runs an entry point between its inputs and its outputs. `fragment_outputs` is NULL in the vertex stage. */
void lower_entry_point(struct lowering *lowering, const struct function *function,
                       ssa_value *fragment_outputs);
