#include "api/shaderlab/shaderlab.h"

#include "api/shaderlab/embedded/stock.h"
#include "api/shaderlab/subshaders.h"

#include <stdlib.h>

struct lab_shader *shaderlab_parse(const struct source_text *file, const struct lab_finder *finder,
                                   const struct lab_context *context)
{
    struct lab_builder builder;
    struct lab_sources sources;
    if (!lab_builder_start(&builder, context))
        return NULL;
    struct lab_shader *shader = builder.shader;
    struct lab_block *root =
        lab_sources_start(&sources, &builder, file, finder) ? lab_read_blocks(&builder, &sources.file) : NULL;
    if (!root || !lab_read_subshaders(&sources, root) || !lab_sources_finish(&sources)) {
        lab_shader_destroy(shader);
        return NULL;
    }
    shader->size_bytes = arena_used(shader->memory);
    return shader;
}

bool shaderlab_is_stock(const char *name)
{
    return stock_find(name) != NULL;
}

const char *shaderlab_nearest_stock(const char *wrong)
{
    return stock_nearest(wrong);
}

struct lab_shader *shaderlab_parse_stock(const char *name, const struct lab_context *context)
{
    const struct stock *stock = stock_find(name);
    char *text = stock_text(stock);
    if (!text) {
        problem_out_of_memory(context->problem);
        return NULL;
    }
    struct source_text file = {{(const uint8_t *)text, strlen(text)}, .start = {name, 1, 1}};
    struct lab_shader *shader = shaderlab_parse(&file, NULL, context);
    free(text);
    for (int i = 0; shader && i < shader->subshaders->pass_count; i++) {
        struct lab_pass *pass = (struct lab_pass *)&shader->subshaders->passes[i];
        if (pass->light_mode == PASS_FORWARD_ADD)
            pass->name = stock_added_pass_name(stock);
    }
    return shader;
}
