#include "api/shader/shader.h"
#include "renderer/programs/builtin.h"

const char *const mode_names[] = {"opaque", "cutout", "transparent", "additive", NULL};

static const struct {
    const char *name, *program;
    enum mode mode;
} stock_shaders[] = {
    {"Diffuse", "Lambert", MODE_OPAQUE},
    {"Specular", "BlinnPhong", MODE_OPAQUE},
    {"VertexLit", "Lambert", MODE_OPAQUE},
    {"Reflective/VertexLit", "Reflection", MODE_OPAQUE},
    {"Transparent/VertexLit", "Lambert", MODE_TRANSPARENT},
    {"Transparent/Cutout/VertexLit", "Lambert", MODE_CUTOUT},
};

struct shader shader_of_program(const struct program *program, int mode)
{
    return (struct shader){.name = program->name, .program = program, .mode = mode};
}

bool shader_find_stock(const char *name, struct shader *shader)
{
    for (size_t i = 0; i < COUNT_OF(stock_shaders); i++)
        if (tag_matches(name, stock_shaders[i].name)) {
            *shader = shader_of_program(program_find(stock_shaders[i].program), (int)stock_shaders[i].mode);
            return true;
        }
    return false;
}

bool shader_fallbacks_end(const struct shader *shader)
{
    for (int depth = 0; shader && depth <= SHADER_MAX_FALLBACKS; depth++)
        shader = shader->fallback;
    return !shader;
}

/* The fallback of a shader with no passes; otherwise NULL. */
static const struct shader *stand_in(const struct shader *shader)
{
    return shader->program || shader->subshaders->pass_count ? NULL : shader->fallback;
}

const struct shader *shader_drawn(const struct shader *shader)
{
    while (stand_in(shader))
        shader = stand_in(shader);
    return shader;
}

static const char *subshader_tag(const struct shader *shader, const struct subshader *subshader,
                                 const char *name)
{
    const char *value = tags_find(subshader->tags, name);
    return value ? value : tags_find(shader->tags, name);
}

const char *shader_tag(const struct shader *shader, const char *name)
{
    const char *value = NULL;
    for (; !value && shader && !shader->program; shader = stand_in(shader))
        value = subshader_tag(shader, shader->subshaders, name);
    return value;
}

int shader_queue(const struct shader *shader)
{
    int queue = QUEUE_UNSET;
    for (; queue == QUEUE_UNSET && shader && !shader->program; shader = stand_in(shader))
        queue = shader->subshaders->queue;
    return queue;
}

const struct subshader *shader_choose_subshader(const struct shader **shader, const char *tag,
                                                const char *value)
{
    for (; *shader && !(*shader)->program; *shader = (*shader)->fallback)
        for (int i = 0; i < (*shader)->subshader_count; i++) {
            const struct subshader *subshader = &(*shader)->subshaders[i];
            if (tag ? tag_matches(value, subshader_tag(*shader, subshader, tag)) : subshader->pass_count > 0)
                return subshader;
        }
    return NULL;
}

static void include_program(struct program_set *set, const struct program *program)
{
    for (int i = 0; i < set->count; i++)
        if (set->programs[i] == program)
            return;
    if (program && set->count < SHADER_MAX_PROGRAMS)
        set->programs[set->count++] = program;
}

void shader_collect_programs(const struct shader *shader, struct program_set *set)
{
    for (; shader; shader = shader->fallback) {
        for (int k = 0; k < shader->subshader_count; k++)
            for (int i = 0; i < shader->subshaders[k].pass_count; i++)
                if (!shader->source)
                    include_program(set, shader->subshaders[k].passes[i].pass.program);
        include_program(set, shader->program);
        if (shader->program && shader->program->first_pass)
            include_program(set, program_find(shader->program->first_pass));
    }
}
