/* The arithmetic of #if, in 64 bits. A name that is no macro is 0. */
#include "api/compiler/preprocess/preprocessor.h"

#include <stdlib.h>

struct condition {
    struct compilation *compilation;
    const struct token *token;
};

struct integer {
    uint64_t bits;
    bool is_unsigned;
};

static struct integer read_conditional(struct condition *condition, bool counts);

static _Noreturn void fail_expecting(const struct condition *condition, const char *expected)
{
    fail_at(condition->compilation, condition->token->site, "expected %s in this condition, but found %s",
            expected, token_describe(condition->compilation, condition->token));
}

static bool accept(struct condition *condition, int code)
{
    bool found = condition->token->name->code == code;
    condition->token += found;
    return found;
}

static struct integer read_number(struct condition *condition)
{
    char *suffix;
    uint64_t bits = strtoull(condition->token->name->text, &suffix, 0);
    if (suffix[strspn(suffix, "uUlL")])
        fail_expecting(condition, "a whole number");
    condition->token++;
    return (struct integer){bits, strpbrk(suffix, "uU") != NULL};
}

static struct integer read_operand(struct condition *condition, bool counts)
{
    const struct token *token = condition->token;
    int code = token->name->code;
    if (token->kind == TOKEN_NUMBER)
        return read_number(condition);
    if (token->kind == TOKEN_NAME) {
        if ((++condition->token)->name->code == '(')
            fail_at(condition->compilation, token->site, "'%s' is not a macro that takes arguments",
                    token->name->text);
        return (struct integer){name_is(token->name, "true"), false};
    }
    if (code != '(' && code != '-' && code != '+' && code != '~' && code != '!')
        fail_expecting(condition, "a number or a name");
    condition->token++;
    compilation_enter(condition->compilation, token->site);
    struct integer value =
        code == '(' ? read_conditional(condition, counts) : read_operand(condition, counts);
    compilation_leave(condition->compilation);
    if (code == '(' && !accept(condition, ')'))
        fail_expecting(condition, "')'");
    value.bits = code == '-' ? -value.bits : code == '~' ? ~value.bits : value.bits;
    return code == '!' ? (struct integer){!value.bits, false} : value;
}

static uint64_t quotient(uint64_t a, uint64_t b, bool is_unsigned)
{
    if (b == 0)
        return 0;
    return is_unsigned ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
}

static struct integer apply(int code, struct integer left, struct integer right)
{
    uint64_t a = left.bits, b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    bool is_less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (code) {
    case '+':
        return (struct integer){a + b, is_unsigned};
    case '-':
        return (struct integer){a - b, is_unsigned};
    case '*':
        return (struct integer){a * b, is_unsigned};
    case '/':
        return (struct integer){quotient(a, b, is_unsigned), is_unsigned};
    case '%':
        return (struct integer){a - quotient(a, b, is_unsigned) * b, is_unsigned};
    case '&':
        return (struct integer){a & b, is_unsigned};
    case '|':
        return (struct integer){a | b, is_unsigned};
    case '^':
        return (struct integer){a ^ b, is_unsigned};
    case CODE_SHIFT_LEFT:
        return (struct integer){a << b % 64, left.is_unsigned};
    case CODE_SHIFT_RIGHT:
        return (struct integer){left.is_unsigned ? a >> b % 64 : (uint64_t)((int64_t)a >> b % 64),
                                left.is_unsigned};
    case '<':
        return (struct integer){is_less, false};
    case '>':
        return (struct integer){!is_less && a != b, false};
    case CODE_LESS_EQUAL:
        return (struct integer){is_less || a == b, false};
    case CODE_GREATER_EQUAL:
        return (struct integer){!is_less, false};
    case CODE_EQUAL:
        return (struct integer){a == b, false};
    case CODE_NOT_EQUAL:
        return (struct integer){a != b, false};
    case CODE_AND:
        return (struct integer){a && b, false};
    default:
        return (struct integer){a || b, false};
    }
}

/* `counts` is false on the side of && or || or ?: that is not taken. */
static struct integer read_binary(struct condition *condition, int lowest, bool counts)
{
    struct integer left = read_operand(condition, counts);
    for (int precedence; (precedence = binary_precedence(condition->token->name->code)) >= lowest;) {
        const struct token *sign = condition->token++;
        int code = sign->name->code;
        bool is_decided = left.bits ? code == CODE_OR : code == CODE_AND;
        struct integer right = read_binary(condition, precedence + 1, counts && !is_decided);
        if ((code == '/' || code == '%') && !right.bits && counts)
            fail_at(condition->compilation, sign->site, "this condition divides by zero");
        left = apply(code, left, right);
    }
    return left;
}

static struct integer read_conditional(struct condition *condition, bool counts)
{
    struct integer test = read_binary(condition, 1, counts);
    if (!accept(condition, '?'))
        return test;
    compilation_enter(condition->compilation, condition->token->site);
    struct integer chosen = read_conditional(condition, counts && test.bits);
    if (!accept(condition, ':'))
        fail_expecting(condition, "':'");
    struct integer other = read_conditional(condition, counts && !test.bits);
    compilation_leave(condition->compilation);
    return test.bits ? chosen : other;
}

/* Shader compilers only warn of what follows a whole condition, such as a semicolon. */
bool evaluate_condition(struct compilation *compilation, const struct token *tokens)
{
    return read_conditional(&(struct condition){compilation, tokens}, true).bits != 0;
}
