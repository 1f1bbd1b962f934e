#include "api/shaderlab/subshaders.h"

#include "api/shaderlab/passes.h"
#include "api/shaderlab/program/compile.h"

enum { MAX_SUBSHADERS = 64 };

struct candidate {
    struct lab_subshader subshader;
    struct lab_obstacle obstacle;
};

static void find_block_obstacles(struct lab_programs *programs, const struct lab_block *subshader)
{
    for (const struct lab_block *block = subshader; block; block = lab_block_after(block, subshader))
        if (block->kind == BLOCK_UNSUPPORTED)
            lab_programs_obstruct(programs, (struct lab_obstacle){.feature = block->text, block->place});
    const struct lab_tag *pipeline = lab_tag_find(subshader->tags, "RenderPipeline");
    if (pipeline && *pipeline->value)
        lab_programs_obstruct(programs,
                              (struct lab_obstacle){.feature = "the URP or HDRP package", pipeline->place});
}

/* Only the compiler can tell whether a type such as sampler3D is really used. Any other fault is left for the
 * compilation that needs the pass. */
static bool find_language_obstacle(struct lab_programs *programs, const struct lab_subshader *subshader)
{
    struct lab_builder *builder = programs->sources->builder;
    for (int i = 0; i < subshader->pass_count && !programs->obstacle.feature; i++) {
        const struct lab_pass *pass = &subshader->passes[i];
        if (!pass->program || !pass->program->names_unsupported || pass->is_unused)
            continue;
        struct problem problem = {0};
        struct lab_context quiet = {builder->context->limits, builder->context->work, &problem, NULL};
        struct lab_variant variant;
        char feature[96];
        lab_variant_choose(&variant, pass->program, &(struct lab_keywords){0});
        if (lab_variant_try(&variant, &quiet, feature, sizeof feature))
            continue;
        if (problem.fault != FAULT_BAD_SHADER) {
            *builder->problem = problem;
            return false;
        }
        if (!*feature)
            return true;
        struct place place = {lab_format(builder, "%s", problem.file), problem.line, problem.column};
        programs->obstacle = (struct lab_obstacle){.feature = lab_format(builder, "%s", feature), place};
        return place.file && programs->obstacle.feature;
    }
    return true;
}

static bool add_sources(struct lab_programs *programs, struct lab_block *root, int *subshader_count)
{
    struct lab_builder *builder = programs->sources->builder;
    for (struct lab_block *block = root->first; block; block = lab_block_after(block, root)) {
        if (block->kind == BLOCK_SUBSHADER &&
            !lab_within(builder, block->place, ++*subshader_count, MAX_SUBSHADERS, "SubShaders"))
            return false;
        if (block->kind != BLOCK_PROGRAM && block->kind != BLOCK_INCLUDE)
            continue;
        programs->has_language[block->is_hlsl] |= block->kind == BLOCK_PROGRAM;
        block->source = lab_sources_add(programs->sources, &block->code);
        if (!block->source)
            return false;
    }
    return true;
}

/* A SubShader that only shuns OpenGL is better than none. */
static bool keep_usable(struct lab_builder *builder, const struct candidate *candidates, int count)
{
    struct lab_subshader *kept = LAB_NEW(builder, struct lab_subshader, count);
    if (!kept)
        return false;
    bool any_clear = false;
    for (int i = 0; i < count; i++)
        any_clear |= !candidates[i].obstacle.feature;
    struct lab_shader *shader = builder->shader;
    for (int i = 0; i < count; i++) {
        struct lab_obstacle obstacle = candidates[i].obstacle;
        bool is_kept = !obstacle.feature || (obstacle.is_platform && !any_clear);
        if (obstacle.feature && shader->subshader_count == 0)
            lab_warn(builder, obstacle.place, "this SubShader needs %s, %s", obstacle.feature,
                     is_kept ? "but is tried, as there is no other" : "so it is skipped");
        if (is_kept)
            kept[shader->subshader_count++] = candidates[i].subshader;
    }
    shader->subshaders = kept;
    return shader->subshader_count > 0 ||
           shader_fault(builder->problem, candidates[0].obstacle.place,
                        "this needs %s, which rasterd does not support, and no other SubShader can run",
                        candidates[0].obstacle.feature);
}

bool lab_read_subshaders(struct lab_sources *sources, struct lab_block *root)
{
    struct lab_builder *builder = sources->builder;
    struct lab_programs programs = {.sources = sources};
    struct candidate candidates[MAX_SUBSHADERS];
    int total = 0, count = 0;
    if (!add_sources(&programs, root, &total))
        return false;
    for (const struct lab_block *block = root->first; block; block = lab_block_after(block, root)) {
        if (block->kind != BLOCK_SUBSHADER)
            continue;
        struct candidate *candidate = &candidates[count++];
        programs.obstacle = (struct lab_obstacle){0};
        find_block_obstacles(&programs, block);
        if (!programs.obstacle.feature &&
            (!lab_read_passes(&programs, block, &candidate->subshader) ||
             (total > 1 && !find_language_obstacle(&programs, &candidate->subshader))))
            return false;
        candidate->obstacle = programs.obstacle;
    }
    if (count > 0)
        return keep_usable(builder, candidates, count);
    return builder->shader->fallback ||
           shader_fault(builder->problem, root->place, "this shader has neither a SubShader nor a Fallback");
}
