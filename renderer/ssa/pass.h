/* Linking's passes. Each copies code through a fresh builder, which folds what the pass has uncovered, and
 * takes time in proportion to the code. After a failure they do nothing. */
#pragma once

#include "renderer/ssa/builder.h"
#include "renderer/ssa/module.h"

enum { SSA_MAX_OUTPUTS = SSA_OUT_VARYING + SSA_MAX_VARYINGS };

/* A stage or a routine between passes. */
struct ssa_body {
    struct ssa_code code;
    struct ssa_builder *owner; /* NULL while the code is borrowed */
    ssa_value outputs[SSA_MAX_OUTPUTS];
    int output_count, max_instructions;
    enum ssa_build_status *status;
};

struct ssa_pass {
    struct ssa_body *body;
    const struct ssa_instruction *from;
    int count;
    struct ssa_builder *to;
    ssa_value *copies; /* of each value; SSA_NONE at first */
    void *notes;       /* zeroed, for the pass's own use */
};

/* Takes `note_bytes` for each instruction. If this gives true, ssa_pass_end must follow. */
bool ssa_pass_begin(struct ssa_pass *pass, struct ssa_body *body, size_t note_bytes);
/* Closes the copied PHIs, and puts the copy in the body's place. */
void ssa_pass_end(struct ssa_pass *pass);
/* A value's copy. A leaf is copied when it is first asked for. */
ssa_value ssa_pass_value(struct ssa_pass *pass, ssa_value value);
/* Copies an instruction, with its operands' copies. */
void ssa_pass_copy(struct ssa_pass *pass, ssa_value value);

bool ssa_has_op(struct ssa_code code, enum ssa_op op);
/* Roughly in multiplications. */
int ssa_cost(enum ssa_op op);
/* Sets, for each instruction, whether it is the same for all items of a draw. */
void ssa_find_uniform(struct ssa_code code, bool *uniform);
/* Zeroed memory, or NULL with the body's status set. */
void *ssa_body_allocate(const struct ssa_body *body, size_t count, size_t item_bytes);

/* dead_code.c: drops what no output needs, PHIs that never change, and IFs that cost more than they save. */
void ssa_remove_dead_code(struct ssa_body *body);

/* derivatives.c: `flat` is for each varying, or NULL in the vertex stage, where derivatives are 0. */
void ssa_expand_derivatives(struct ssa_body *body, const bool *flat);

/* varyings.c: the fragment stage computes uniform varyings itself, and reads the first of equal ones. */
void ssa_forward_varyings(const struct ssa_body *vertex, struct ssa_body *fragment, const bool *flat);
/* Keeps the varyings that are read, with the flat ones last. Gives how many are smooth. */
int ssa_pack_varyings(struct ssa_body *vertex, struct ssa_body *fragment, const bool *flat);

/* lift.c: moves uniform arithmetic to the prologue, whose value v the body then reads as word `first` + v. */
void ssa_lift_uniform(struct ssa_body *body, struct ssa_builder *prologue, int first);

/* hoist.c: moves what does not change from round to round out of loops. */
void ssa_hoist_invariant(struct ssa_body *body);

/* rotate.c: leaves nothing but PHIs before the WHILE of a loop whose condition is short. */
void ssa_rotate_loops(struct ssa_body *body);

/* guard.c: makes the colour a SELECT on the texture read that scales it, such as a lamp's attenuation. */
void ssa_select_on_factor(struct ssa_body *body);
/* Puts costly code that serves only one side of SELECTs in an IF. */
void ssa_guard_selects(struct ssa_body *body);
