/* Expressions that may be written: variables, members, swizzles and elements. */
#include "api/compiler/types/checker.h"

static const struct expression *supported(struct checker *checker, const struct expression *value)
{
    const char *feature = innermost_type(value->type)->feature;
    if (feature)
        fail_missing_feature(checker, value->token, feature);
    return value;
}

const struct expression *use_variable(struct checker *checker, const struct token *token,
                                      struct variable *variable)
{
    struct expression *use = new_expression(checker, EXPRESSION_VARIABLE, token, variable->type, 0);
    use->variable = variable;
    variable->is_used = true;
    checker->at.local_uses += variable->storage == STORAGE_LOCAL;
    if (variable->counted_loop) {
        variable->counted_loop->loop->indexes_locals |= checker->at.indexing == INDEXING_LOCALS;
        variable->counted_loop->loop->indexes_objects |= checker->at.indexing == INDEXING_OBJECTS;
    }
    return supported(checker, use);
}

static const struct member *find_member(struct checker *checker, const struct type *type,
                                        const struct token *name)
{
    spend(checker, name, type->member_count / 8);
    for (int i = 0; i < type->member_count; i++)
        if (type->members[i].name->name == name->name)
            return &type->members[i];
    return NULL;
}

static const struct expression *use_member(struct checker *checker, const struct token *name,
                                           const struct expression *object, const struct member *member)
{
    struct expression *use = new_expression(checker, EXPRESSION_MEMBER, name, member->type, 1);
    use->operands[0] = object;
    use->offset = member->offset;
    return supported(checker, use);
}

const struct expression *check_name(struct checker *checker, const struct node *node)
{
    const struct token *name = node->token;
    const struct function *function = checker->at.function;
    const struct symbol *symbol = find_symbol(checker, name, SYMBOL_VARIABLE);
    if (function && function->has_object && !(symbol && symbol->scope)) {
        const struct member *member = find_member(checker, function->owner, name);
        if (member || name_is(name->name, "this")) {
            const struct expression *object = use_variable(checker, name, function->parameters[0].variable);
            return member ? use_member(checker, name, object, member) : object;
        }
    }
    if (!symbol)
        fail_undeclared(checker, name, SYMBOL_VARIABLE);
    return use_variable(checker, name, symbol->variable);
}

const struct expression *pick_words(struct checker *checker, const struct token *token,
                                    const struct expression *value, const uint8_t *words, int count)
{
    struct expression *swizzle =
        new_expression(checker, EXPRESSION_SWIZZLE, token, vector_type(value->type->scalar, count), 1);
    swizzle->operands[0] = value;
    memcpy(swizzle->words, words, (size_t)count);
    return swizzle;
}

/* These give how many words the name picks, or 0 if it is no swizzle of the type. */
static int read_vector_swizzle(const char *text, const struct type *type, uint8_t words[4])
{
    const char *letters = strchr("xyzw", text[0]) ? "xyzw" : "rgba";
    int count = 0;
    for (; *text; text++) {
        const char *letter = strchr(letters, *text);
        if (count == 4 || !letter || letter - letters >= type->size)
            return 0;
        words[count++] = (uint8_t)(letter - letters);
    }
    return count;
}

static int read_matrix_swizzle(const char *text, const struct type *type, uint8_t words[4])
{
    int count = 0;
    for (; *text; text += 2) {
        if (count == 4 || *text++ != '_')
            return 0;
        int base = *text == 'm' ? '0' : '1';
        text += *text == 'm';
        int row = text[0] - base, column = text[0] ? text[1] - base : -1;
        if (row < 0 || row >= type->rows || column < 0 || column >= type->columns)
            return 0;
        words[count++] = (uint8_t)(row * type->columns + column);
    }
    return count;
}

static const struct expression *check_swizzle(struct checker *checker, const struct token *name,
                                              const struct expression *value)
{
    const struct type *type = value->type;
    const char *text = name->name->text;
    uint8_t words[4];
    int count = (type->kind == TYPE_MATRIX ? read_matrix_swizzle : read_vector_swizzle)(text, type, words);
    if (count)
        return pick_words(checker, name, value, words, count);
    if (type->kind == TYPE_MATRIX)
        FAIL(checker, name, "%s has no '%s'; its elements are _m00 to _m%d%d, or _11 to _%d%d",
             NAME_OF(checker, type), text, type->rows - 1, type->columns - 1, type->rows, type->columns);
    FAIL(checker, name, "%s has no '%s'; a swizzle takes up to four letters, all from %.*s or all from %.*s",
         NAME_OF(checker, type), text, type->size, "xyzw", type->size, "rgba");
}

const struct expression *check_member(struct checker *checker, const struct node *node)
{
    const struct token *name = node->token;
    const struct expression *object = check_expression(checker, node->first);
    const struct type *type = object->type;
    if (is_numeric(type))
        return check_swizzle(checker, name, object);
    if (type->kind == TYPE_ARRAY && (name_is(name->name, "Length") || name_is(name->name, "length")))
        return new_constant(checker, name, SCALAR_INT, (uint32_t)type->length);
    const struct member *member = find_member(checker, type, name);
    if (member)
        return use_member(checker, name, object, member);
    struct suggestion suggestion = {.wrong = name->name->text};
    for (int i = 0; i < type->member_count; i++)
        suggestion_offer(&suggestion, type->members[i].name->name->text);
    FAIL(checker, name, "%s has no member named '%s'%s", NAME_OF(checker, type), name->name->text,
         did_you_mean(checker->compilation, &suggestion));
}

static bool is_part(const struct expression *value)
{
    return value->kind == EXPRESSION_MEMBER || value->kind == EXPRESSION_SWIZZLE ||
           value->kind == EXPRESSION_INDEX;
}

static const struct expression *whole_of(struct checker *checker, const struct expression *value)
{
    for (; is_part(value); value = value->operands[0])
        spend(checker, value->token, 1);
    return value;
}

const struct expression *check_index(struct checker *checker, const struct node *node)
{
    const struct expression *object = check_expression(checker, node->first),
                            *whole = whole_of(checker, object);
    const struct type *type = object->type;
    if (type->kind == TYPE_TEXTURE) {
        const struct expression *parts[] = {convert(checker, check_expression(checker, node->second),
                                                    vector_type(SCALAR_INT, 2), "a texel's place"),
                                            new_constant(checker, node->token, SCALAR_INT, 0)};
        const struct expression *place =
            construct(checker, node->token, vector_type(SCALAR_INT, 3), parts, 2);
        return check_texture_method(checker, object, &(struct arguments){node->token, &place, 1});
    }
    if (type->kind != TYPE_ARRAY && !is_numeric(type))
        FAIL(checker, node->token, "only arrays, matrices and vectors can be indexed, but this is %s",
             NAME_OF(checker, type));

    bool is_table = whole->kind == EXPRESSION_VARIABLE && type->kind == TYPE_ARRAY &&
                    is_numeric(innermost_type(type)) &&
                    (whole->variable->storage == STORAGE_UNIFORM ||
                     (whole->variable->storage == STORAGE_STATIC && whole->variable->is_const));
    int outer = checker->at.indexing;
    checker->at.indexing = type->has_objects ? INDEXING_OBJECTS : is_table ? outer : INDEXING_LOCALS;
    const struct expression *index = check_expression(checker, node->second);
    checker->at.indexing = outer;

    const struct type *element = type->kind == TYPE_ARRAY ? type->element
                                 : type->kind == TYPE_MATRIX
                                     ? numeric_type(TYPE_VECTOR, type->scalar, 1, type->columns)
                                     : scalar_type(type->scalar);
    struct expression *use = new_expression(checker, EXPRESSION_INDEX, node->token, element, 2);
    use->operands[0] = object;
    use->operands[1] =
        convert(checker, index, scalar_type(index->type->scalar == SCALAR_UINT ? SCALAR_UINT : SCALAR_INT),
                "an index");
    return use;
}

const char *why_unwritable(struct checker *checker, const struct expression *target)
{
    for (; is_part(target); target = target->operands[0]) {
        for (int i = 1; target->kind == EXPRESSION_SWIZZLE && i < target->type->size; i++)
            if (memchr(target->words, target->words[i], (size_t)i))
                return "a swizzle that repeats a component cannot be assigned to";
    }
    if (target->kind != EXPRESSION_VARIABLE)
        return "only a variable, or a part of one, can be assigned to";
    if (target->variable->is_const)
        return compilation_format(checker->compilation, "'%s' is const, so it cannot be changed",
                                  target->token->name->text);
    return NULL;
}

void add_write(struct checker *checker, struct variable *variable, int first, int count)
{
    struct write *write = NEW(checker->compilation, struct write);
    *write = (struct write){variable, first, count, checker->at.writes};
    checker->at.writes = write;
    variable->is_written = true;
    spend(checker, variable->name, 1);
}

/* Narrows `first` and `count`, within the whole variable, and says whether they are exactly the target's. */
static bool find_words(const struct expression *target, int *first, int *count)
{
    if (!is_part(target))
        return true;
    if (!find_words(target->operands[0], first, count) || target->kind != EXPRESSION_MEMBER)
        return false;
    *first += target->offset;
    *count = target->type->size;
    return true;
}

void record_write(struct checker *checker, const struct expression *target)
{
    const char *reason = why_unwritable(checker, target);
    if (reason)
        FAIL(checker, start_of(target), "%s", reason);
    struct variable *variable = whole_of(checker, target)->variable;
    int first = 0, count = variable->type->size;
    if (target->kind == EXPRESSION_SWIZZLE && find_words(target->operands[0], &first, &count)) {
        for (int i = 0; i < target->type->size; i++)
            add_write(checker, variable, first + target->words[i], 1);
    } else {
        first = 0;
        find_words(target, &first, &count);
        add_write(checker, variable, first, count);
    }
}
