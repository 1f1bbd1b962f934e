/* FBX, text or binary, of any version. Models come out in metres. */
#include "api/importer/common/readers.h"
#include "api/importer/fbx/scene.h"

/* The first drawn model whose geometry is NURBS or a patch, or NULL. */
static const struct node *find_free_form(const struct fbx_scene *scene)
{
    for (size_t i = 0; i < scene->nodes.count; i++) {
        const struct node *node = scene->nodes.items[i];
        if (node_is_drawn(scene, node) &&
            (strstr(node->geometry->kind, "Nurb") || strcmp(node->geometry->kind, "Patch") == 0))
            return node;
    }
    return NULL;
}

_Noreturn static void refuse_empty(const struct fbx_scene *scene)
{
    for (size_t i = 0; i < scene->nodes.count; i++)
        if (scene->nodes.items[i]->geometry)
            fail("its meshes have no vertices");
    fail("it has no meshes%s", scene->takes.count       ? ", only animation for a model in another file"
                               : scene->nodes.count > 1 ? ", only bones, cameras, lights or empty nodes"
                                                        : ", nor anything else");
}

void fbx_read(struct content file, const char *name)
{
    (void)name;
    struct fbx_scene scene = {0};
    document_read(&scene.document, file);
    videos_read(&scene);
    nodes_read(&scene);
    takes_read(&scene);
    nodes_send(&scene);
    meshes_send(&scene);
    const struct node *free_form = find_free_form(&scene);
    if (free_form)
        (scene.part_count ? warn : fail)(
            "NURBS and patches, such as %s, are not drawn; export them as polygons", free_form->model->name);
    if (!scene.part_count)
        refuse_empty(&scene);
    fixtures_send(&scene);
    takes_send(&scene);
}
