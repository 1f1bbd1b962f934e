/* The functions and methods that read textures, which all become EXPRESSION_SAMPLE. */
#include "api/compiler/types/checker.h"

enum { SAMPLE_WEIGHT = 40 };

static const struct {
    const char *name;
    struct sampling sampling;
    const char *missing_feature;
} functions[] = {
#define FORMS(prefix, dimensions, feature)                           \
    {prefix, {SAMPLE_PLAIN, dimensions, 0}, feature},                \
        {prefix "proj", {SAMPLE_PROJECTED, dimensions, 0}, feature}, \
        {prefix "bias", {SAMPLE_BIAS, dimensions, 0}, feature},      \
        {prefix "lod", {SAMPLE_LEVEL, dimensions, 0}, feature},      \
    {                                                                \
        prefix "grad", {SAMPLE_GRADIENT, dimensions, 0}, feature     \
    }
    FORMS("tex1D", 1, NULL),   FORMS("texRECT", 2, NULL), FORMS("tex3D", 3, "3D textures"),
    FORMS("texCUBE", 3, NULL), FORMS("tex2D", 2, NULL),
};

static const struct {
    const char *name;
    enum sample_form form;
    int channel;
} methods[] = {
    {"Sample", SAMPLE_PLAIN, 0},
    {"SampleBias", SAMPLE_BIAS, 0},
    {"SampleLevel", SAMPLE_LEVEL, 0},
    {"SampleGrad", SAMPLE_GRADIENT, 0},
    {"SampleCmp", SAMPLE_COMPARE, 0},
    {"SampleCmpLevelZero", SAMPLE_COMPARE, 0},
    {"Load", SAMPLE_LOAD, 0},
    {"[", SAMPLE_LOAD, 0},
    {"Gather", SAMPLE_GATHER, 0},
    {"GatherRed", SAMPLE_GATHER, 0},
    {"GatherGreen", SAMPLE_GATHER, 1},
    {"GatherBlue", SAMPLE_GATHER, 2},
    {"GatherAlpha", SAMPLE_GATHER, 3},
    {"GetDimensions", SAMPLE_SIZE, 0},
    {"CalculateLevelOfDetail", SAMPLE_FIND_LEVEL, 0},
    {"CalculateLevelOfDetailUnclamped", SAMPLE_FIND_LEVEL, 1},
};

void declare_sampling_functions(struct checker *checker)
{
    for (int row = 0; row < (int)(sizeof functions / sizeof *functions); row++)
        add_symbol(checker, name_of(checker->compilation, functions[row].name), NULL, SYMBOL_SAMPLING)->row =
            row;
}

static struct expression *new_sample(struct checker *checker, const struct token *name,
                                     struct sampling sampling, const struct expression *texture)
{
    struct expression *sample =
        new_expression(checker, EXPRESSION_SAMPLE, name, vector_type(SCALAR_FLOAT, 4), SAMPLE_OPERANDS);
    sample->sampling = sampling;
    sample->operands[SAMPLE_TEXTURE] = texture;
    checker->at.weight += SAMPLE_WEIGHT;
    return sample;
}

static void require_count(struct checker *checker, const struct arguments *arguments, int least, int most)
{
    if (arguments->count < least || arguments->count > most)
        FAIL(checker, arguments->name, "'%s' takes %d argument%s, but is given %d",
             arguments->name->name->text, least, least == 1 ? "" : "s", arguments->count);
}

const struct expression *check_sampling_function(struct checker *checker, int row,
                                                 const struct arguments *arguments)
{
    if (functions[row].missing_feature)
        fail_missing_feature(checker, arguments->name, functions[row].missing_feature);
    struct sampling sampling = functions[row].sampling;
    if (sampling.form == SAMPLE_PLAIN && arguments->count == 4)
        sampling.form = SAMPLE_GRADIENT;
    int count = sampling.form == SAMPLE_GRADIENT ? 4 : 2, width = sampling.dimensions;
    require_count(checker, arguments, count, count);

    /* Direct3D 9's plain `sampler` is a texture too. */
    const struct type *given = arguments->values[0]->type;
    if (given->kind != TYPE_SAMPLER_STATE && (!is_texture(given) || given->is_cube != (width == 3)))
        FAIL(checker, start_of(arguments->values[0]), "argument 1 of '%s' needs %s, but this is %s",
             functions[row].name, width == 3 ? "samplerCUBE" : "sampler2D", NAME_OF(checker, given));
    struct expression *sample = new_sample(checker, arguments->name, sampling, arguments->values[0]);
    if (sampling.form == SAMPLE_GRADIENT) {
        sample->operands[SAMPLE_DETAIL] =
            convert_argument(checker, arguments, 2, vector_type(SCALAR_FLOAT, width));
        sample->operands[SAMPLE_GRADIENT_Y] =
            convert_argument(checker, arguments, 3, vector_type(SCALAR_FLOAT, width));
    } else if (sampling.form != SAMPLE_PLAIN) {
        width = sampling.form == SAMPLE_PROJECTED && arguments->values[1]->type->size == width + 1 ? width + 1
                                                                                                   : 4;
    }
    sample->operands[SAMPLE_COORDINATES] =
        convert_argument(checker, arguments, 1, vector_type(SCALAR_FLOAT, width));
    return sample;
}

/* (width, height) or (level, width, height, levels), as one assignment for each that is written. */
static const struct expression *check_dimensions(struct checker *checker, struct expression *sample,
                                                 const struct arguments *arguments)
{
    bool has_level = arguments->count == 4;
    if (!has_level)
        require_count(checker, arguments, 2, 2);
    sample->operands[SAMPLE_DETAIL] = has_level
                                          ? convert_argument(checker, arguments, 0, scalar_type(SCALAR_FLOAT))
                                          : new_constant(checker, arguments->name, SCALAR_FLOAT, 0);
    const struct expression *all = NULL;
    for (int i = has_level; i < arguments->count; i++) {
        const struct expression *size =
            pick_words(checker, arguments->name, sample, &(uint8_t){(uint8_t)(i - has_level)}, 1);
        struct expression *pair = new_expression(checker, EXPRESSION_COMMA, arguments->name, void_type(), 2);
        pair->operands[0] = new_assignment(checker, arguments->name,
                                           output_argument(checker, arguments, i, size->type), size);
        pair->operands[1] = all ? all : cast(checker, arguments->name, size, void_type());
        all = pair;
    }
    return all;
}

static size_t find_method(struct checker *checker, const struct type *type, const struct token *name)
{
    size_t count = sizeof methods / sizeof *methods;
    for (size_t row = 0; row < count; row++)
        if (name_is(name->name, methods[row].name))
            return row;
    struct suggestion suggestion = {.wrong = name->name->text};
    for (size_t row = 0; row < count; row++)
        suggestion_offer(&suggestion, methods[row].name);
    FAIL(checker, name, "%s has no method named '%s'%s", type->name, suggestion.wrong,
         did_you_mean(checker->compilation, &suggestion));
}

const struct expression *check_texture_method(struct checker *checker, const struct expression *texture,
                                              const struct arguments *arguments)
{
    const struct type *type = texture->type;
    size_t row = find_method(checker, type, arguments->name);
    enum sample_form form = methods[row].form;
    int width = type->is_cube ? 3 : 2, next = 0;
    struct expression *sample =
        new_sample(checker, arguments->name, (struct sampling){form, width, methods[row].channel}, texture);
    if (form == SAMPLE_SIZE)
        return check_dimensions(checker, sample, arguments);
    if (type->is_cube && form == SAMPLE_LOAD)
        FAIL(checker, arguments->name, "a TextureCube has no texel places; read it with Sample");

    int count = form == SAMPLE_LOAD                                                          ? 1
                : form == SAMPLE_PLAIN || form == SAMPLE_GATHER || form == SAMPLE_FIND_LEVEL ? 2
                : form == SAMPLE_GRADIENT                                                    ? 4
                                                                                             : 3;
    require_count(checker, arguments, count, count + !type->is_cube);
    if (form != SAMPLE_LOAD) {
        const struct expression *state = sample->operands[SAMPLE_STATE] = arguments->values[next++];
        if (state->type->kind != TYPE_SAMPLER_STATE && state->type->kind != TYPE_SAMPLER)
            FAIL(checker, start_of(state), "argument 1 of '%s' needs SamplerState, but this is %s",
                 methods[row].name, NAME_OF(checker, state->type));
    }
    sample->operands[SAMPLE_COORDINATES] =
        convert_argument(checker, arguments, next++,
                         form == SAMPLE_LOAD ? vector_type(SCALAR_INT, 3) : vector_type(SCALAR_FLOAT, width));
    for (int operand = SAMPLE_DETAIL; next < count; operand++)
        sample->operands[operand] = convert_argument(
            checker, arguments, next++, vector_type(SCALAR_FLOAT, form == SAMPLE_GRADIENT ? width : 1));
    if (next < arguments->count)
        sample->operands[SAMPLE_OFFSET] =
            convert_argument(checker, arguments, next, vector_type(SCALAR_INT, 2));
    if (form == SAMPLE_COMPARE || form == SAMPLE_FIND_LEVEL)
        return pick_words(checker, arguments->name, sample, &sample->sampling.channel, 1);
    return cast(checker, arguments->name, sample,
                form == SAMPLE_GATHER ? vector_type(type->element->scalar, 4) : type->element);
}
