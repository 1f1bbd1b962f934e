/* What planning asks of one instance or one pass. */
#include "renderer/plan/camera_plan.h"

#include "renderer/programs/builtin.h"

bool planner_halted(const struct planner *planner)
{
    return planner->lacks_stages || arena_exhausted(planner->invocation.work->arena) ||
           invocation_stopped(&planner->invocation);
}

bool pass_stages(struct planner *planner, const struct pass *pass, unsigned keywords, struct stages *stages)
{
    const struct program *program = pass->program;
    struct known_program *known =
        &planner->known[(uintptr_t)program / sizeof *program % COUNT_OF(planner->known)];
    if (known->program != program)
        *known = (struct known_program){program, program_for_level(program, planner->invocation.work->simd)};
    planner->lacks_stages =
        planner->lacks_stages || !known->copy->choose_stages(known->copy, pass, keywords, stages);
    return !planner->lacks_stages;
}

struct uniforms instance_uniforms(const struct camera_plan *plan, struct instance *instance,
                                  const struct pass *pass)
{
    const mat4 *to_world = &instance->object->to_world;
    if (!instance->has_transform)
        instance->transform =
            (struct transform){*to_world, mat4_for_normals(to_world), mat4_mirrors(to_world)};
    instance->has_transform = true;
    return (struct uniforms){
        .scene = plan->scene,
        .view = &plan->view,
        .target = &plan->view,
        .object = instance->object,
        .transform = &instance->transform,
        .pass = pass,
        .values = pass->values,
        .main_light = plan->main_light,
        .base = true,
    };
}

const struct vertex_buffer *instance_deformed(const struct instance *instance, const struct pass *pass)
{
    for (const struct deformation *moved = instance->deformations; moved; moved = moved->next)
        if (moved->program == pass->program && moved->uniforms.values == pass->values)
            return &moved->work.buffer;
    return NULL;
}

const struct pass *next_pass(const struct material *material, const struct pass *pass, unsigned modes)
{
    for (; pass < material->passes + material->pass_count; pass++)
        if (modes & MODE(pass->grab ? PASS_ALWAYS : pass->light_mode))
            return pass;
    return NULL;
}

struct instance *quad_instance(const vec3 corners[4], vec3 origin, vec3 normal,
                               const struct material *material, struct arena *arena)
{
    static const uint32_t indices[6 + 16] = {0, 1, 2, 2, 1, 3};
    struct quad {
        struct instance instance;
        struct object object;
        struct mesh mesh;
        struct vertex vertices[4 + 2];
    } *quad = ARENA_NEW(arena, struct quad, 1);
    if (!quad)
        return NULL;
    for (int i = 0; i < 4; i++)
        quad->vertices[i] = (struct vertex){corners[i], i & 1 ? 1.0f : 0.0f, normal, i & 2 ? 0.0f : 1.0f};
    quad->mesh = (struct mesh){
        .vertex_count = 4, .primitive_count = 2, .vertices = quad->vertices, .indices = indices};
    quad->object = (struct object){.name = material->name,
                                   .mesh = &quad->mesh,
                                   .material = material,
                                   .to_world = mat4_compose(origin, (vec4){0, 0, 0, 1}, (vec3){1, 1, 1})};
    quad->instance = (struct instance){.object = &quad->object,
                                       .material = material,
                                       .mesh = &quad->mesh,
                                       .queue = QUEUE_LAST_OPAQUE,
                                       .visible = true};
    return &quad->instance;
}
