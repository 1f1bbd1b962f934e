#include "tests/unit/ssa/reference.h"

#include "renderer/ssa/evaluate.h"
#include "renderer/ssa/liveness.h"

#include <math.h>
#include <stdlib.h>

bool same_word(uint32_t a, uint32_t b)
{
    return a == b || (isnan(ssa_as_float(a)) && isnan(ssa_as_float(b)));
}

static uint32_t mix(uint32_t hash, uint32_t word)
{
    bool is_zero = !(word & ~SSA_SIGN_BIT);
    hash = (hash ^ (isnan(ssa_as_float(word)) ? 1 : is_zero ? 0 : word)) * 0x9e3779b1;
    return hash ^ hash >> 15;
}

static float texel(uint32_t hash, int channel)
{
    return fmaxf((float)(mix(hash, channel + 2) % 16) - 10, 0);
}

void reference_read(void *context, const struct texture_read *read)
{
    (void)context;
    for (int item = 0; item < read->count; item++) {
        uint32_t hash = read->texture * 8 + read->form;
        for (int k = 0; k < SSA_MAX_OPERANDS && read->operands[k]; k++)
            hash = mix(hash, ssa_as_word(read->operands[k][item]));
        for (int channel = 0; channel < SSA_READ_RESULTS; channel++)
            if (read->channels >> channel & 1)
                read->results[channel][item] = texel(hash, channel);
    }
}

static bool is_wild(const struct reference *reference, uint32_t bits)
{
    float number = ssa_as_float(bits);
    return !(fabsf(number) < reference->limit) || ((bits & ~SSA_SIGN_BIT) && !(bits & 0x7f800000));
}

static struct reference_value compute(const struct reference *reference, const struct ssa_instruction *made,
                                      const struct reference_value *values, int pixel)
{
    struct reference_value of[SSA_MAX_OPERANDS] = {{0}}, result = {made->immediate, false};
    int count = ssa_operand_count(made);
    for (int k = 0; k < count; k++) {
        of[k] = values[made->operands[k]];
        result.wild |= of[k].wild;
    }
    switch (made->op) {
    case SSA_CONSTANT:
        return result;
    case SSA_TRUTH:
        return (struct reference_value){made->immediate ? SSA_ALL_BITS : 0, false};
    case SSA_UNIFORM:
    case SSA_ELEMENT:
        result.bits = reference->words[ssa_element_word(made->immediate, made->extent, of[0].bits)];
        return result;
    case SSA_INPUT:
        return reference->inputs[pixel][made->immediate];
    case SSA_READ:
        result.bits = made->immediate * 8 + made->extent;
        for (int k = 0; k < count; k++)
            result.bits = mix(result.bits, of[k].bits);
        return result;
    case SSA_RESULT:
        result.bits = ssa_as_word(texel(of[0].bits, (int)made->immediate));
        return result;
    case SSA_SELECT:
    case SSA_MERGE:
        result = of[of[0].bits ? 1 : 2];
        result.wild |= of[0].wild;
        return result;
    default:
        result.bits = ssa_evaluate(made->op, of[0].bits, of[1].bits, of[2].bits);
        if (made->op <= SSA_ROUND)
            result.wild |= is_wild(reference, result.bits) || is_wild(reference, of[0].bits) ||
                           is_wild(reference, of[1].bits) || is_wild(reference, of[2].bits);
        return result;
    }
}

/* Sets a loop's PHIs, all at once, from one of their operands. */
static void set_phis(struct ssa_code code, ssa_value loop, int operand, struct reference_value *values,
                     struct reference_value *spare)
{
    FOR_EACH_PHI(phi, code, loop)
        spare[phi] = values[code.instructions[phi].operands[operand]];
    FOR_EACH_PHI(phi, code, loop)
        values[phi] = spare[phi];
}

struct reference_value *reference_run(const struct reference *reference, struct ssa_code code)
{
    struct reference_value *all = calloc((size_t)code.count * (PIXELS + 1), sizeof *all), *values[PIXELS + 1];
    int pixels = reference->pixels;
    for (int pixel = 0; pixel <= PIXELS; pixel++)
        values[pixel] = all + pixel * code.count;
    for (ssa_value at = 0; at < code.count; at++)
        for (int pixel = 0; pixel < pixels && ssa_is_leaf(code.instructions[at].op); pixel++)
            values[pixel][at] = compute(reference, &code.instructions[at], values[pixel], pixel);
    for (ssa_value at = 0; at < code.count; at++) {
        const struct ssa_instruction *made = &code.instructions[at];
        ssa_value operand = made->operands[0], loop = made->op == SSA_LOOP ? at : (ssa_value)made->immediate;
        bool holds = false, wild = false;
        for (int pixel = 0; pixel < pixels; pixel++) {
            if (made->op == SSA_LOOP || made->op == SSA_REPEAT) {
                set_phis(code, loop, made->op == SSA_REPEAT, values[pixel], values[PIXELS]);
            } else if (made->op == SSA_WHILE) {
                holds |= values[pixel][operand].bits;
                wild |= values[pixel][operand].wild;
            } else if (made->op == SSA_DERIVATIVE) {
                struct reference_value here = values[0][operand],
                                       there = values[pixels > 1 ? made->extent : 0][operand];
                uint32_t change = pixels > 1 ? ssa_evaluate(SSA_SUB, there.bits, here.bits, 0) : 0;
                values[pixel][at] = (struct reference_value){change, here.wild || there.wild};
            } else if (!ssa_is_control(made->op)) {
                values[pixel][at] = compute(reference, made, values[pixel], pixel);
            }
        }
        for (int pixel = 0; wild && pixel < pixels; pixel++)
            FOR_EACH_PHI(phi, code, loop)
                values[pixel][phi].wild = true;
        if (made->op == SSA_REPEAT)
            at = loop;
        else if (made->op == SSA_WHILE && !holds)
            at = (ssa_value)code.instructions[loop].immediate;
    }
    return all;
}
