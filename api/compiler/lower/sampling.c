/* Every way to read a texture, in terms of the few that the renderer has. */
#include "api/compiler/lower/lowering.h"
#include "api/compiler/lower/spelling.h"

#include <string.h>

/* The words of NAME_TexelSize. */
enum { TEXEL_SIZE = 0, TEXTURE_SIZE = 2 };

struct read {
    struct lowering *lowering;
    int texture;
    bool is_cube;
    ssa_value place[3];
    ssa_value level;           /* SSA_NONE if the gradients decide */
    ssa_value gradients[2][3]; /* along x and along y */
};

static ssa_value size_word(const struct read *read, int word)
{
    return ssa_uniform(read->lowering->builder, bind_texel_size(read->lowering, read->texture) + word);
}

/* The width or the height at a level. */
static ssa_value size_at(const struct read *read, int axis, ssa_value level)
{
    struct ssa_builder *builder = read->lowering->builder;
    ssa_value whole = ssa_unary(builder, SSA_FLOAT_TO_INT, size_word(read, TEXTURE_SIZE + axis));
    ssa_value halvings =
        OP(INT_MIN, OP(INT_MAX, ssa_unary(builder, SSA_FLOAT_TO_INT, level), WORD(0)), WORD(31));
    return ssa_unary(builder, SSA_INT_TO_FLOAT, OP(INT_MAX, OP(UINT_SHIFT_RIGHT, whole, halvings), WORD(1)));
}

static void measure(const struct read *read, ssa_value level, ssa_value *result)
{
    struct ssa_builder *builder = read->lowering->builder;
    ssa_value longer = ssa_unary(builder, SSA_FLOAT_TO_INT,
                                 OP(MAX, size_word(read, TEXTURE_SIZE), size_word(read, TEXTURE_SIZE + 1)));
    result[0] = size_at(read, 0, level);
    result[1] = size_at(read, 1, level);
    result[2] = result[3] =
        ssa_unary(builder, SSA_INT_TO_FLOAT, OP(INT_ADD, highest_bit(builder, longer), WORD(1)));
}

/* How far the point on the cube's face moves over a pixel. A face is two units wide at a distance of one. */
static ssa_value cube_footprint(const struct read *read)
{
    struct ssa_builder *builder = read->lowering->builder;
    const ssa_value *place = read->place;
    ssa_value x = ssa_abs(builder, place[0]), y = ssa_abs(builder, place[1]), z = ssa_abs(builder, place[2]);
    ssa_value on_x = OP(LESS_EQUAL, OP(MAX, y, z), x), on_y = OP(LESS_EQUAL, z, y);
    ssa_value inverse = OP(DIV, NUMBER(1), SELECT(on_x, place[0], SELECT(on_y, place[1], place[2]))),
              longest = WORD(0);
    for (int axis = 0; axis < 2; axis++) {
        const ssa_value *change = read->gradients[axis];
        ssa_value approach = ssa_negate(
                      builder, OP(MUL, SELECT(on_x, change[0], SELECT(on_y, change[1], change[2])), inverse)),
                  across[3];
        for (int i = 0; i < 3; i++)
            across[i] = MAD(place[i], approach, change[i]);
        longest = OP(MAX, ssa_dot(builder, across, across, 3), longest);
    }
    return OP(MUL, ssa_unary(builder, SSA_SQRT, longest), OP(MUL, ssa_abs(builder, inverse), NUMBER(0.5f)));
}

static void find_level(const struct read *read, ssa_value *result)
{
    struct ssa_builder *builder = read->lowering->builder;
    ssa_value sizes[SSA_READ_RESULTS], longest = WORD(0);
    measure(read, WORD(0), sizes);
    for (int axis = 0; axis < 2; axis++) {
        ssa_value texels[2] = {OP(MUL, read->gradients[axis][0], sizes[0]),
                               OP(MUL, read->gradients[axis][1], sizes[1])};
        longest = OP(MAX, ssa_unary(builder, SSA_SQRT, ssa_dot(builder, texels, texels, 2)), longest);
    }
    result[1] = result[2] = result[3] =
        ssa_log2(builder, read->is_cube ? OP(MUL, cube_footprint(read), sizes[0]) : longest);
    result[0] = OP(MIN, OP(MAX, result[1], WORD(0)), OP(SUB, sizes[2], NUMBER(1)));
}

static void filter(const struct read *read, ssa_value *result)
{
    const ssa_value *place = read->place, *x = read->gradients[0], *y = read->gradients[1];
    struct ssa_builder *builder = read->lowering->builder;
    bool has_level = read->level != SSA_NONE;
    if (read->is_cube)
        ssa_read(builder, read->texture, has_level ? SSA_READ_CUBE_LEVEL : SSA_READ_CUBE_FOOTPRINT,
                 (ssa_value[]){place[0], place[1], place[2], has_level ? read->level : cube_footprint(read)},
                 result);
    else if (has_level)
        ssa_read(builder, read->texture, SSA_READ_LEVEL, (ssa_value[]){place[0], place[1], read->level},
                 result);
    else
        ssa_read(builder, read->texture, SSA_READ_GRADIENT,
                 (ssa_value[]){place[0], place[1], x[0], x[1], y[0], y[1]}, result);
}

/* One channel of the four texels around the place, from the top left, clockwise; and the weights of the right
 * and the upper pair. A cube's are all its filtered value. */
static void gather(const struct read *read, int channel, ssa_value *result, ssa_value *weights)
{
    struct ssa_builder *builder = read->lowering->builder;
    ssa_value centres[2][2], texel[SSA_READ_RESULTS];
    if (read->is_cube) {
        filter(read, texel);
        result[0] = result[1] = result[2] = result[3] = texel[channel];
        weights[0] = weights[1] = WORD(0);
        return;
    }
    for (int axis = 0; axis < 2; axis++) {
        ssa_value at = MAD(read->place[axis], size_word(read, TEXTURE_SIZE + axis), NUMBER(-0.5f)),
                  first = ssa_unary(builder, SSA_FLOOR, at);
        weights[axis] = OP(SUB, at, first);
        for (int k = 0; k < 2; k++)
            centres[axis][k] = OP(MUL, OP(ADD, first, NUMBER(k + 0.5f)), size_word(read, TEXEL_SIZE + axis));
    }
    for (int k = 0; k < 4; k++) {
        ssa_read(builder, read->texture, SSA_READ_TEXEL,
                 (ssa_value[]){centres[0][k == 1 || k == 2], centres[1][k < 2], WORD(0)}, texel);
        result[k] = texel[channel];
    }
}

/* The share of the four texels whose first channel is at least the reference. */
static void compare(const struct read *read, ssa_value reference, ssa_value *result)
{
    struct ssa_builder *builder = read->lowering->builder;
    ssa_value passes[4], weights[2];
    gather(read, 0, passes, weights);
    for (int k = 0; k < 4; k++)
        passes[k] = SELECT(OP(LESS_EQUAL, reference, passes[k]), NUMBER(1), WORD(0));
    ssa_value upper = MAD(weights[0], OP(SUB, passes[1], passes[0]), passes[0]);
    ssa_value lower = MAD(weights[0], OP(SUB, passes[2], passes[3]), passes[3]);
    result[0] = result[1] = result[2] = result[3] = MAD(weights[1], OP(SUB, upper, lower), lower);
}

static void load_texel(const struct read *read, const ssa_value *place, const ssa_value *offset,
                       ssa_value *result)
{
    struct ssa_builder *builder = read->lowering->builder;
    ssa_value operands[3] = {[2] = ssa_unary(builder, SSA_INT_TO_FLOAT, place[2])},
              inside = ssa_truth(builder, true);
    for (int axis = 0; axis < 2; axis++) {
        ssa_value at = ssa_unary(builder, SSA_INT_TO_FLOAT,
                                 offset ? OP(INT_ADD, place[axis], offset[axis]) : place[axis]);
        ssa_value size = size_at(read, axis, operands[2]);
        operands[axis] = OP(DIV, OP(ADD, at, NUMBER(0.5f)), size);
        inside = OP(AND, inside, OP(AND, OP(LESS_EQUAL, WORD(0), at), OP(LESS, at, size)));
    }
    ssa_read(builder, read->texture, SSA_READ_TEXEL, operands, result);
    for (int channel = 0; channel < SSA_READ_RESULTS; channel++)
        result[channel] = SELECT(inside, result[channel], WORD(0));
}

/* The engine's curve, which is read along its diagonal, has no mipmaps to choose among. */
static bool reads_attenuation(const struct read *read, const struct expression *sample,
                              const ssa_value *place)
{
    const char *name = read->lowering->bindings->textures.items[read->texture].name;
    return sample->sampling.dimensions == 2 && place[0] == place[1] &&
           (strcmp(name, "_LightTexture0") == 0 || strcmp(name, "_LightTextureB0") == 0);
}

static void aim(struct read *read, const struct expression *sample, const ssa_value *const *operands)
{
    struct ssa_builder *builder = read->lowering->builder;
    enum sample_form form = sample->sampling.form;
    const ssa_value *given = operands[SAMPLE_COORDINATES];
    ssa_value last = given[sample->operands[SAMPLE_COORDINATES]->type->size - 1];
    ssa_value detail = operands[SAMPLE_DETAIL] ? *operands[SAMPLE_DETAIL] : last;
    if (form == SAMPLE_LEVEL)
        read->level = detail;
    else if (form == SAMPLE_GATHER || form == SAMPLE_COMPARE || reads_attenuation(read, sample, given) ||
             (!read->lowering->is_fragment && form != SAMPLE_GRADIENT))
        read->level = WORD(0);

    read->place[1] = NUMBER(0.5f);
    for (int i = 0; i < 3; i++)
        read->gradients[0][i] = read->gradients[1][i] = WORD(0);
    for (int i = 0; i < sample->sampling.dimensions; i++) {
        read->place[i] = form == SAMPLE_PROJECTED ? OP(DIV, given[i], last) : given[i];
        for (int axis = 0; axis < 2 && read->level == SSA_NONE; axis++) {
            const ssa_value *gradient = form == SAMPLE_GRADIENT ? operands[SAMPLE_DETAIL + axis] : NULL;
            ssa_value change = gradient
                                   ? gradient[i]
                                   : ssa_derivative(builder, read->place[i], axis ? SSA_AXIS_Y : SSA_AXIS_X);
            read->gradients[axis][i] =
                form == SAMPLE_BIAS ? OP(MUL, change, ssa_exp2(builder, detail)) : change;
        }
        if (operands[SAMPLE_OFFSET])
            read->place[i] = OP(ADD, read->place[i],
                                OP(DIV, ssa_unary(builder, SSA_INT_TO_FLOAT, operands[SAMPLE_OFFSET][i]),
                                   size_at(read, i, read->level == SSA_NONE ? WORD(0) : read->level)));
    }
}

const ssa_value *lower_sample(struct lowering *lowering, const struct expression *sample)
{
    const ssa_value *operands[SAMPLE_OPERANDS] = {
        lower_expression(lowering, sample->operands[SAMPLE_TEXTURE])};
    for (int k = SAMPLE_STATE; k < SAMPLE_OPERANDS; k++)
        operands[k] = sample->operands[k] ? lower_expression(lowering, sample->operands[k]) : NULL;
    lowering->site = sample->token->site;
    check_builder(lowering);
    spend(lowering, 16);
    struct read read = {.lowering = lowering, .is_cube = sample->sampling.dimensions == 3, .level = SSA_NONE};
    read.texture = bind_texture(lowering, *operands[SAMPLE_TEXTURE],
                                operands[SAMPLE_STATE] ? *operands[SAMPLE_STATE] : SSA_NONE, read.is_cube);

    ssa_value *result = SCRATCH(lowering, ssa_value, SSA_READ_RESULTS), weights[2];
    enum sample_form form = sample->sampling.form;
    if (form == SAMPLE_SIZE) {
        measure(&read, *operands[SAMPLE_DETAIL], result);
    } else if (form == SAMPLE_LOAD) {
        load_texel(&read, operands[SAMPLE_COORDINATES], operands[SAMPLE_OFFSET], result);
    } else {
        aim(&read, sample, operands);
        if (form == SAMPLE_GATHER)
            gather(&read, sample->sampling.channel, result, weights);
        else if (form == SAMPLE_FIND_LEVEL)
            find_level(&read, result);
        else if (form == SAMPLE_COMPARE)
            compare(&read, *operands[SAMPLE_DETAIL], result);
        else
            filter(&read, result);
    }
    return result;
}
