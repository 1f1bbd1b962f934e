/* Makes SSA code. Each instruction is folded, simplified and looked up among those in scope as it is added,
 * so equal expressions have equal values, and a front end can ask whether one is a constant.
 *
 * Once memory or the limit on instructions runs out, the builder has failed: calls still return values that
 * are safe to pass back, so a front end checks only now and then. */
#pragma once

#include "renderer/ssa/ssa.h"

struct ssa_builder;

enum ssa_build_status { SSA_BUILD_OK, SSA_BUILD_TOO_LARGE, SSA_BUILD_OUT_OF_MEMORY };

/* NULL if memory ran out. Value 0 is the constant 0 from the start. */
struct ssa_builder *ssa_builder_create(int max_instructions);
void ssa_builder_destroy(struct ssa_builder *builder);
enum ssa_build_status ssa_builder_status(const struct ssa_builder *builder);
/* Valid until the next instruction is added. */
struct ssa_code ssa_builder_code(const struct ssa_builder *builder);

ssa_value ssa_word(struct ssa_builder *builder, uint32_t bits);
ssa_value ssa_float(struct ssa_builder *builder, float number);
ssa_value ssa_truth(struct ssa_builder *builder, bool holds);
ssa_value ssa_uniform(struct ssa_builder *builder, int word);
/* Word `first` + `index` of the uniform block, with the index clamped to 0..last. */
ssa_value ssa_element(struct ssa_builder *builder, int first, int last, ssa_value index);
ssa_value ssa_input(struct ssa_builder *builder, int slot);

ssa_value ssa_unary(struct ssa_builder *builder, enum ssa_op op, ssa_value a);
ssa_value ssa_binary(struct ssa_builder *builder, enum ssa_op op, ssa_value a, ssa_value b);
/* The builder never fuses a product with a sum itself, so one expression rounds alike in every pass. */
ssa_value ssa_mad(struct ssa_builder *builder, ssa_value a, ssa_value b, ssa_value c);
/* Of two words or two masks. */
ssa_value ssa_select(struct ssa_builder *builder, ssa_value mask, ssa_value a, ssa_value b);
/* The sum of the products, in order: a product, then multiply-adds. */
ssa_value ssa_dot(struct ssa_builder *builder, const ssa_value *a, const ssa_value *b, int count);
ssa_value ssa_derivative(struct ssa_builder *builder, ssa_value a, enum ssa_axis axis);
void ssa_read(struct ssa_builder *builder, int texture, enum ssa_read_form form, const ssa_value *operands,
              ssa_value results[SSA_READ_RESULTS]);
/* Any instruction, as the function for its op would add it. SSA_NONE for one that has no value. */
ssa_value ssa_add(struct ssa_builder *builder, const struct ssa_instruction *instruction);

/* Whether a value is known now. A mask's bits are 0 or 1. */
bool ssa_is_constant(const struct ssa_builder *builder, ssa_value value, uint32_t *bits);

/* A loop is: begin, its phis, the condition, while, the body, each phi's next value, end. */
void ssa_loop_begin(struct ssa_builder *builder);
ssa_value ssa_phi(struct ssa_builder *builder, ssa_value initial);
void ssa_while(struct ssa_builder *builder, ssa_value mask);
void ssa_phi_next(struct ssa_builder *builder, ssa_value phi, ssa_value next);
void ssa_loop_end(struct ssa_builder *builder);

/* A branch is: begin, its body, end, then a merge for each value that leaves it. Linking drops the IF of a
 * body that costs less than the test. */
void ssa_if_begin(struct ssa_builder *builder, ssa_value mask);
void ssa_if_end(struct ssa_builder *builder);
ssa_value ssa_merge(struct ssa_builder *builder, ssa_value mask, ssa_value inside, ssa_value otherwise);
