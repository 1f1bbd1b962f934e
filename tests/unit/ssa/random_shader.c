#include "tests/unit/ssa/random_shader.h"

#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/maths.h"

#include <math.h>

enum type { FLOATS, INTEGERS, MASKS, TYPES };
enum { POOL = 512, MAX_CARRIED = 6, MAX_DEPTH = 3 };

struct writer {
    struct ssa_builder *builder;
    uint64_t state;
    enum program_kind kind;
    ssa_value pools[TYPES][POOL], active;
    int counts[TYPES], depth;
    int control_percent; /* few loops, branches and reads make long stretches, which spill */
};

#define PICK(w, ...) (const int[]){__VA_ARGS__}[below(w, sizeof((const int[]){__VA_ARGS__}) / sizeof(int))]

uint32_t random_next(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((*state ^ *state >> 29) * 0x9e3779b97f4a7c15 >> 32);
}

uint32_t random_word(uint64_t *state, enum program_kind kind)
{
    static const float special[] = {0,        -0.0f,     1,       -1,    0.5f,   2.5f,
                                    INFINITY, -INFINITY, NAN,     -NAN,  1e-40f, -1e-40f,
                                    0x1p31f,  -0x1p31f,  0x1p23f, 3e38f, 1e-30f};
    uint32_t choice = random_next(state) % 16, bits = random_next(state);
    if (kind == WHOLE_NUMBERS || choice < 4)
        return ssa_as_word((float)(bits % 9) - 4);
    if (kind == ANY_OPERATIONS && choice < 6)
        return choice == 4 ? bits : ssa_as_word(special[bits % (sizeof special / sizeof *special)]);
    return ssa_as_word((float)(int32_t)bits * 0x1p-29f);
}

static int below(struct writer *w, size_t limit)
{
    return (int)(random_next(&w->state) % limit);
}

static void keep(struct writer *w, enum type type, ssa_value value)
{
    if (w->counts[type] < POOL)
        w->pools[type][w->counts[type]++] = value;
}

/* Mostly a recent one, so that chains grow long. */
static ssa_value any(struct writer *w, enum type type)
{
    int count = w->counts[type], choice = below(w, 10);
    if (!choice && type == FLOATS)
        return ssa_word(w->builder, random_word(&w->state, w->kind));
    if (choice < 2 && type == INTEGERS)
        return ssa_word(w->builder, choice ? random_next(&w->state) : (uint32_t)below(w, 36) - 2);
    return w->pools[type][count - 1 - below(w, choice < 7 && count > 4 ? 4 : count)];
}

static ssa_value binary(struct writer *w, enum ssa_op op, enum type type)
{
    ssa_value a = any(w, type);
    return ssa_binary(w->builder, op, a, any(w, type));
}

static ssa_value write_function(struct writer *w, ssa_value a, ssa_value b)
{
    static ssa_function1 *const of_one[] = {ssa_saturate, ssa_ceil, ssa_trunc, ssa_frac, ssa_rsqrt,
                                            ssa_exp2,     ssa_log2, ssa_sin,   ssa_cos,  ssa_tan,
                                            ssa_asin,     ssa_acos, ssa_atan};
    static ssa_function2 *const of_two[] = {ssa_pow, ssa_atan2, ssa_fmod};
    if (below(w, 4))
        return of_one[below(w, sizeof of_one / sizeof *of_one)](w->builder, a);
    return of_two[below(w, 3)](w->builder, a, b);
}

static ssa_value write_float(struct writer *w)
{
    struct ssa_builder *builder = w->builder;
    ssa_value a = any(w, FLOATS), b = any(w, FLOATS), integer = any(w, INTEGERS);
    bool whole = w->kind == WHOLE_NUMBERS;
    switch (below(w, 14)) {
    case 0:
    case 1:
        return ssa_mad(builder, a, b, any(w, FLOATS));
    case 2:
        return (below(w, 3) ? ssa_negate : ssa_abs)(builder, a);
    case 3:
        return ssa_select(builder, any(w, MASKS), a, b);
    case 4:
    case 5:
        if (whole)
            return ssa_derivative(builder, a, PICK(w, SSA_AXIS_X, SSA_AXIS_Y));
        return ssa_unary(builder, PICK(w, SSA_SQRT, SSA_FLOOR, SSA_ROUND), a);
    case 6:
        return ssa_unary(builder, SSA_INT_TO_FLOAT,
                         ssa_binary(builder, SSA_BIT_AND, integer, ssa_word(builder, whole ? 7 : ~0u)));
    case 7:
        if (w->kind == ANY_OPERATIONS)
            return below(w, 8) ? write_function(w, a, b) : integer;
        /* fall through */
    case 8:
        return ssa_binary(builder, whole ? SSA_SUB : SSA_DIV, a, b);
    default:
        return ssa_binary(builder, PICK(w, SSA_ADD, SSA_ADD, SSA_SUB, SSA_MUL, SSA_MUL, SSA_MIN, SSA_MAX), a,
                          b);
    }
}

static ssa_value write_integer(struct writer *w)
{
    switch (below(w, 8)) {
    case 0:
        return ssa_unary(w->builder, SSA_FLOAT_TO_INT, any(w, FLOATS));
    case 1:
        return (w->kind == ANY_OPERATIONS ? ssa_float_bits : ssa_float_to_uint)(w->builder, any(w, FLOATS));
    case 2:
        if (below(w, 20) < w->control_percent)
            return binary(w, PICK(w, SSA_INT_DIV, SSA_UINT_DIV), INTEGERS);
        /* fall through */
    default:
        return binary(w,
                      PICK(w, SSA_INT_ADD, SSA_INT_ADD, SSA_INT_SUB, SSA_INT_MUL, SSA_INT_MIN, SSA_INT_MAX,
                           SSA_BIT_AND, SSA_BIT_OR, SSA_BIT_XOR, SSA_SHIFT_LEFT, SSA_INT_SHIFT_RIGHT,
                           SSA_UINT_SHIFT_RIGHT),
                      INTEGERS);
    }
}

static ssa_value write_mask(struct writer *w)
{
    ssa_value a = any(w, MASKS), b = any(w, MASKS);
    switch (below(w, 8)) {
    case 0:
        return ssa_unary(w->builder, SSA_NOT, a);
    case 1:
        return ssa_binary(w->builder, PICK(w, SSA_AND, SSA_OR), a, b);
    case 2:
        return ssa_select(w->builder, any(w, MASKS), a, b);
    case 3:
        return binary(w, PICK(w, SSA_INT_LESS, SSA_INT_EQUAL), INTEGERS);
    default:
        return binary(w, PICK(w, SSA_LESS, SSA_LESS, SSA_LESS_EQUAL, SSA_EQUAL, SSA_NOT_EQUAL), FLOATS);
    }
}

static void write_block(struct writer *w, int length);

/* A sum of several values, so that much of the program is live. */
static ssa_value result(struct writer *w, enum type type)
{
    ssa_value sum = any(w, type);
    for (int k = type == MASKS ? 0 : below(w, 5); k > 0; k--)
        sum = ssa_binary(w->builder, type == FLOATS ? PICK(w, SSA_ADD, SSA_MAX) : SSA_BIT_XOR, any(w, type),
                         sum);
    return sum;
}

static void write_branch(struct writer *w)
{
    int counts[TYPES], carried = 1 + below(w, MAX_CARRIED);
    memcpy(counts, w->counts, sizeof counts);
    ssa_value outer = w->active, mask = ssa_binary(w->builder, SSA_AND, outer, any(w, MASKS)),
              inside[MAX_CARRIED];
    ssa_if_begin(w->builder, w->active = mask);
    write_block(w, below(w, 30));
    for (int k = 0; k < carried; k++)
        inside[k] = result(w, k % 4 % TYPES);
    ssa_if_end(w->builder);
    memcpy(w->counts, counts, sizeof counts);
    w->active = outer;
    for (int k = 0; k < carried; k++)
        keep(w, k % 4 % TYPES, ssa_merge(w->builder, mask, inside[k], any(w, k % 4 % TYPES)));
}

static void write_loop(struct writer *w)
{
    struct ssa_builder *builder = w->builder;
    int counts[TYPES], carried = 1 + below(w, MAX_CARRIED);
    memcpy(counts, w->counts, sizeof counts);
    ssa_value outer = w->active,
              rounds = ssa_binary(builder, SSA_BIT_AND, any(w, INTEGERS), ssa_word(builder, 3));
    ssa_value saved[MAX_CARRIED], unsaved[2];
    ssa_loop_begin(builder);
    ssa_value live = ssa_phi(builder, outer), counter = ssa_phi(builder, ssa_word(builder, ~0u));
    for (int k = 0; k < carried; k++)
        saved[k] = ssa_phi(builder, any(w, k % 4 % TYPES));
    for (int k = 0; k < 2; k++)
        unsaved[k] = ssa_phi(builder, any(w, FLOATS));
    keep(w, INTEGERS, counter);
    keep(w, FLOATS, unsaved[0]);
    for (int k = 0; k < carried; k++)
        keep(w, k % 4 % TYPES, saved[k]);
    w->active = live;
    write_block(w, below(w, 4));
    ssa_value running =
        ssa_binary(builder, SSA_AND, live, ssa_binary(builder, SSA_INT_LESS, counter, rounds));
    ssa_while(builder, w->active = running);
    write_block(w, below(w, 25));
    for (int k = 0; k < carried; k++)
        ssa_phi_next(builder, saved[k], ssa_select(builder, running, result(w, k % 4 % TYPES), saved[k]));
    ssa_phi_next(builder, unsaved[0], below(w, 2) ? unsaved[1] : any(w, FLOATS));
    ssa_phi_next(builder, unsaved[1], below(w, 2) ? unsaved[0] : any(w, FLOATS));
    ssa_phi_next(builder, counter, ssa_binary(builder, SSA_INT_ADD, counter, ssa_word(builder, 1)));
    ssa_phi_next(builder, live, below(w, 2) ? running : ssa_binary(builder, SSA_AND, running, any(w, MASKS)));
    ssa_loop_end(builder);
    memcpy(w->counts, counts, sizeof counts);
    w->active = outer;
    for (int k = 0; k < carried; k++)
        keep(w, k % 4 % TYPES, saved[k]);
}

static ssa_value write_read(struct writer *w)
{
    ssa_value operands[SSA_MAX_OPERANDS], results[SSA_READ_RESULTS];
    for (int k = 0; k < SSA_MAX_OPERANDS; k++)
        operands[k] = any(w, FLOATS);
    int texture = below(w, 2);
    ssa_read(w->builder, texture, below(w, SSA_READ_CUBE_LEVEL + 1), operands, results);
    for (int k = below(w, 4); k > 0; k--)
        keep(w, FLOATS, results[k]);
    return results[0];
}

static void write_block(struct writer *w, int length)
{
    w->depth++;
    while (length-- > 0) {
        int choice = below(w, 10);
        if (below(w, 100) >= w->control_percent) {
            enum type type = choice < 6 ? FLOATS : choice < 8 ? INTEGERS : MASKS;
            keep(w, type, (type == FLOATS ? write_float : type == INTEGERS ? write_integer : write_mask)(w));
        } else if (choice < 6 && w->depth <= MAX_DEPTH) {
            (choice < 3 ? write_branch : write_loop)(w);
        } else {
            keep(w, FLOATS, choice < 9 ? write_read(w) : ssa_element(w->builder, 8, 7, any(w, INTEGERS)));
        }
    }
    w->depth--;
}

static struct ssa_builder *write_stage(struct writer *w, int input_count)
{
    struct ssa_builder *builder = w->builder = ssa_builder_create(1 << 20);
    memset(w->counts, 0, sizeof w->counts);
    w->active = ssa_truth(builder, true);
    w->control_percent = PICK(w, 0, 2, 6, 10);
    for (int word = 0; word < RANDOM_WORDS; word += 1 + below(w, 5))
        keep(w, FLOATS, ssa_uniform(builder, word));
    keep(w, INTEGERS, ssa_unary(builder, SSA_FLOAT_TO_INT, any(w, FLOATS)));
    keep(w, MASKS, binary(w, SSA_LESS, FLOATS));
    write_block(w, below(w, 8));
    for (int slot = 0; slot < input_count; slot++)
        keep(w, FLOATS, ssa_input(builder, slot));
    keep(w, INTEGERS, ssa_unary(builder, SSA_FLOAT_TO_INT, any(w, FLOATS)));
    keep(w, MASKS, binary(w, SSA_LESS, FLOATS));
    write_block(w, PICK(w, 5, 30, 60, 200));
    return builder;
}

void random_shader_make(struct random_shader *made, enum program_kind kind, uint64_t seed)
{
    /* Words 20 and on are a table. */
    static const struct ssa_variable variables[] = {{"a", SSA_FLOAT, 1, 4, 0, 0, 0},
                                                    {"b", SSA_FLOAT, 2, 2, 0, 4, 0},
                                                    {"list", SSA_FLOAT, 1, 2, 4, 8, 0},
                                                    {"c", SSA_FLOAT, 1, 1, 0, 16, 0},
                                                    {"d", SSA_FLOAT, 1, 3, 0, 17, 0}};
    static const struct ssa_texture textures[] = {{.name = "first"},
                                                  {.name = "second", .sampler_name = "sampler"}};
    struct writer writer = {.state = seed, .kind = kind}, *w = &writer;
    struct ssa_program *program = &made->program;
    *program = (struct ssa_program){.vertex_outputs = made->vertex_outputs,
                                    .flat = made->flat,
                                    .varying_count = RANDOM_VARYINGS,
                                    .variables = variables,
                                    .initial_words = made->words,
                                    .variable_count = 5,
                                    .word_count = RANDOM_WORDS,
                                    .textures = textures,
                                    .texture_count = 2};
    for (int word = 0; word < RANDOM_WORDS; word++)
        made->words[word] = random_word(&w->state, kind);

    made->builders[0] = write_stage(w, SSA_IN_COLOR);
    for (int slot = 0; slot < SSA_OUT_VARYING + RANDOM_VARYINGS; slot++)
        made->vertex_outputs[slot] = below(w, 3) ? result(w, FLOATS) : w->pools[FLOATS][below(w, 4)];
    for (int varying = 0; varying < RANDOM_VARYINGS; varying++)
        made->flat[varying] = !below(w, 4);
    program->vertex = ssa_builder_code(w->builder);

    made->builders[1] = write_stage(w, SSA_IN_VARYING + RANDOM_VARYINGS);
    int written = PICK(w, 4, 4, SSA_OUT_DEPTH + 1);
    bool scaled = !below(w, 3);
    ssa_value factor = scaled ? write_read(w) : ssa_float(w->builder, 1);
    for (int slot = 0; slot < SSA_OUT_KEPT; slot++)
        program->fragment_outputs[slot] =
            slot < written ? ssa_binary(w->builder, SSA_MUL, result(w, FLOATS), factor) : SSA_NONE;
    program->fragment_outputs[SSA_OUT_KEPT] = below(w, 2) ? any(w, MASKS) : SSA_NONE;
    program->fragment = ssa_builder_code(w->builder);
}

void random_shader_release(struct random_shader *made)
{
    ssa_builder_destroy(made->builders[0]);
    ssa_builder_destroy(made->builders[1]);
}
