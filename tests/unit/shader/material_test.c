/* The shader model, filled in with no JSON, as a ShaderLab parser does. */
#include "api/shader/material.h"
#include "renderer/programs/builtin.h"

#include <criterion/criterion.h>
#include <string.h>

static struct material_context context;

static void open_context(void)
{
    context = (struct material_context){.arena = arena_create(1 << 20)};
}

static void close_context(void)
{
    arena_destroy(context.arena);
}

TestSuite(shader_model, .init = open_context, .fini = close_context);

static struct shader_pass pass_of(const char *program)
{
    return (struct shader_pass){.pass = {.program = program_find(program), .state = render_state_default()}};
}

static struct material_spec spec_of(const struct shader *shader)
{
    return (struct material_spec){.name = "test", .shader = shader, .queue = QUEUE_UNSET, .mode = MODE_UNSET};
}

static bool has_cutoff(const struct value_source *self, const char *name)
{
    (void)self;
    return strcmp(name, "_Cutoff") == 0;
}

static bool set_cutoff(const struct value_source *self, const struct program *program, bool uses_alpha,
                       union value *values)
{
    (void)self;
    value_named(program, values, "_Cutoff")->number = 0.25f;
    return uses_alpha;
}

static bool cull_front(const struct shader_pass *self, const struct material_spec *material,
                       struct pass *copy)
{
    copy->state.cull = CULL_FRONT;
    return self->source == material->shader;
}

Test(shader_model, a_material_takes_tags_values_and_its_fallbacks_caster)
{
    struct shader fallback, shader;
    cr_assert(shader_find_stock("diffuse", &fallback));
    struct shader_pass pass = pass_of("Unlit");
    pass.specialize = cull_front;
    pass.source = &shader;
    struct subshader subshader = {{&(struct tag){"rendertype", "Leaf"}, 1}, 2451, &pass, 1};
    shader = (struct shader){.subshaders = &subshader, .subshader_count = 1, .fallback = &fallback};
    struct material_spec spec = spec_of(&shader);
    pass.overrides = &(struct value_source){has_cutoff, set_cutoff};
    pass.pass.cutout = true;

    struct built_material built;
    cr_assert(material_build(&context, &spec, &built));
    const struct pass *passes = built.material.passes;
    cr_assert(built.material.queue == 2451 && built.material.pass_count == 2);
    cr_assert_str_eq(built.material.render_type, "Leaf");
    cr_assert(passes[0].force_opaque && passes[0].state.cull == CULL_FRONT &&
              passes[1].light_mode == PASS_SHADOW_CASTER);
    cr_assert(passes[0].values[P_CUTOFF].number == 0.25f);
    cr_assert_eq(passes[1].values[P_CUTOFF].number, 0.5f);
}

Test(shader_model, a_replacement_is_chosen_by_tag)
{
    const struct shader_pass passes[] = {pass_of("Unlit"), pass_of("DepthNormals")};
    const struct subshader subshaders[] = {
        {{&(struct tag){"RenderType", "Transparent"}, 1}, QUEUE_UNSET, passes, 1},
        {{&(struct tag){"RenderType", "opaque"}, 1}, QUEUE_UNSET, passes + 1, 1}};
    struct shader lambert = shader_of_program(program_find("Lambert"), MODE_UNSET);
    struct shader replacement = {.subshaders = subshaders, .subshader_count = 2};
    struct material_spec spec = spec_of(&lambert);
    struct built_material built, replaced;
    cr_assert(material_build(&context, &spec, &built));
    cr_assert(material_replace(&context, &built, &replacement, "RenderType", &replaced));
    cr_assert_eq(replaced.material.passes->program, passes[1].pass.program);
    cr_assert(material_replace(&context, &built, &replacement, NULL, &replaced));
    cr_assert_eq(replaced.material.passes->program, passes[0].pass.program);
    cr_assert(material_replace(&context, &built, &replacement, "Other", &replaced));
    cr_assert_eq(replaced.material.pass_count, 0);
}

Test(shader_model, queues_and_state_read_back_as_they_are_written)
{
    struct word_error error;
    for (int queue = 0, read; queue <= QUEUE_LAST; queue++) {
        char text[QUEUE_TEXT_BYTES];
        queue_format(queue, text);
        cr_assert(queue_parse(text, &read, &error) && read == queue, "%s", text);
    }
    struct render_state state = render_state_default();
    cr_assert(state_parse_blend("srcalpha ONE,Zero One", &state, &error) &&
              state_parse_blend_op("Add, max", &state, &error) &&
              state_parse_color_mask("bR", &state, &error));
    struct state_words words = state_format(&state);
    cr_assert_str_eq(words.blend, "SrcAlpha One, Zero One");
    cr_assert_str_eq(words.blend_op, "Add, Max");
    cr_assert_str_eq(words.color_mask, "RB");
    cr_assert(!state_parse_blend("One Two", &state, &error) && error.choices == blend_factor_names);
    cr_assert_str_eq(error.text, "Two");
}
