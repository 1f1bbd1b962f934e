#include "renderer/plan/camera_plan.h"

#include "renderer/geometry/geometry.h"
#include "renderer/geometry/strokes.h"
#include "renderer/plan/lighting.h"
#include "renderer/scene/keywords.h"

#include <limits.h>
#include <stdlib.h>

static bool hides_from(const struct material *material, const struct texture *own)
{
    for (int i = 0; own && material && i < material->pass_count; i++) {
        const struct pass *pass = &material->passes[i];
        const struct property *property;
        for (int k = 0; !pass->grab && pass->program->hides_from_own_camera &&
                        (property = program_property(pass->program, k));
             k++)
            if (property_is_texture(property) && pass->values[k].sampler.texture == own)
                return true;
    }
    return false;
}

/* The light modes that draw the instance, Always aside. */
static unsigned modes_for(const struct instance *instance, enum rendering_path path)
{
    unsigned has = 0;
    for (int i = 0; i < instance->material->pass_count; i++)
        has |= instance->material->passes[i].grab ? 0 : MODE(instance->material->passes[i].light_mode);
    bool opaque = instance->queue <= QUEUE_LAST_OPAQUE;
    if (path == PATH_DEFERRED && opaque && has & MODE(PASS_DEFERRED))
        return MODE(PASS_DEFERRED);
    if (path == PATH_PREPASS && opaque && (has & PREPASS_MODES) == PREPASS_MODES)
        return PREPASS_MODES;
    if (path != PATH_VERTEX_LIT && has & FORWARD_MODES)
        return has & FORWARD_MODES;
    const struct lightmap *lightmap = instance->object->lightmap;
    if (!lightmap || !(has & LIGHTMAP_MODES))
        return has & MODE(PASS_VERTEX);
    unsigned own = MODE(lightmap->encoding == LIGHTMAP_RGBM ? PASS_VERTEX_LM_RGBM : PASS_VERTEX_LM);
    return has & own ? own : has & LIGHTMAP_MODES;
}

static void read_nothing(struct binder *binder, const struct texture *texture, bool for_vertices)
{
    (void)binder, (void)texture, (void)for_vertices;
}

static bool add_deformation(struct camera_plan *plan, struct instance *instance, const struct pass *pass,
                            const struct stages *stages, struct vertex_work **list)
{
    struct binder binder = {.arena = plan->work->arena, .reads = read_nothing};
    struct deformation *moved = ARENA_NEW(binder.arena, struct deformation, 1);
    const struct mesh *mesh =
        pass->program->welds_normals ? mesh_with_welded_normals(instance->mesh, plan->work) : instance->mesh;
    if (!moved || !mesh)
        return false;
    moved->uniforms = instance_uniforms(plan, instance, pass);
    if (stages->bind && !stages->bind(stages, &moved->uniforms, &binder))
        return false;
    moved->program = pass->program;
    moved->work = (struct vertex_work){.buffer = {.mesh = mesh},
                                       .uniforms = &moved->uniforms,
                                       .function = stages->varyings,
                                       .space = POSITION_OBJECT,
                                       .varying_count = stages->varying_count,
                                       .measures = true,
                                       .scratch_bytes = binder.scratch_bytes,
                                       .next = *list};
    moved->next = instance->deformations;
    instance->deformations = moved;
    *list = &moved->work;
    return true;
}

/* A pass with source is never moved in object space, so none of its variants is compiled to find out. */
static bool add_deformations(struct camera_plan *plan, struct instance *instance,
                             const struct material *material, struct vertex_work **list)
{
    for (int i = 0; material && i < material->pass_count; i++) {
        const struct pass *pass = &material->passes[i];
        struct stages stages;
        if (pass->grab || pass->source || instance_deformed(instance, pass) ||
            (i && pass[-1].program == pass->program && pass[-1].values == pass->values))
            continue;
        if (!pass_stages(plan->planner, pass, 0, &stages) ||
            (stages.space == POSITION_OBJECT && !add_deformation(plan, instance, pass, &stages, list)))
            return false;
    }
    return true;
}

/* Gives the instances their final triangles, which may depend on where the camera is. */
static bool finish_meshes(struct camera_plan *plan)
{
    struct vertex_work *list = NULL;
    for (int i = 0; i < plan->instance_count; i++) {
        struct instance *instance = plan->instances[i];
        const struct object *object = instance->object;
        if (object->mesh->topology != TOPOLOGY_TRIANGLES) {
            instance->mesh = mesh_expand_strokes(object->mesh, &object->to_world, object->point_size,
                                                 &plan->view, plan->work);
            if (!instance->mesh)
                return false;
            instance->bounds =
                box_union(instance->bounds, box_transform(instance->mesh->bounds, &object->to_world));
        }
        if (!add_deformations(plan, instance, instance->material, &list) ||
            (instance->material != object->material &&
             !add_deformations(plan, instance, object->material, &list)) ||
            workspace_stopped(plan->work))
            return false;
    }
    if (!geometry_run_vertices(&list, 1, &plan->planner->invocation))
        return false;
    for (int i = 0; list && i < plan->instance_count; i++) {
        struct instance *instance = plan->instances[i];
        for (const struct deformation *moved = instance->deformations; moved; moved = moved->next)
            instance->bounds = box_union(
                instance->bounds, box_transform(moved->work.buffer.bounds, &instance->object->to_world));
    }
    return true;
}

static bool has_source(const struct material *material)
{
    for (int i = 0; material && i < material->pass_count; i++)
        if (material->passes[i].source)
            return true;
    return false;
}

/* Source may move its vertices anywhere, so it gets room. Its clip positions are OpenGL's, whose depth is
 * coarse unless the near plane keeps its distance. */
static struct view fitted_view(const struct camera_plan *plan, const struct camera *camera, int width,
                               int height)
{
    struct box bounds = box_empty();
    bool compiled = false;
    for (int i = 0; i < plan->instance_count; i++) {
        struct box box = plan->instances[i]->bounds;
        if (has_source(plan->instances[i]->material) && !box_is_empty(box)) {
            vec3 room = vec3_scale((vec3){1, 1, 1}, 0.5f * vec3_length(vec3_sub(box.high, box.low)));
            box = (struct box){vec3_sub(box.low, room), vec3_add(box.high, room)};
            compiled = true;
        }
        bounds = box_union(bounds, box);
    }
    struct view view = view_of_camera(camera, width, height, bounds);
    if (compiled && !view.orthographic && camera->near == 0 && view.near < 1e-4f * view.far) {
        view.near = 1e-4f * view.far;
        view_complete(&view);
    }
    return view;
}

/* Whether a pass that draws the instance writes its own clip position. */
static bool leaves_bounds(struct camera_plan *plan, const struct instance *instance)
{
    unsigned modes = (instance->modes | MODE(PASS_ALWAYS)) & ~MODE(PASS_FORWARD_ADD);
    for (int i = 0; i < instance->material->pass_count; i++) {
        const struct pass *pass = &instance->material->passes[i];
        struct stages stages;
        if (!pass->grab && modes & MODE(pass->light_mode) &&
            pass_stages(plan->planner, pass, KEYWORD(DIRECTIONAL) | KEYWORD(LIGHTPROBE_SH), &stages) &&
            stages.space == POSITION_CLIP)
            return true;
    }
    return false;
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
static struct instance *skybox_create(const struct camera_plan *plan)
{
    const struct view *view = &plan->view;
    float distance = 0.5f * (view->near + view->far), spread = 1.01f * (view->orthographic ? 1 : distance);
    vec3 corners[4];
    for (int i = 0; i < 4; i++) {
        vec3 across = vec3_scale(view->right, (i & 1 ? spread : -spread) * view->half_width);
        vec3 upward = vec3_scale(view->up, (i & 2 ? spread : -spread) * view->half_height);
        corners[i] = vec3_add(vec3_add(across, upward), vec3_scale(view->centre_ray, distance));
    }
    struct instance *sky = quad_instance(corners, view->eye, vec3_scale(view->forward, -1),
                                         plan->scene->skybox, plan->work->arena);
    if (sky)
        sky->is_skybox = true;
    return sky;
}

static void add_instances(struct camera_plan *plan, struct instance *storage, const struct camera *camera,
                          const struct texture *own)
{
    const struct scene *scene = plan->scene;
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
        storage->modes = storage->material ? modes_for(storage, scene->path) : 0;
        plan->instances[plan->instance_count++] = storage++;
    }
}

struct camera_plan *camera_plan_create(struct planner *planner, const struct camera *camera, int width,
                                       int height, const struct texture *own)
{
    const struct scene *scene = planner->scene;
    const struct workspace *work = planner->invocation.work;
    struct camera_plan *plan = ARENA_NEW(work->arena, struct camera_plan, 1);
    struct instance *storage = arena_take_raw(work->arena, (size_t)scene->object_count, sizeof *storage);
    struct instance **instances = arena_take_raw(work->arena, (size_t)scene->object_count, sizeof *instances);
    if (!plan || !storage || !instances)
        return NULL;
    *plan = (struct camera_plan){
        .planner = planner, .scene = scene, .work = work, .instances = instances, .bounds = box_empty()};
    plan->draw_limit = scene->has_draw_limit && !own ? scene->draw_limit : INT_MAX;
    if (!lighting_bind(plan))
        return NULL;

    /* Vertex programs need the view, and its fitted near and far planes need their result. */
    add_instances(plan, storage, camera, own);
    plan->view = fitted_view(plan, camera, width, height);
    if (!finish_meshes(plan))
        return NULL;
    plan->view = fitted_view(plan, camera, width, height);

    for (struct instance *instance = storage; instance < storage + plan->instance_count; instance++) {
        instance->visible =
            instance->material && (view_sees(&plan->view, instance->bounds) || leaves_bounds(plan, instance));
        if (instance->visible)
            plan->bounds = box_union(plan->bounds, instance->bounds);
    }
    qsort(instances, (size_t)plan->instance_count, sizeof *instances, drawing_order);
    plan->skybox = scene->skybox ? skybox_create(plan) : NULL;
    return planner_halted(planner) ? NULL : plan;
}
