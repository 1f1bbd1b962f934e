/* A stretch is straight code, so registers are chosen in one walk: when none is free, the value that is
 * needed last gives up its own. Each operation is issued for every vector of the bundle before the next. */
#include "renderer/native/operations.h"

#include <stdlib.h>

enum { MAX_REGISTERS = 32, FREE = -1 };

/* A term in one vector of the bundle. A constant or a uniform serves them all. */
struct holding {
    struct x86_operand in_register, in_memory;
};

struct bank {
    enum x86_space space;
    int first, end;
    int holders[MAX_REGISTERS], next_uses[MAX_REGISTERS];
    uint32_t locked; /* by the instruction in hand */
};

struct allocation {
    struct x86_program *program;
    const struct operations *operations;
    struct holding *holdings;
    struct bank vectors, masks;
    uint32_t *free_spills, spill_bytes;
    int free_spill_count;
    int width, vector, now; /* times count the bundle's instructions, without its moves */
};

struct source {
    int holder; /* FREE if there is no such source */
    int next_use;
    struct bank *bank;
};

static struct bank *bank_of(struct allocation *a, int term)
{
    return a->program->avx512 && a->operations->terms[term].is_mask ? &a->masks : &a->vectors;
}

static struct source source_of(struct allocation *a, int term, int next_operation)
{
    if (term == NO_TERM)
        return (struct source){.holder = FREE};
    bool shared = a->operations->terms[term].home.space >= X86_WORDS;
    int vector = shared ? 0 : a->vector;
    int next_use = shared && a->vector + 1 < a->width ? a->now + 1
                   : next_operation == NEVER          ? INT32_MAX
                                                      : next_operation * a->width + vector;
    return (struct source){term * a->width + vector, next_use, bank_of(a, term)};
}

static void move(struct allocation *a, struct x86_operand to, struct x86_operand from)
{
    x86_append(a->program, (struct x86_instruction){.op = X86_MOVE, .to = to, .from[1] = from});
}

static void evict(struct allocation *a, struct bank *bank, int number)
{
    struct holding *holding = &a->holdings[bank->holders[number]];
    if (!holding->in_memory.space) {
        uint32_t at = a->free_spill_count ? a->free_spills[--a->free_spill_count] : a->spill_bytes;
        if (at == a->spill_bytes)
            a->spill_bytes += 4 * x86_lanes(a->program);
        holding->in_memory = (struct x86_operand){X86_SPILLS, 0, at};
        move(a, holding->in_memory, holding->in_register);
    }
    holding->in_register.space = X86_NOWHERE;
    bank->holders[number] = FREE;
}

/* A value that is in memory already leaves without a store, so it counts as further away. */
static int64_t distance(const struct allocation *a, const struct bank *bank, int number)
{
    if (bank->holders[number] == FREE)
        return INT64_MAX;
    return ((int64_t)bank->next_uses[number] - a->now) *
           (a->holdings[bank->holders[number]].in_memory.space ? 3 : 1);
}

static struct x86_operand take_register(struct allocation *a, struct bank *bank)
{
    int best = bank->first;
    int64_t furthest = INT64_MIN;
    for (int number = bank->first; number < bank->end && furthest < INT64_MAX; number++)
        if (!(bank->locked >> number & 1) && distance(a, bank, number) > furthest) {
            best = number;
            furthest = distance(a, bank, number);
        }
    if (bank->holders[best] != FREE)
        evict(a, bank, best);
    bank->locked |= 1u << best;
    return (struct x86_operand){bank->space, 0, best};
}

static void hold(struct allocation *a, struct source source, struct x86_operand in_register)
{
    a->holdings[source.holder].in_register = in_register;
    source.bank->holders[in_register.at] = source.holder;
    source.bank->next_uses[in_register.at] = source.next_use;
}

static bool is_resident(const struct allocation *a, struct source source)
{
    return source.holder != FREE && a->holdings[source.holder].in_register.space;
}

static struct x86_operand load(struct allocation *a, struct source source)
{
    if (source.holder == FREE)
        return (struct x86_operand){0};
    struct holding *holding = &a->holdings[source.holder];
    if (!is_resident(a, source)) {
        hold(a, source, take_register(a, source.bank));
        move(a, holding->in_register, holding->in_memory);
    }
    return holding->in_register;
}

static bool must_load(const struct allocation *a, struct source source)
{
    return source.bank == &a->masks ||
           (!a->program->avx512 && a->holdings[source.holder].in_memory.space == X86_WORDS);
}

static bool has_spare_registers(const struct bank *bank)
{
    int count = 0;
    for (int number = bank->first; number < bank->end; number++)
        count += bank->holders[number] == FREE;
    return count >= 2;
}

/* For the one source that may stay in memory. */
static struct x86_operand load_if_worthwhile(struct allocation *a, struct source source)
{
    if (source.holder == FREE || is_resident(a, source) || must_load(a, source) ||
        (source.next_use - a->now <= 4 * a->width && has_spare_registers(source.bank)))
        return load(a, source);
    return a->holdings[source.holder].in_memory;
}

/* Of two sources that could each take the place of the memory operand, whether `first` should. */
static bool suits_memory_better(const struct allocation *a, struct source first, struct source second)
{
    if (is_resident(a, first) || must_load(a, first))
        return false;
    return is_resident(a, second) || must_load(a, second) || first.next_use > second.next_use;
}

static void after_use(struct allocation *a, struct source source)
{
    if (source.holder == FREE)
        return;
    struct holding *holding = &a->holdings[source.holder];
    if (is_resident(a, source))
        source.bank->next_uses[holding->in_register.at] = source.next_use;
    if (source.next_use != INT32_MAX)
        return;
    if (is_resident(a, source))
        source.bank->holders[holding->in_register.at] = FREE;
    if (holding->in_memory.space == X86_SPILLS)
        a->free_spills[a->free_spill_count++] = holding->in_memory.at;
    *holding = (struct holding){0};
}

static void swap(struct source *a, struct source *b)
{
    struct source first = *a;
    *a = *b;
    *b = first;
}

/* The instruction overwrites one of its sources: one that dies here, or else a copy. */
static void place_mad(struct allocation *a, struct source sources[3], struct x86_instruction *instruction)
{
    int overwritten = 0, best = -1;
    for (int k = 0; k < 3; k++) {
        bool dies = sources[k].next_use == INT32_MAX;
        int merit = is_resident(a, sources[k]) ? (dies ? 3 : 0) : (must_load(a, sources[k]) || dies ? 2 : 1);
        if (merit > best) {
            best = merit;
            overwritten = k;
        }
    }
    if (overwritten == 1)
        swap(&sources[0], &sources[1]);
    struct source *target = &sources[overwritten == 2 ? 2 : 0];
    struct source first = sources[1], second = sources[overwritten == 2 ? 0 : 2];
    bool swapped = suits_memory_better(a, first, second);
    if (swapped)
        swap(&first, &second);
    instruction->op = overwritten == 2 ? X86_MAD_231 : swapped ? X86_MAD_132 : X86_MAD_213;
    instruction->from[0] = load(a, first);
    instruction->from[1] = load_if_worthwhile(a, second);
    const struct holding *holding = &a->holdings[target->holder];
    if (is_resident(a, *target) && target->next_use == INT32_MAX) {
        instruction->to = holding->in_register;
    } else {
        instruction->to = take_register(a, &a->vectors);
        move(a, instruction->to, is_resident(a, *target) ? holding->in_register : holding->in_memory);
    }
}

static void place_sources(struct allocation *a, struct source sources[3], struct x86_instruction *instruction)
{
#define COMMUTES(name, commutes, latency) commutes,
    static const bool commutes[X86_OP_COUNT] = {X86_OPS(COMMUTES)};
    bool compares = instruction->op == X86_COMPARE;
    if ((commutes[instruction->op] || compares) && suits_memory_better(a, sources[0], sources[1])) {
        swap(&sources[0], &sources[1]);
        /* Each ordering and its mirror image add up to this. */
        if (compares && instruction->immediate != X86_EQUAL && instruction->immediate != X86_NOT_EQUAL)
            instruction->immediate = X86_LESS + X86_GREATER - instruction->immediate;
    }
    instruction->from[0] = load(a, sources[0]);
    instruction->from[2] = load(a, sources[2]);
    instruction->from[1] = load_if_worthwhile(a, sources[1]);
}

static void store(struct allocation *a, struct source source, struct x86_operand to)
{
    to.vector = a->vector;
    move(a, to, load(a, source));
    if (!a->holdings[source.holder].in_memory.space)
        a->holdings[source.holder].in_memory = to;
    after_use(a, source);
}

static void issue(struct allocation *a, const struct operation *operation)
{
    struct source sources[3];
    a->vectors.locked = a->masks.locked = 0;
    for (int k = 0; k < 3; k++) {
        sources[k] = source_of(a, operation->sources[k], operation->next_uses[k]);
        if (is_resident(a, sources[k]))
            sources[k].bank->locked |= 1u << a->holdings[sources[k].holder].in_register.at;
    }
    if (operation->op == X86_MOVE) {
        store(a, sources[0], operation->stored);
        return;
    }
    struct x86_instruction instruction = {.op = operation->op, .immediate = operation->immediate};
    (operation->op == X86_MAD_231 ? place_mad : place_sources)(a, sources, &instruction);
    /* A source's register may serve for the result, but its spill slot must last until the instruction has
     * read it, so that is released after any eviction. */
    struct source result = source_of(a, operation->result, operation->first_use);
    for (int k = 0; k < 3 && result.holder != FREE && !instruction.to.space; k++)
        if (is_resident(a, sources[k]) && sources[k].next_use == INT32_MAX && sources[k].bank == result.bank)
            instruction.to = a->holdings[sources[k].holder].in_register;
    if (result.holder != FREE && !instruction.to.space)
        instruction.to = take_register(a, result.bank);
    for (int k = 0; k < 3; k++)
        after_use(a, sources[k]);
    if (result.holder != FREE)
        hold(a, result, instruction.to);
    else
        instruction.immediate = a->vector;
    x86_append(a->program, instruction);
}

void allocate_registers(struct x86_program *program, const struct operations *operations, int width)
{
    size_t count = (size_t)operations->term_count * width;
    struct allocation a = {.program = program,
                           .operations = operations,
                           .holdings = calloc(count + 1, sizeof *a.holdings),
                           .vectors = {.space = X86_VECTOR, .end = program->avx512 ? 32 : 16},
                           .masks = {.space = X86_MASK, .first = 1, .end = 8}, /* k0 cannot mask a blend */
                           .free_spills = calloc(count + 1, sizeof *a.free_spills),
                           .width = width};
    if (a.holdings && a.free_spills) {
        for (int number = 0; number < MAX_REGISTERS; number++)
            a.vectors.holders[number] = a.masks.holders[number] = FREE;
        for (size_t holder = 0; holder < count; holder++) {
            a.holdings[holder].in_memory = operations->terms[holder / width].home;
            a.holdings[holder].in_memory.vector = holder % width;
        }
        for (int k = operations->first; k < operations->count; k++)
            for (a.vector = 0; a.vector < width; a.vector++) {
                a.now = k * width + a.vector;
                issue(&a, &operations->list[k]);
            }
        if (program->spill_bytes < a.spill_bytes)
            program->spill_bytes = a.spill_bytes;
    } else {
        program->failed = true;
    }
    free(a.holdings);
    free(a.free_spills);
}
