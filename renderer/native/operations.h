/* A stretch as x86 operations on one vector, before registers are chosen. */
#pragma once

#include "renderer/interpreter/stretch.h"
#include "renderer/native/x86.h"

enum { NO_TERM = -1, NEVER = INT32_MAX / X86_MAX_BUNDLE - 1 };

/* A value, or a part of the work for one. */
struct term {
    struct x86_operand home; /* X86_NOWHERE for what the stretch computes */
    bool is_mask;
};

/* X86_MAD_231 stands for all three forms, with the addend as its third source. A MOVE stores its first. */
struct operation {
    uint8_t op, immediate;
    int result, sources[3];
    int next_uses[3], first_use; /* the operations that next read each source, and the result; or NEVER */
    struct x86_operand stored;
};

struct operations {
    struct operation *list;
    struct term *terms;
    int first, count, term_count; /* the list is in use from `first` up to `count` */
};

/* What lowering keeps for each value of a routine, from one stretch to the next. Zeroed at first. */
struct lowered_value {
    int function; /* 1 more than the number of the function in which `term` is valid */
    int term;
    uint32_t constant; /* 1 more than its offset */
};

/* lower.c. False if memory ran out. The caller frees the two arrays. */
bool lower_stretch(struct x86_program *program, const struct stretch *stretch, struct lowered_value *values,
                   struct operations *operations);

/* registers.c: appends the operations for `width` vectors side by side. */
void allocate_registers(struct x86_program *program, const struct operations *operations, int width);

/* timing.c: about how many cycles a bundle takes, which is the program's instructions from `first` on. */
float estimate_cycles(const struct x86_program *program, size_t first);
