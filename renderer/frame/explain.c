/* Lists a frame's logical passes, by planning it without fusion. */
#include "renderer/frame/nodes.h"

static const struct light *const *lights_of(const struct bound_light *const *bound, int count,
                                            struct arena *arena)
{
    const struct light **lights = arena_take(arena, (size_t)count, sizeof *lights);
    for (int i = 0; lights && i < count; i++)
        lights[i] = bound[i]->light;
    return lights;
}

static struct explained_draw explain_draw(const struct draw *draw, struct arena *arena)
{
    const struct instance *instance = draw->instance;
    const struct lighting *lighting = &instance->lighting;
    enum light_mode mode = draw->uniforms.pass->grab ? PASS_ALWAYS : draw->uniforms.pass->light_mode;
    int vertex_count = mode == PASS_FORWARD_BASE || mode == PASS_VERTEX ? lighting->vertex_count : 0;
    int harmonic_count = mode == PASS_FORWARD_BASE ? lighting->harmonic_count : 0;
    bool one_light = (mode == PASS_FORWARD_BASE || mode == PASS_FORWARD_ADD) && draw->uniforms.lights;
    return (struct explained_draw){
        .object = instance->is_skybox ? NULL : instance->object,
        .material = instance->material,
        .pass = draw->uniforms.pass,
        .state = draw->role == ROLE_GRAB ? NULL : &draw->state,
        .keywords = draw->uniforms.keywords,
        .queue = instance->queue,
        .distance = instance->distance,
        .light = one_light ? draw->uniforms.lights[0]->light : NULL,
        .vertex_lights = lights_of(lighting->vertex, vertex_count, arena),
        .sh_lights = lights_of(lighting->harmonic, harmonic_count, arena),
        .vertex_light_count = vertex_count,
        .sh_light_count = harmonic_count,
    };
}

/* One entry for each light and caster pass, however many of the light's maps it is drawn in. Returns how many
 * there are, and stores them if `out` is set. */
static size_t explain_shadows(const struct camera_plan *plan, struct explained_draw *out)
{
    size_t count = 0;
    for (const struct bound_light *light = plan->lights; light < plan->lights + plan->scene->light_count;
         light++)
        for (int i = 0; light->casts && i < plan->instance_count; i++) {
            const struct instance *instance = plan->instances[i];
            const struct material *material = instance->object->material;
            for (const struct pass *pass = material->passes; (pass = caster_pass(instance, pass));
                 pass++, count++)
                if (out)
                    out[count] = (struct explained_draw){.object = instance->object,
                                                         .material = material,
                                                         .pass = pass,
                                                         .state = &pass->state,
                                                         .keywords = caster_keywords(light->light),
                                                         .queue = instance->queue,
                                                         .distance = instance->distance,
                                                         .light = light->light};
        }
    return count;
}

enum render_status render_explain(const struct scene *scene, const struct workspace *work,
                                  struct explanation *explanation)
{
    struct scene literal = *scene;
    struct frame frame;
    literal.fuse_passes = false;
    struct camera_plan *plan =
        frame_begin(&frame, &literal, NULL, work)
            ? frame_camera(&frame, &scene->camera, scene->output.width, scene->output.height, NULL)
            : NULL;
    if (!plan)
        return frame_failure(&frame);
    struct draw_list list = plan_color(plan, false, NULL);
    size_t shadow_count = explain_shadows(plan, NULL);
    struct explained_draw *draws = ARENA_NEW(work->arena, struct explained_draw, list.count + shadow_count);
    if (!draws || !frame_accepts(&frame, &list))
        return frame_failure(&frame);
    size_t count = 0;
    for (const struct draw *draw = list.first; draw; draw = draw->next)
        if (!draw->is_wireframe)
            draws[count++] = explain_draw(draw, work->arena);
    explain_shadows(plan, draws + count);
    *explanation = (struct explanation){draws, draws + count, count, shadow_count, plan->lights_demoted};
    return arena_exhausted(work->arena) ? RENDER_OUT_OF_MEMORY : RENDER_OK;
}
