/* The decoded form of a model file, which every format fills and the cache keeps. A reader adds to it through
 * a builder; model.c then decodes the images, caches it, and applies the pose, up axis and centring.
 *
 * A builder function that fails returns false or -1 and has recorded why; the reader just gives up. Whatever
 * is passed in is copied unless the function says otherwise. */
#pragma once

#include "api/model/asset/affine.h"
#include "api/model/asset/maps.h"
#include "api/model/asset/posed.h"
#include "api/model/asset/scratch.h"

struct asset_node {
    int parent; /* an earlier node, or -1 */
    struct affine to_parent;
    const char *name; /* or NULL */
};

struct deformation;

struct asset_mesh {
    struct mesh *mesh; /* NULL if it is made for each pose, from `deformation` */
    double origin[3];  /* was subtracted from every vertex */
    const struct deformation *deformation;
    uint32_t primitive_count;
};

/* A mesh drawn at a node. */
struct asset_part {
    int node; /* or -1 for the model's own space */
    int mesh, material;
};

/* These two are in their node's space. */
struct asset_light {
    int node;
    struct light light;
};

struct asset_camera {
    int node;
    struct model_camera camera;
};

/* A side file that was looked for. A cached asset is stale if the same search ends differently. */
struct asset_side_file {
    const char *name;
    bool found;
    uint8_t identity[32];
};

/* An image that a drawn material names. */
struct asset_image {
    const char *name;  /* as in messages: a side file's is its path */
    const char *label; /* the name that the model gives it, or NULL */
    enum { ASSET_IMAGE_READ, ASSET_IMAGE_MISSING, ASSET_IMAGE_UNREADABLE } status;
    bool embedded;
    int width, height; /* in the file */
};

#define LIST_OF(type)        \
    struct {                 \
        type *items;         \
        int count, capacity; \
    }

/* Appends a value to one of a builder's lists, and gives its index or -1. */
#define LIST_ADD(builder, list, ...)                                                                     \
    ({                                                                                                   \
        void *room_ =                                                                                    \
            asset_grow((builder), (list).items, (list).count, &(list).capacity, sizeof *(list).items);   \
        room_ ? ((list).items = room_, (list).items[(list).count] = (__VA_ARGS__), (list).count++) : -1; \
    })

struct rig;

struct asset {
    LIST_OF(struct asset_node) nodes;
    LIST_OF(struct asset_mesh) meshes;
    LIST_OF(struct asset_part) parts;
    LIST_OF(struct model_material) materials;
    LIST_OF(struct texture *) textures;
    LIST_OF(struct asset_light) lights;
    LIST_OF(struct asset_camera) cameras;
    LIST_OF(struct asset_side_file) side_files;
    LIST_OF(struct asset_image) images;
    LIST_OF(const char *) variants;
    const char *format;       /* such as "OBJ"; static */
    bool first_node_converts; /* it is none of the file's, but brings the rest to metres and to our axes */
    LIST_OF(void *) blocks;   /* other heap memory that it owns */
    struct warnings warnings; /* replayed on every use */
    enum up_axis up;          /* the format's or the file's; UP_Y unless the reader sets it */
    double unit_metres;       /* 0 if the file has no unit */
    const struct rig *rig;    /* skins, morph targets and animations, or NULL */
    uint64_t serial;          /* tells it from every other asset of this process */
    size_t size_bytes;
};

struct asset_images;

struct asset_builder {
    struct load *load;
    const struct file *file;
    const struct model_options *options; /* a reader may depend only on those in the cache's key */
    struct asset *asset;
    struct asset_images *images;
    struct scratch scratch; /* lasts until the asset is complete */
    LIST_OF(struct file) files_read;
    double triangle_count;
    /* A reader sets this if it drops colours in favour of an image. Should one prove unreadable, the reader
     * runs again, and then does without those that asset_image_is_unreadable names. */
    bool counts_on_images;
    const struct asset *first_try;
};

typedef bool asset_reader(struct asset_builder *builder, struct bytes content);

/* Runs a reader on a file and decodes the images that it asked for. NULL on failure. */
struct asset *asset_create(struct load *load, const struct file *file, const struct model_options *options,
                           asset_reader *reader);
void asset_destroy(struct asset *asset);

/* Records FAULT_BAD_FILE and gives false. model.c puts the file's name in front. */
#define ASSET_FAIL(builder, ...) (problem_set((builder)->load->problem, FAULT_BAD_FILE, __VA_ARGS__), false)
#define ASSET_WARN(builder, ...) warnings_add(&(builder)->asset->warnings, __VA_ARGS__)

/* Fails for want of anything to draw, with the warnings so far as the reasons. */
bool asset_fail_empty(struct asset_builder *builder, const char *message);

/* Zeroed memory, and a string's copy, that last as long as the asset. NULL on failure. */
void *asset_take(struct asset_builder *builder, size_t count, size_t item_bytes);
const char *asset_copy_text(struct asset_builder *builder, const char *text);

/* For LIST_ADD: the items, perhaps moved, with room for one more. NULL on failure. */
void *asset_grow(struct asset_builder *builder, void *items, int count, int *capacity, size_t item_bytes);

/* Warns that an image is missing, unless the model's materials go unused. */
bool asset_miss_image(struct asset_builder *builder, const char *name);

bool asset_image_is_unreadable(const struct asset_builder *builder, const char *name);

/* Finds a file beside the model, and notes the outcome for later cache hits. FILE_MISSING is neither an error
 * nor a warning yet. */
enum file_result asset_find_side_file(struct asset_builder *builder, const char *name, struct file *file);
/* Also reads it. The content lasts until the asset is complete. */
enum file_result asset_read_side_file(struct asset_builder *builder, const char *name, struct bytes *content);

/* Each asset_add function that returns an int returns the new item's index. */

/* The name may be NULL or empty. */
int asset_add_node(struct asset_builder *builder, int parent, const struct affine *to_parent,
                   const char *name);

/* The source may be hostile in its values: this checks the limits, the indices and that numbers are finite.
 * It drops an incomplete last primitive, and recentres far-off positions. Colours are linear. `origin`, or
 * NULL, is what the reader has subtracted from the positions already. */
int asset_add_mesh(struct asset_builder *builder, const struct mesh_source *source, const double origin[3]);

/* The same for a mesh outside any asset. The caller destroys made->mesh. */
bool asset_make_mesh(struct load *load, const struct mesh_source *source, const double origin[3], bool linear,
                     struct asset_mesh *made);

/* Checks the limits on objects and triangles. */
bool asset_add_part(struct asset_builder *builder, int node, int mesh, int material);

/* An opaque, single-sided material with the program's defaults; set mode, queue and double_sided in
 * asset->materials.items[index]. With geometry_only it has no program, and the setters do nothing. They also
 * ignore a property that the program lacks. */
int asset_add_material(struct asset_builder *builder, const char *name, const char *program_name);
/* The named property's value, which is writable until the asset is complete; or NULL. */
union value *asset_find_value(struct asset_builder *builder, int index, const char *name,
                              const struct property **property);
/* Clamped to the property's range. */
void asset_set_number(struct asset_builder *builder, int material, const char *property, float number);
/* Linear, with straight alpha; it is encoded for a gamma scene. */
void asset_set_color(struct asset_builder *builder, int material, const char *property, vec4 color);

/* An encoded image. Its bytes are not copied, and must last until the reader's caller is done: the model's
 * own content, a side file's, or arena memory. */
int asset_add_image(struct asset_builder *builder, const char *name, struct bytes content);
/* An image beside the model; equal names share an index. It is read only if a drawn material uses it, and if
 * it is missing the property keeps its default, with a warning. */
int asset_add_side_image(struct asset_builder *builder, const char *name);
/* The label may be NULL. Returns `image`, which may be -1. */
int asset_label_image(struct asset_builder *builder, int image, const char *label);
/* `sampler` gives the filter, wraps, uv set and transform: start from sampler_of(NULL, (vec4){0}). The
 * property's type decides whether the image is sRGB-encoded. */
bool asset_set_texture(struct asset_builder *builder, int material, const char *property, int image,
                       struct sampler sampler);

/* It goes into the texture that holds that number, so set that one first. An opacity map also chooses the
 * material's mode, and a bump map may hold heights or normals. */
bool asset_set_number_map(struct asset_builder *builder, int material, int image, struct number_map map);

/* For asset_create: decodes the images that drawn materials use, and releases what tracked them. */
bool asset_decode_images(struct asset_builder *builder);
void asset_release_images(struct asset_builder *builder);

/* A model's light before its reader fills it in: along -Z, as far as any may reach, and with no shadow. */
static inline struct light asset_plain_light(void)
{
    return (struct light){.importance = LIGHT_IMPORTANT,
                          .direction = {0, 0, -1},
                          .range = 1e15f,
                          .attenuation = ATTENUATION_INVERSE_SQUARE,
                          .cookie_size = 1,
                          .shadow_strength = 1,
                          .shadow_softness = 1,
                          .shadow_bias = 0.25f,
                          .shadow_normal_bias = 1.5f,
                          .shadow_resolution = 512,
                          .shadow_cascades = 1};
}

/* A linear colour in the scene's working space. */
static inline vec4 working_color(vec4 color, bool linear)
{
    color = (vec4){max_float(color.x, 0), max_float(color.y, 0), max_float(color.z, 0),
                   clamp_float(color.w, 0, 1)};
    return linear ? color : (vec4){srgb_encode(color.x), srgb_encode(color.y), srgb_encode(color.z), color.w};
}
