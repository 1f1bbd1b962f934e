/* A scene as plain data. The renderer trusts it: counts are within limits, numbers are finite, and colours
 * are in the working space (decoded if `linear`). All pointers are borrowed. */
#pragma once

#include "renderer/environment/environment.h"
#include "renderer/mesh/mesh.h"
#include "renderer/scene/shader.h"

enum { PICTURE_MAX_SIDE = 16384, SHADOW_MAX_SOFTNESS = 16 };

/* A shader with its properties filled in, after fallback and subshader selection. */
struct material {
    const char *name;
    const char *render_type; /* or NULL */
    int index;               /* into a camera's replacements */
    int queue;
    bool no_shadow_casting;
    const struct pass *passes;
    int pass_count;
};

enum lightmap_encoding { LIGHTMAP_DLDR, LIGHTMAP_RGBM };

struct lightmap {
    struct sampler sampler; /* a colour texture, read on the second uv set */
    enum lightmap_encoding encoding;
};

/* Lines over a surface, along the edges of its mesh that are no diagonals. */
struct wireframe {
    vec4 color;
    float width; /* in pixels */
};

/* One mesh with one material. A model becomes several, which share its name and id. */
struct object {
    const char *name;
    uint32_t id;   /* below 2^24; 0 keeps it out of the data buffers */
    uint32_t part; /* its node within a model, from 1; or 0 */
    uint16_t label;
    const struct mesh *mesh;
    const struct material *material;
    mat4 to_world;
    bool cast_shadows, receive_shadows;
    float point_size;                  /* in pixels; 0 fits it to the gaps between the points */
    const struct wireframe *wireframe; /* or NULL */
    const struct lightmap *lightmap;   /* or NULL */
    const struct light *sole_light;    /* if not NULL, the one of the scene's lights that reaches it */
};

enum light_type { LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT };
enum attenuation { ATTENUATION_DEFAULT, ATTENUATION_LINEAR, ATTENUATION_INVERSE_SQUARE, ATTENUATION_TEXTURE };
enum light_importance { LIGHT_AUTO, LIGHT_IMPORTANT, LIGHT_NOT_IMPORTANT };
enum shadow_kind { SHADOWS_NONE, SHADOWS_HARD, SHADOWS_SOFT };

struct light {
    const char *name;
    enum light_type type;
    enum light_importance importance;
    bool reserved; /* it reaches only the objects whose sole_light it is */
    vec3 color;    /* times intensity */
    vec3 position;
    vec3 direction;   /* unit; the way the light travels */
    float range;      /* at most 1e15 */
    float spot_angle; /* the full cone, in degrees, below 180 */
    /* Without a cookie a spot is full within this angle, and fades by glTF's curve to the cone's edge. */
    float inner_spot_angle;
    enum attenuation attenuation;
    struct sampler attenuation_texture;
    /* Used if it has a texture: a cube for a point light. Its alpha scales the light; an opaque texture's
     * luminance does instead. */
    struct sampler cookie;
    float cookie_size; /* a directional cookie's side in scene units, centred on `position` */
    enum shadow_kind shadows;
    float shadow_strength;
    float shadow_softness;    /* the soft filter's radius in texels: 1 to SHADOW_MAX_SOFTNESS */
    float shadow_bias;        /* towards the light, in texels; usually 0.25 */
    float shadow_normal_bias; /* along the normal, in texels; usually 1.5 */
    int shadow_resolution;    /* 64 to 8192 */
    int shadow_cascades;      /* 1, 2 or 4 */
};

/* In pixels of the camera's picture, where the top left pixel's centre is (0, 0). */
struct intrinsics {
    float fx, fy, cx, cy;
};

/* A camera's own axes: it looks along -z with y up, or along +z with y down. */
enum convention { CONVENTION_OPENGL, CONVENTION_OPENCV };

struct camera {
    vec3 position, look_at, up;   /* position and look_at differ */
    float fov;                    /* vertical, in degrees */
    float ortho_size;             /* if not 0, half the height of an orthographic view */
    float near, far;              /* 0: fitted to the scene */
    struct intrinsics intrinsics; /* if fx is not 0, in place of fov; never with ortho_size */
    enum convention convention;   /* of BUFFER_CAMERA_NORMAL */
    /* If not NULL, what each material draws as, by its index; a NULL entry is not drawn. */
    const struct material *const *replacements;
};

/* A second camera's picture. Samplers point to `target`, which the renderer fills when it is first needed. */
struct render_texture {
    const char *name;
    struct camera camera;
    int width, height, samples;
    vec4 background;
    struct texture *target; /* zeroed */
};

enum rendering_path { PATH_FORWARD, PATH_DEFERRED, PATH_PREPASS, PATH_VERTEX_LIT };
enum fog_mode { FOG_OFF, FOG_LINEAR, FOG_EXPONENTIAL, FOG_EXPONENTIAL_SQUARED };

/* With d the distance along the view axis, what is left of a colour is (end - d) / (end - start),
 * exp(-density d) or exp(-(density d)²). */
struct fog {
    enum fog_mode mode;
    vec3 color;
    float start, end, density;
};

/* Surfaces within the radius hide a share of the ambient light. What is left is raised to the strength. */
struct occlusion {
    float radius;   /* in scene units, above 0 */
    float strength; /* 0 is off */
};

/* How dark a level floor is under the shadow casters, in the red of `target`, which the renderer fills when
 * it is first needed. Its u runs along +x and its v along -z. */
struct contact_shadow {
    struct texture *target; /* or NULL */
    vec3 centre;
    float width, depth; /* along x and z */
    float height;       /* what is further above the floor casts none */
    float spread;       /* how far it reaches sideways from what casts it */
};

enum tonemap { TONEMAP_NONE, TONEMAP_NEUTRAL, TONEMAP_ACES };

/* As arrays, each pixel of these holds: */
enum buffer {
    BUFFER_COLOR,         /* four bytes, as in a picture */
    BUFFER_DEPTH,         /* a float */
    BUFFER_NORMAL,        /* three floats */
    BUFFER_ID,            /* a uint32_t */
    BUFFER_CAMERA_NORMAL, /* three floats */
    BUFFER_POSITION,      /* three floats */
    BUFFER_UV,            /* two floats */
    BUFFER_PART,          /* a uint32_t */
    BUFFER_LABEL,         /* a uint16_t */
    BUFFER_COUNT,
};

static inline size_t buffer_pixel_bytes(enum buffer buffer)
{
    static const uint8_t sizes[BUFFER_COUNT] = {4, 4, 12, 4, 12, 12, 8, 4, 2};
    return sizes[buffer];
}

struct output {
    int width, height, samples;
    vec4 background;    /* straight alpha */
    enum buffer buffer; /* of a picture: up to BUFFER_ID */
    enum tonemap tonemap;
    float exposure;
};

struct effect;

/* An effect with its values, or else a blit: a material drawn across a target, with another as its _MainTex.
 */
struct post_step {
    const struct effect *effect;
    const union value *values;
    const struct material *material;
    int pass; /* its index, or -1 for all but the ShadowCaster */
    /* NULL is the picture. Others are buffers, which the renderer fills as it does a render texture's target.
     */
    struct texture *from, *to;
    int downsample; /* a buffer's sides are the picture's over this */
};

struct scene {
    struct output output;
    struct camera camera;
    enum rendering_path path;
    bool linear;
    bool fuse_passes;
    int pixel_light_count;
    int first_queue, last_queue;
    /* If set, the camera draws only the first draw_limit of the draws that render_explain would list. */
    bool has_draw_limit;
    int draw_limit;
    float time;
    vec3 ambient;
    struct occlusion occlusion;
    struct contact_shadow contact;
    struct fog fog;
    const struct environment *environment; /* or NULL */
    float environment_intensity;
    float environment_rotation; /* degrees about +Y */
    /* If not NULL, its first pass fills what the opaque queues leave at the far plane. */
    const struct material *skybox;
    int max_grabs;            /* in one view; more is an error */
    int64_t max_shader_steps; /* that a compiled program's loops may spend on one vertex or fragment */

    const struct object *objects;
    const struct light *lights;
    const struct render_texture *render_textures;
    const struct post_step *post;
    int object_count, light_count, render_texture_count, post_count;
};
