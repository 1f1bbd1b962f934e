#include "renderer/plan/stage.h"

#include "renderer/geometry/geometry.h"
#include "renderer/geometry/strokes.h"
#include "renderer/plan/lighting.h"

#include <stdlib.h>

const struct program_facts *stage_facts(struct stage *stage, const struct program *program)
{
    struct known_program *known =
        &stage->known[(uintptr_t)program / sizeof *program % COUNT_OF(stage->known)];
    if (known->program != program)
        *known = (struct known_program){program, program_facts_for(program, stage->work->simd)};
    return &known->facts;
}

const struct mesh *instance_mesh(const struct instance *instance, const struct pass *pass)
{
    for (const struct shape *shape = instance->shapes; shape; shape = shape->next)
        if (shape->program == pass->program && shape->values == pass->values)
            return shape->mesh;
    return instance->mesh;
}

bool pass_reads(const struct pass *pass, const struct texture *texture)
{
    const struct property *property;
    for (int i = 0; !pass->grab && (property = program_property(pass->program, i)); i++)
        if (property_is_texture(property) && pass->values[i].sampler.texture == texture)
            return true;
    return false;
}

static bool hides_from(const struct material *material, const struct texture *own)
{
    for (int i = 0; own && material && i < material->pass_count; i++)
        if (pass_reads(&material->passes[i], own) && material->passes[i].program->hides_from_own_camera)
            return true;
    return false;
}

static bool add_shapes(struct stage *stage, struct instance *instance, const struct material *material)
{
    for (int i = 0; material && i < material->pass_count; i++) {
        const struct pass *pass = &material->passes[i];
        if (pass->grab || !stage_facts(stage, pass->program)->moves_vertices ||
            instance_mesh(instance, pass) != instance->mesh)
            continue;
        struct draw draw = {.values = pass->values,
                            .scene = stage->scene,
                            .view = &stage->view,
                            .object = instance->object,
                            .main_light = stage->main_light,
                            .base = true,
                            .has_colors = true,
                            .pass = pass,
                            .code = stage_facts(stage, pass->program)->code};
        struct shape *shape = ARENA_NEW(stage->work->arena, struct shape, 1);
        const struct mesh *source = pass->program->welds_normals
                                        ? mesh_with_welded_normals(instance->mesh, stage->work)
                                        : instance->mesh;
        const struct mesh *mesh = shape && source ? geometry_deform(source, &draw, stage->work) : NULL;
        if (!mesh)
            return false;
        *shape = (struct shape){pass->program, pass->values, mesh, instance->shapes};
        instance->shapes = shape;
        instance->bounds =
            box_union(instance->bounds, box_transform(mesh->bounds, &instance->object->to_world));
    }
    return true;
}

/* Gives the instance its final triangles, which may depend on where the camera is. */
static bool shape_instance(struct stage *stage, struct instance *instance)
{
    const struct object *object = instance->object;
    if (object->mesh->topology != TOPOLOGY_TRIANGLES) {
        instance->mesh = mesh_expand_strokes(object->mesh, &object->to_world, &stage->view, stage->work);
        if (!instance->mesh)
            return false;
        instance->bounds =
            box_union(instance->bounds, box_transform(instance->mesh->bounds, &object->to_world));
    }
    return add_shapes(stage, instance, instance->material) &&
           (instance->material == object->material || add_shapes(stage, instance, object->material));
}

/* By queue, then distance, then the scene's order. */
static int drawing_order(const void *left, const void *right)
{
    const struct instance *a = *(struct instance *const *)left, *b = *(struct instance *const *)right;
    if (a->queue != b->queue)
        return a->queue - b->queue;
    if (a->distance != b->distance)
        return (a->distance < b->distance) == (a->queue <= QUEUE_LAST_OPAQUE) ? -1 : 1;
    return a < b ? -1 : a > b;
}

/* A quad across the whole view. Its draw puts it on the far plane. */
static struct instance *skybox_create(const struct stage *stage)
{
    struct skybox {
        struct instance instance;
        struct object object;
        struct mesh mesh;
        struct vertex vertices[4 + 2];
    } *sky = ARENA_NEW(stage->work->arena, struct skybox, 1);
    static const uint32_t indices[6 + 16] = {0, 1, 2, 2, 1, 3};
    const struct view *view = &stage->view;
    if (!sky)
        return NULL;
    float distance = 0.5f * (view->near + view->far), spread = 1.01f * (view->orthographic ? 1 : distance);
    for (int i = 0; i < 4; i++) {
        vec3 across = vec3_scale(view->right, (i & 1 ? spread : -spread) * view->half_width);
        vec3 upward = vec3_scale(view->up, (i & 2 ? spread : -spread) * view->half_height);
        sky->vertices[i].position = vec3_add(vec3_add(across, upward), vec3_scale(view->forward, distance));
        sky->vertices[i].normal = vec3_scale(view->forward, -1);
    }
    sky->mesh =
        (struct mesh){.vertex_count = 4, .primitive_count = 2, .vertices = sky->vertices, .indices = indices};
    sky->object = (struct object){.name = "skybox",
                                  .mesh = &sky->mesh,
                                  .material = stage->scene->skybox,
                                  .to_world = mat4_compose(view->eye, (vec4){0, 0, 0, 1}, (vec3){1, 1, 1})};
    sky->instance = (struct instance){.object = &sky->object,
                                      .material = stage->scene->skybox,
                                      .mesh = &sky->mesh,
                                      .queue = QUEUE_LAST_OPAQUE,
                                      .visible = true,
                                      .is_skybox = true};
    return &sky->instance;
}

/* Returns the bounds of them all. */
static struct box add_instances(struct stage *stage, struct instance *storage, const struct camera *camera,
                                const struct texture *own)
{
    const struct scene *scene = stage->scene;
    struct box bounds = box_empty();
    for (const struct object *object = scene->objects; object < scene->objects + scene->object_count;
         object++) {
        const struct material *material = object->material;
        const struct material *drawn =
            camera->replacements ? camera->replacements[material->index] : material;
        if (material->queue < scene->first_queue || material->queue > scene->last_queue ||
            !object->mesh->primitive_count)
            continue;
        vec3 centre = mat4_point(&object->to_world, box_centre(object->mesh->bounds));
        *storage = (struct instance){
            .object = object,
            .material = hides_from(drawn, own) ? NULL : drawn,
            .mesh = object->mesh,
            .bounds = box_transform(object->mesh->bounds, &object->to_world),
            .queue = material->queue,
            .distance = min_float(vec3_length(vec3_sub(centre, camera->position)), INFINITY),
        };
        bounds = box_union(bounds, storage->bounds);
        stage->instances[stage->instance_count++] = storage++;
    }
    return bounds;
}

struct stage *stage_create(const struct scene *scene, const struct camera *camera, int width, int height,
                           const struct texture *own, const struct workspace *work)
{
    struct stage *stage = ARENA_NEW(work->arena, struct stage, 1);
    struct instance *storage = arena_take_raw(work->arena, (size_t)scene->object_count, sizeof *storage);
    struct instance **instances = arena_take_raw(work->arena, (size_t)scene->object_count, sizeof *instances);
    if (!stage || !storage || !instances)
        return NULL;
    *stage = (struct stage){.scene = scene, .work = work, .instances = instances, .bounds = box_empty()};
    if (!lighting_bind(stage))
        return NULL;

    /* Vertex programs need the view, and its fitted near and far planes need their result. */
    struct box bounds = add_instances(stage, storage, camera, own);
    stage->view = view_of_camera(camera, width, height, bounds);
    for (int i = 0; i < stage->instance_count; i++) {
        if (!shape_instance(stage, instances[i]) || workspace_stopped(work))
            return NULL;
        bounds = box_union(bounds, instances[i]->bounds);
    }
    stage->view = view_of_camera(camera, width, height, bounds);

    for (int i = 0; i < stage->instance_count; i++) {
        instances[i]->visible = instances[i]->material && view_sees(&stage->view, instances[i]->bounds);
        if (instances[i]->visible)
            stage->bounds = box_union(stage->bounds, instances[i]->bounds);
    }
    qsort(instances, (size_t)stage->instance_count, sizeof *instances, drawing_order);
    stage->skybox = scene->skybox ? skybox_create(stage) : NULL;
    return scene->skybox && !stage->skybox ? NULL : stage;
}
