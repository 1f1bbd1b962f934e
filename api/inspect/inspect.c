#include "api/inspect/inspect.h"

#include "api/inspect/contents.h"
#include "api/inspect/surface.h"
#include "api/model/asset/rig.h"
#include "api/model/model.h"
#include "api/preview/model_file.h"
#include "api/preview/preview.h"

#include <stdlib.h>

enum { DOUBLE_DIGITS = 15 };

/* For each node, and before the first for the model's own space. */
static struct affine *place_nodes(struct load *load, const struct asset *asset)
{
    struct affine *to_file = LOAD_NEW(load, struct affine, (size_t)asset->nodes.count + 1);
    if (!to_file)
        return NULL;
    *to_file++ = affine_identity();
    for (int i = 0; i < asset->nodes.count; i++) {
        const struct asset_node *node = &asset->nodes.items[i];
        to_file[i] = i == 0 && asset->first_node_converts
                         ? affine_identity()
                         : affine_multiply(&to_file[node->parent], &node->to_parent);
    }
    return to_file;
}

static void destroy_mesh(void *mesh)
{
    mesh_destroy(mesh);
}

static struct asset_mesh *meshes_at_rest(struct load *load, const struct asset *asset,
                                         const struct affine *to_file)
{
    struct asset_mesh *meshes = LOAD_NEW(load, struct asset_mesh, (size_t)asset->meshes.count + 1);
    for (int i = 0; meshes && i < asset->meshes.count; i++) {
        const struct deformation *deformation = asset->meshes.items[i].deformation;
        meshes[i] = asset->meshes.items[i];
        if (deformation && !(rig_deform(load, deformation, asset->rig->nodes, to_file, true, &meshes[i]) &&
                             load_own(load, meshes[i].mesh, destroy_mesh)))
            return NULL;
    }
    return meshes;
}

static bool has_size(const struct affine *a)
{
    bool found = false;
    for (int i = 0; i < 9; i++)
        found |= a->m[i / 3][i % 3] != 0;
    return found;
}

/* Of the parts that a preview would draw. */
static bool measure(struct load *load, const struct asset *asset, struct surface *surface)
{
    const struct affine *to_file = place_nodes(load, asset);
    const struct asset_mesh *meshes = to_file ? meshes_at_rest(load, asset, to_file) : NULL;
    struct placed_mesh *placed =
        meshes ? LOAD_NEW(load, struct placed_mesh, (size_t)asset->parts.count + 1) : NULL;
    if (!placed)
        return false;
    size_t count = 0;
    for (int i = 0; i < asset->parts.count; i++) {
        const struct asset_part *part = &asset->parts.items[i];
        const struct asset_mesh *mesh = &meshes[part->mesh];
        const struct deformation *deformation = asset->meshes.items[part->mesh].deformation;
        struct affine transform = to_file[deformation && deformation->skin ? -1 : part->node];
        for (int row = 0; row < 3; row++)
            transform.m[row][3] = affine_coordinate(&transform, row, mesh->origin);
        if (mesh->primitive_count && has_size(&to_file[part->node]))
            placed[count++] = (struct placed_mesh){mesh->mesh, transform};
    }
    return surface_measure(load, placed, count, surface);
}

/* With a float's digits, or more for a model far from the origin. */
static json_t *describe_corner(const struct surface *surface, const double corner[3])
{
    double side = 0;
    for (int axis = 0; axis < 3; axis++)
        side = fmax(side, surface->high[axis] - surface->low[axis]);
    json_t *numbers = json_array();
    for (int axis = 0; axis < 3; axis++) {
        double more = side > 0 && fabs(corner[axis]) > side ? log10(fabs(corner[axis]) / side) : 0;
        json_array_append_new(numbers,
                              rounded_number(corner[axis], (int)fmin(FLOAT_DIGITS + more, DOUBLE_DIGITS)));
    }
    return numbers;
}

/* As 3MF and Collada spell them. */
static json_t *describe_unit(double metres)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2}, {"decimeter", 0.1},
                 {"meter", 1},     {"kilometer", 1e3},   {"inch", 0.0254},     {"foot", 0.3048},
                 {"yard", 0.9144}, {"mile", 1609.344}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (fabs(metres / units[i].metres - 1) < 1e-5)
            return json_string(units[i].name);
    return metres ? json_sprintf("%.7g meter", metres) : json_null();
}

static json_t *describe_format(const char *name)
{
    char lower[16] = "";
    for (size_t i = 0; name[i] && i < sizeof lower - 1; i++)
        lower[i] = (char)(name[i] | 0x20); /* lowers letters and leaves digits */
    return json_string(lower);
}

static json_t *describe(const struct asset *asset, const struct surface *surface,
                        const struct warnings *warnings)
{
    static const char *const axes[] = {
        [UP_BY_FORMAT] = "y", [UP_Y] = "y",        [UP_Z] = "z",       [UP_X] = "x",
        [UP_MINUS_Y] = "-y",  [UP_MINUS_Z] = "-z", [UP_MINUS_X] = "-x"};
    const uint64_t *counts = surface->primitive_counts;
    json_t *texts = json_array();
    for (int i = 0; i < warnings->count; i++)
        json_array_append_new(texts, json_string(warnings->texts[i]));
    json_t *bounds = surface->vertex_count
                         ? json_pack("{so so}", "min", describe_corner(surface, surface->low), "max",
                                     describe_corner(surface, surface->high))
                         : json_null();
    return json_pack("{so sI sI sI sI so so sb so so so ss so}", "format", describe_format(asset->format),
                     "triangles", (json_int_t)counts[TOPOLOGY_TRIANGLES], "lines",
                     (json_int_t)counts[TOPOLOGY_LINES], "points", (json_int_t)counts[TOPOLOGY_POINTS],
                     "vertices", (json_int_t)surface->vertex_count, "bounds", bounds, "area",
                     rounded_number(surface->area, FLOAT_DIGITS), "watertight", surface->watertight, "volume",
                     surface->watertight ? rounded_number(surface->volume, FLOAT_DIGITS) : json_null(),
                     "unit", describe_unit(asset->unit_metres), "meters_per_unit",
                     asset->unit_metres ? rounded_number(asset->unit_metres, FLOAT_DIGITS) : json_null(),
                     "up", axes[asset->up], "warnings", texts);
}

static bool write_document(struct load *load, const json_t *document, struct bytes *json)
{
    const size_t flags = JSON_INDENT(1) | JSON_REAL_PRECISION(DOUBLE_DIGITS);
    size_t size = json_dumpb(document, NULL, 0, flags);
    char *text = size ? LOAD_NEW(load, char, size + 1) : NULL;
    if (!text)
        return false;
    json_dumpb(document, text, size, flags);
    text[size] = '\n';
    *json = (struct bytes){(const uint8_t *)text, size + 1};
    return true;
}

static void warn_of_idle_options(struct load *load)
{
    for (size_t i = 0; i < load->request->option_count; i++) {
        const char *name = load->request->options[i].name;
        if (*name && strcmp(name, "name") != 0 && strcmp(name, "variant") != 0 &&
            strcmp(name, "priority") != 0 && strcmp(name, "timeout_ms") != 0)
            warnings_add(load->warnings, "the option \"%s\" has no effect: it is for a picture", name);
    }
}

bool inspect_model(struct load *load, struct bytes *json)
{
    /* As a preview of the default size asks for it, so that the two share one decoding. */
    struct model_options options = {.linear = true,
                                    .max_texture_side = PREVIEW_TEXTURE_SIDE,
                                    .animation_index = -1,
                                    .variant = preview_option(load->request, "variant")};
    struct file file;
    struct surface surface;
    const struct asset *asset =
        preview_find_model(load, &file) ? model_load_asset(load, &file, &options) : NULL;
    if (!asset || !load_warn_of_unused_parts(load, &file))
        return false;
    if (!measure(load, asset, &surface))
        return problem_prefix(load->problem, "%.200s", file.name);
    json_t *document = describe(asset, &surface, load->warnings);
    bool written =
        document && contents_describe(load, asset, document) && write_document(load, document, json);
    json_decref(document);
    warn_of_idle_options(load);
    return written;
}
