#include "api/shaderlab/program/variant.h"

#include "api/shaderlab/program/program.h"

unsigned lab_program_engine_keywords(const struct lab_program *program)
{
    unsigned bits = 0;
    for (const struct keyword_set *set = program->sets.first; set; set = set->next)
        for (int i = 0; i < set->count && set->count > 1; i++)
            bits |= set->keywords[i].engine;
    return bits;
}

static bool is_on(const struct keyword *keyword, const struct lab_keywords *on)
{
    for (int i = 0; i < on->count && keyword->name; i++)
        if (on->names[i] && strcmp(on->names[i], keyword->name) == 0)
            return true;
    return keyword->engine & on->engine;
}

/* As in Unity: a keyword that is on; failing that, none; and where a set must have one, its first. */
static int choose(const struct keyword_set *set, const struct lab_keywords *on)
{
    int otherwise = 0;
    for (int i = 0; i < set->count; i++) {
        if (is_on(&set->keywords[i], on))
            return i;
        if (!set->keywords[i].name)
            otherwise = i;
    }
    return otherwise;
}

void lab_variant_choose(struct lab_variant *variant, const struct lab_program *program,
                        const struct lab_keywords *keywords)
{
    *variant = (struct lab_variant){.program = program, .gamma = keywords->gamma};
    uint8_t *choice = variant->choices;
    for (const struct keyword_set *set = program->sets.first; set; set = set->next)
        *choice++ = (uint8_t)choose(set, keywords);
}

int lab_variant_keywords(const struct lab_variant *variant, const char *names[LAB_MAX_KEYWORD_SETS])
{
    int count = 0;
    const uint8_t *choice = variant->choices;
    for (const struct keyword_set *set = variant->program->sets.first; set; set = set->next, choice++)
        if (set->keywords[*choice].name)
            names[count++] = set->keywords[*choice].name;
    return count;
}

void lab_variant_key(const struct lab_variant *variant, uint8_t key[LAB_DIGEST_BYTES])
{
    const struct lab_program *program = variant->program;
    const int numbers[] = {program->index, variant->gamma};
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, sizeof program->shader->digest, program->shader->digest);
    sha256_update(&hash, sizeof numbers, (const uint8_t *)numbers);
    sha256_update(&hash, (size_t)program->sets.count, variant->choices);
    sha256_digest(&hash, LAB_DIGEST_BYTES, key);
}
