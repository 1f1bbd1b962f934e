/* From a parsed file to a shader: its own passes, those that it borrows, and its fallback. */
#include "api/source/names.h"
#include "api/source/passes.h"

#include <stdio.h>

struct gathered_passes {
    struct source_pass *passes; /* with room for max_passes */
    int count;
};

static bool convert_tags(struct load *load, const struct lab_tag *first, struct tags *tags)
{
    size_t count = 0;
    for (const struct lab_tag *tag = first; tag; tag = tag->next)
        count++;
    struct tag *items = LOAD_NEW(load, struct tag, count + 1);
    *tags = (struct tags){items, 0};
    for (const struct lab_tag *tag = first; items && tag; tag = tag->next)
        items[tags->count++] = (struct tag){tag->name, tag->value};
    return items != NULL;
}

static void describe_nearest(char *text, size_t size, const char *nearest, const char *otherwise)
{
    snprintf(text, size, nearest ? "; did you mean \"%.100s\"?" : "%s", nearest ? nearest : otherwise);
}

static bool gather(struct gathered_passes *gathered, struct source_shader *owner, const struct lab_pass *pass,
                   int depth);

/* As in Unity, the passes come from the first SubShader that has the name. */
static bool gather_lent(struct gathered_passes *gathered, struct source_shader *asker,
                        const struct lab_pass *use, int depth)
{
    struct problem *problem = asker->set->load->problem;
    const struct shader *found;
    char hint[160];
    if (depth > SHADER_MAX_FALLBACKS)
        return shader_fault(problem, use->place, "this UsePass leads round in a circle");
    if (!source_find(asker, use->lender, NULL, &found))
        return false;
    if (!found || !found->source) {
        describe_nearest(hint, sizeof hint, found ? NULL : source_nearest(asker, use->lender),
                         "; send its .shader file too, or put it beside this one");
        return shader_fault(problem, use->place, "UsePass finds no ShaderLab shader named \"%.200s\"%s",
                            use->lender, hint);
    }
    const struct lab_shader *lender = found->source->lab;
    struct suggestion nearest = {.wrong = use->name};
    int before = gathered->count;
    for (int k = 0; k < lender->subshader_count && gathered->count == before; k++)
        for (int i = 0; i < lender->subshaders[k].pass_count; i++) {
            const struct lab_pass *pass = &lender->subshaders[k].passes[i];
            if (pass == use)
                continue;
            suggestion_offer(&nearest, pass->name);
            if (tag_matches(pass->name, use->name) && !gather(gathered, found->source, pass, depth + 1))
                return false;
        }
    describe_nearest(hint, sizeof hint, nearest.best, "");
    return gathered->count > before ||
           shader_fault(problem, use->place, "\"%.200s\" has no pass named \"%.100s\"%s", use->lender,
                        use->name, hint);
}

static bool gather(struct gathered_passes *gathered, struct source_shader *owner, const struct lab_pass *pass,
                   int depth)
{
    struct load *load = owner->set->load;
    if (pass->kind == LAB_USE)
        return gather_lent(gathered, owner, pass, depth);
    if (!LIMIT_CHECK(load->limits, max_passes, gathered->count + 1, load->problem))
        return shader_fault_place(load->problem, pass->place);
    gathered->passes[gathered->count++] = (struct source_pass){pass, owner};
    return true;
}

static bool link_subshader(struct source_shader *source, const struct lab_subshader *written,
                           struct subshader *subshader)
{
    struct load *load = source->set->load;
    struct gathered_passes gathered = {LOAD_NEW(load, struct source_pass, (size_t)load->limits->max_passes),
                                       0};
    if (!gathered.passes || !convert_tags(load, written->tags, &subshader->tags))
        return false;
    for (int i = 0; i < written->pass_count; i++)
        if (!gather(&gathered, source, &written->passes[i], 0))
            return false;
    struct shader_pass *passes = LOAD_NEW(load, struct shader_pass, (size_t)gathered.count + 1);
    for (int i = 0; passes && i < gathered.count; i++)
        passes[i] = source_pass_model(&gathered.passes[i]);
    subshader->queue = written->queue;
    subshader->passes = passes;
    subshader->pass_count = gathered.count;
    return passes != NULL;
}

static bool link(struct source_shader *source, int depth);

static bool link_fallback(struct source_shader *source, int depth)
{
    struct load *load = source->set->load;
    const struct lab_shader *lab = source->lab;
    const struct shader *found;
    char complaint[200] = "leads round in a circle", hint[160];
    if (!source_find(source, lab->fallback, source, &found))
        return false;
    if (!found) {
        describe_nearest(hint, sizeof hint, source_nearest(source, lab->fallback), "");
        snprintf(complaint, sizeof complaint, "is unknown%s", hint);
    } else if (!found->source || (found->source->state != SOURCE_LINKING && depth < SHADER_MAX_FALLBACKS)) {
        source->shader.fallback = found;
        return !found->source || link(found->source, depth + 1);
    }
    struct place place = lab->fallback_place;
    if (!lab->subshader_count)
        return shader_fault(load->problem, place, "there is no SubShader, and the fallback \"%.200s\" %s",
                            lab->fallback, complaint);
    warnings_add(load->warnings, "%s:%d:%d: the fallback \"%.100s\" %s", place.file, place.line, place.column,
                 lab->fallback, complaint);
    return true;
}

static bool link(struct source_shader *source, int depth)
{
    if (source->state != SOURCE_UNLINKED)
        return true;
    source->state = SOURCE_LINKING;
    struct load *load = source->set->load;
    const struct lab_shader *lab = source->lab;
    struct subshader *subshaders = LOAD_NEW(load, struct subshader, (size_t)lab->subshader_count + 1);
    if (!subshaders)
        return false;
    subshaders->queue = QUEUE_UNSET;
    source->shader.subshaders = subshaders;
    source->shader.subshader_count = max_int(lab->subshader_count, 1);
    for (int i = 0; i < lab->warnings.count; i++)
        warnings_add(load->warnings, "%s", lab->warnings.texts[i]);
    for (int i = 0; i < lab->subshader_count; i++)
        if (!link_subshader(source, &lab->subshaders[i], &subshaders[i]))
            return false;
    if (lab->fallback && !link_fallback(source, depth))
        return false;
    source->state = SOURCE_LINKED;
    return true;
}

bool source_link(struct source_shader *source)
{
    return link(source, 0);
}
