/* Loads a scene into GL objects. Whatever is outside the peer's subset is refused, never ignored. */
#include "tests/bench/peer/peer.h"

#include <fcntl.h>
#include <png.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNPACK(json, ...)                                       \
    do {                                                        \
        json_error_t e;                                         \
        if (json_unpack_ex(json, &e, JSON_STRICT, __VA_ARGS__)) \
            die("unsupported scene: %s", e.text);               \
    } while (0)
#define PUSH(array, count)                                                                  \
    ((array) = (count) % 256 ? (array) : realloc(array, ((count) + 256) * sizeof *(array)), \
     &(array)[(count)++])

enum { CLUSTER_TRIANGLES = 96, BATCH_TRIANGLES = 8192 };

typedef struct {
    const uint8_t *data;
    size_t count, size;
} Accessor;

typedef struct {
    uint8_t *file;
    size_t size;
    Accessor index, position, normal, uv;
} Model;

typedef struct {
    uint32_t v[3];
} Triangle;

typedef struct {
    Scene *scene;
    const Material *material;
    vec3 *positions;
    Triangle *triangles;
} Cutter;

void read_numbers(json_t *array, float *out, size_t count)
{
    if (array && json_array_size(array) != count)
        die("expected %zu numbers", count);
    for (size_t i = 0; array && i < count; i++)
        out[i] = json_number_value(json_array_get(array, i));
}

static void read_color(json_t *json, float fallback, float out[4])
{
    const char *hex = json_string_value(json);
    out[0] = out[1] = out[2] = fallback;
    out[3] = 1;
    if (hex) {
        size_t n = strlen(hex) - 1, digits = n == 3 ? 1 : 2;
        if (*hex != '#' || (n != 3 && n != 6 && n != 8))
            die("unsupported colour %s", hex);
        unsigned long bits = strtoul(hex + 1, NULL, 16), full = digits == 1 ? 15 : 255;
        for (size_t i = n / digits; i--; bits >>= 4 * digits)
            out[i] = (float)(bits & full) / full;
    } else
        read_numbers(json, out, json_array_size(json) == 4 ? 4 : 3);
    for (int i = 0; i < 3; i++)
        out[i] = out[i] <= .04045f ? out[i] / 12.92f : powf((out[i] + .055f) / 1.055f, 2.4f);
}

static int choose(const char *word, size_t length, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (strlen(words[i]) == length && !strncasecmp(word, words[i], length))
            return i;
    die("unsupported value %s", word);
}

#define CHOOSE(word, ...) choose(word, strcspn(word, "+-"), (const char *const[]){__VA_ARGS__, NULL})

static GLuint load_texture(const char *path, json_t *loaded)
{
    GLuint id = json_integer_value(json_object_get(loaded, path));
    if (id)
        return id;
    png_image image = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&image, path))
        die("%s: %s", path, image.message);
    image.format = PNG_FORMAT_RGBA;
    void *texels = malloc(PNG_IMAGE_SIZE(image));
    if (!png_image_finish_read(&image, NULL, texels, 0, NULL))
        die("%s: %s", path, image.message);
    glGenTextures(1, &id);
    glBindTexture(GL_TEXTURE_2D, id);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_SRGB8_ALPHA8, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                 texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    free(texels);
    json_object_set_new(loaded, path, json_integer(id));
    return id;
}

static Material *load_material(Material *m, json_t *json, json_t *textures)
{
    const char *shader = "BlinnPhong", *queue = "Geometry", *texture = NULL;
    json_t *color = NULL, *specular = NULL, *st = NULL;
    double gloss = 20, cutoff = .5;
    UNPACK(json, "{s?s s?{s?s} s?{s?o s?o s?o s?s s?F s?F}}", "shader", &shader, "tags", "Queue", &queue,
           "properties", "_Color", &color, "_Specular", &specular, "_MainTex_ST", &st, "_MainTex", &texture,
           "_Gloss", &gloss, "_Cutoff", &cutoff);
    *m = (Material){CHOOSE(shader, "Unlit", "Lambert", "BlinnPhong"), .st = {1, 1}, .gloss = gloss,
                    .cutoff = cutoff};
    m->queue = (int[]){1000, 2000, 2450, 3000,
                       4000}[CHOOSE(queue, "Background", "Geometry", "AlphaTest", "Transparent", "Overlay")];
    m->queue += atoi(queue + strcspn(queue, "+-"));
    m->mode = m->queue > 2500 ? TRANSPARENT : m->queue >= 2450 ? CUTOUT : OPAQUE;
    m->texture = texture ? load_texture(texture, textures) : 0;
    read_color(color, 1, m->color);
    read_color(specular, 1, m->specular);
    read_numbers(st, m->st, 4);
    return m;
}

static void load_light(Scene *s, json_t *json)
{
    const char *name, *type, *shadows = "none";
    json_t *color = NULL, *position = NULL, *direction = NULL;
    double intensity = 1, range = 10;
    int resolution = 2048;
    UNPACK(json, "{s?s s:s s?o s?F s?o s?o s?F s?s s?i}", "name", &name, "type", &type, "color", &color,
           "intensity", &intensity, "position", &position, "direction", &direction, "range", &range,
           "shadows", &shadows, "shadow_resolution", &resolution);
    bool point = CHOOSE(type, "directional", "point"), shadowed = CHOOSE(shadows, "none", "soft");
    if (s->lamp_count + point > MAX_LAMPS || s->sun_count + !point > MAX_SUNS)
        die("too many lights");
    if (shadowed && (point || s->shadow_size))
        die("only one light, a directional one, may have shadows");
    Light *light = point ? &s->lamps[s->lamp_count++] : &s->suns[s->sun_count++];
    if (shadowed) {
        *light = s->suns[0];
        light = s->suns;
        s->shadow_size = resolution;
    }
    float rgba[4];
    read_color(color, 1, rgba);
    glm_vec3_scale(rgba, intensity, light->color);
    read_numbers(point ? position : direction, light->vector, 3);
    light->range = range;
}

static json_int_t field(json_t *json, const char *key)
{
    return json_integer_value(json_object_get(json, key));
}

/* A tightly packed accessor of `floats` floats, or of indices if that is 0. */
static Accessor accessor(json_t *gltf, int index, int floats, const uint8_t *body, size_t size)
{
    if (index < 0)
        return (Accessor){0};
    json_t *a = json_array_get(json_object_get(gltf, "accessors"), index);
    json_t *view = json_array_get(json_object_get(gltf, "bufferViews"), field(a, "bufferView"));
    size_t type = field(a, "componentType"), offset = field(a, "byteOffset") + field(view, "byteOffset");
    size_t each = floats ? 4 * floats * (type == 5126) : type == 5125 ? 4 : type == 5123 ? 2 : 0;
    size_t count = field(a, "count"), stride = field(view, "byteStride");
    if (!each || (stride && stride != each) || offset + count * each > size)
        die("unsupported accessor");
    return (Accessor){body + offset, count, each};
}

static Model open_model(const char *path)
{
    int fd = open(path, O_RDONLY), index, position, normal, uv = -1, mesh;
    if (fd < 0)
        err(1, "%s", path);
    Model m = {.size = lseek(fd, 0, SEEK_END)};
    m.file = mmap(NULL, m.size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (m.size < 28 || m.file == MAP_FAILED || memcmp(m.file, "glTF", 4) != 0)
        die("%s: not a .glb", path);
    size_t length = ((uint32_t *)m.file)[3], start = 28 + length;
    json_t *gltf = start <= m.size ? json_loadb((char *)m.file + 20, length, 0, NULL) : NULL;
    UNPACK(json_object_get(gltf, "nodes"), "[{s:i}]", "mesh", &mesh);
    UNPACK(json_object_get(gltf, "meshes"), "[{s:[{s:i s:{s:i s:i s?i}}]}]", "primitives", "indices", &index,
           "attributes", "POSITION", &position, "NORMAL", &normal, "TEXCOORD_0", &uv);
    m.index = accessor(gltf, index, 0, m.file + start, m.size - start);
    m.position = accessor(gltf, position, 3, m.file + start, m.size - start);
    m.normal = accessor(gltf, normal, 3, m.file + start, m.size - start);
    m.uv = accessor(gltf, uv, 2, m.file + start, m.size - start);
    json_decref(gltf);
    return m;
}

static void add_cluster(Cutter *c, Triangle *t, int count, vec3 box[2])
{
    Scene *s = c->scene;
    Cluster *k = PUSH(s->clusters, s->cluster_count);
    *k = (Cluster){.first = 3 * (s->triangles + (t - c->triangles)), .count = 3 * count};
    glm_aabb_center(box, k->centre);
    float cosine = 1;
    for (int pass = 0; pass < 2; pass++, glm_vec3_normalize(k->axis)) /* the mean normal, then the widest */
        for (int i = 0; i < count; i++) {
            vec3 u, v, n;
            glm_vec3_sub(c->positions[t[i].v[1]], c->positions[t[i].v[0]], u);
            glm_vec3_sub(c->positions[t[i].v[2]], c->positions[t[i].v[0]], v);
            glm_vec3_crossn(u, v, n);
            if (pass)
                cosine = fminf(cosine, glm_vec3_dot(n, k->axis));
            else
                glm_vec3_add(k->axis, n, k->axis);
            for (int j = 0; pass && j < 3; j++)
                k->radius = fmaxf(k->radius, glm_vec3_distance(k->centre, c->positions[t[i].v[j]]));
        }
    k->sine = cosine > 0 ? sqrtf(fmaxf(0, 1 - cosine * cosine)) : 2;
    s->batches[s->batch_count - 1].count++;
}

/* Halves space until a piece is small enough to be a batch, and then a cluster. */
static void cut(Cutter *c, Triangle *t, int count, bool in_batch)
{
    Scene *s = c->scene;
    vec3 box[2], size;
    glm_aabb_invalidate(box);
    for (int i = 0; i < 3 * count; i++) {
        float *p = c->positions[t[i / 3].v[i % 3]];
        glm_vec3_minv(box[0], p, box[0]);
        glm_vec3_maxv(box[1], p, box[1]);
    }
    glm_aabb_merge(s->bounds, box, s->bounds);
    glm_vec3_sub(box[1], box[0], size);
    int axis = size[0] >= size[1] && size[0] >= size[2] ? 0 : size[1] >= size[2] ? 1 : 2, left = 0;
    for (int i = 0; c->material->mode != TRANSPARENT && i < count; i++) { /* blending keeps its order */
        float sum =
            c->positions[t[i].v[0]][axis] + c->positions[t[i].v[1]][axis] + c->positions[t[i].v[2]][axis];
        if (sum < 1.5f * (box[0][axis] + box[1][axis])) {
            Triangle x = t[i];
            t[i] = t[left];
            t[left++] = x;
        }
    }
    bool whole = left == 0 || left == count;
    if (!in_batch) {
        Batch b = {c->material, .first = s->cluster_count};
        in_batch = count <= BATCH_TRIANGLES;
        for (int i = 0; c->material->shading != UNLIT && i < s->lamp_count; i++) {
            vec3 nearest;
            glm_vec3_maxv(box[0], s->lamps[i].vector, nearest);
            glm_vec3_minv(box[1], nearest, nearest);
            if (glm_vec3_distance(nearest, s->lamps[i].vector) >= s->lamps[i].range)
                continue;
            b.lamps |= 1ull << i;
            in_batch &= size[axis] < .4f * s->lamps[i].range;
        }
        glm_aabb_center(box, b.centre);
        in_batch |= whole;
        if (in_batch)
            *PUSH(s->batches, s->batch_count) = b;
    }
    if (whole || (in_batch && count <= CLUSTER_TRIANGLES))
        add_cluster(c, t, count, box);
    else {
        cut(c, t, left, in_batch);
        cut(c, t + left, count - left, in_batch);
    }
}

static void read_transform(json_t *position, json_t *rotation, json_t *scale, mat4 out)
{
    vec3 move = {0}, size = {1, 1, 1};
    versor turn = {0};
    read_numbers(position, move, 3);
    read_numbers(rotation, turn, json_array_size(rotation) == 4 ? 4 : 3);
    if (json_is_number(scale))
        glm_vec3_fill(size, json_number_value(scale));
    else
        read_numbers(scale, size, 3);
    if (glm_vec3_min(size) <= 0)
        die("a scale must be positive");
    glm_translate_make(out, move);
    if (json_array_size(rotation) == 4)
        glm_quat_rotate(out, turn, out);
    else {
        glm_rotate_y(out, glm_rad(turn[1]), out);
        glm_rotate_x(out, glm_rad(turn[0]), out);
        glm_rotate_z(out, glm_rad(turn[2]), out);
    }
    glm_scale(out, size);
}

/* Appends a model in world space, its vertices in order of first use for the sake of the vertex cache. */
static void add_object(Scene *s, const Model *m, const Material *material, mat4 world, Vertex *vertices,
                       uint32_t *vertex_count, uint32_t *indices)
{
    uint32_t *index = indices + 3 * s->triangles, count = m->index.count / 3;
    uint32_t *renumbered = calloc(m->position.count, sizeof *renumbered);
    Cutter c = {s, material, malloc(m->position.count * sizeof(vec3)), (Triangle *)index};
    mat4 normals;
    glm_mat4_inv(world, normals);
    glm_mat4_transpose(normals);
    for (size_t i = 0; i < m->position.count; i++)
        glm_mat4_mulv3(world, (float *)m->position.data + 3 * i, 1, c.positions[i]);
    for (size_t i = 0; i < 3 * count; i++) {
        index[i] = m->index.size == 2 ? ((uint16_t *)m->index.data)[i] : ((uint32_t *)m->index.data)[i];
        if (index[i] >= m->position.count)
            die("an index is out of range");
    }
    cut(&c, c.triangles, count, false);
    for (size_t i = 0; i < 3 * count; i++) {
        uint32_t old = index[i];
        if (!renumbered[old]) {
            Vertex *v = &vertices[*vertex_count];
            renumbered[old] = ++*vertex_count;
            glm_vec3_copy(c.positions[old], v->position);
            glm_mat4_mulv3(normals, (float *)m->normal.data + 3 * old, 0, v->normal);
            glm_vec3_normalize(v->normal);
            for (int k = 0; k < 2; k++)
                v->uv[k] = (m->uv.data ? ((float *)m->uv.data)[2 * old + k] : 0) * material->st[k] +
                           material->st[k + 2];
        }
        index[i] = renumbered[old] - 1;
    }
    s->triangles += count;
    free(renumbered);
    free(c.positions);
}

static void *map_new_buffer(GLenum target, size_t size)
{
    GLuint id;
    glGenBuffers(1, &id);
    glBindBuffer(target, id);
    glBufferData(target, size, NULL, GL_STATIC_DRAW);
    return glMapBuffer(target, GL_READ_WRITE);
}

static void load_objects(Scene *s, json_t *objects, json_t *materials)
{
    size_t i, vertex_room = 0, index_room = 0;
    json_t *object, *textures = json_object();
    json_array_foreach(objects, i, object) {
        const char *path;
        UNPACK(object, "{s:s *}", "model", &path);
        Model m = open_model(path);
        vertex_room += m.position.count;
        index_room += m.index.count;
        munmap(m.file, m.size);
    }
    if (!index_room)
        die("nothing to draw");
    s->materials = calloc(json_array_size(objects), sizeof *s->materials);
    GLuint array;
    glGenVertexArrays(1, &array);
    glBindVertexArray(array);
    Vertex *vertices = map_new_buffer(GL_ARRAY_BUFFER, vertex_room * sizeof *vertices);
    uint32_t *indices = map_new_buffer(GL_ELEMENT_ARRAY_BUFFER, index_room * sizeof *indices),
             vertex_count = 0;
    json_array_foreach(objects, i, object) {
        const char *path, *name;
        json_t *material, *position = NULL, *rotation = NULL, *scale = NULL;
        UNPACK(object, "{s?s s:s s:o s?o s?o s?o}", "name", &name, "model", &path, "material", &material,
               "position", &position, "rotation", &rotation, "scale", &scale);
        if (json_is_string(material))
            material = json_object_get(materials, json_string_value(material));
        Material *loaded = load_material(&s->materials[i], material, textures);
        s->blends |= loaded->mode == TRANSPARENT;
        mat4 world;
        read_transform(position, rotation, scale, world);
        Model m = open_model(path);
        add_object(s, &m, loaded, world, vertices, &vertex_count, indices);
        munmap(m.file, m.size);
    }
    glUnmapBuffer(GL_ARRAY_BUFFER);
    glUnmapBuffer(GL_ELEMENT_ARRAY_BUFFER);
    for (i = 0; i < 3; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribPointer(i, i < 2 ? 3 : 2, GL_FLOAT, GL_FALSE, sizeof(Vertex),
                              buffer_offset(i * sizeof(vec3)));
    }
    json_decref(textures);
}

void scene_load(Scene *s, const char *path)
{
    json_error_t error;
    json_t *root = json_load_file(path, 0, &error), *lights, *objects, *eye, *light;
    json_t *background = NULL, *ambient = NULL, *target = NULL, *materials = NULL;
    if (!root)
        die("%s: %s", path, error.text);
    double fov = 60, near, far;
    int pixel_lights = 4, home = open(".", O_RDONLY);
    *s = (Scene){.width = 512, .height = 512, .samples = 4};
    UNPACK(root, "{s?{s?i s?i s?i s?o} s?{s?o s?i} s:{s:o s?o s?F s:F s:F} s:o s?o s:o}", "output", "width",
           &s->width, "height", &s->height, "samples", &s->samples, "background", &background, "settings",
           "ambient", &ambient, "pixel_light_count", &pixel_lights, "camera", "position", &eye, "look_at",
           &target, "fov", &fov, "near", &near, "far", &far, "lights", &lights, "materials", &materials,
           "objects", &objects);
    if (s->samples != 1 && s->samples != 4)
        die("samples must be 1 or 4");
    if ((int)json_array_size(lights) > pixel_lights)
        die("every light must be per pixel");
    s->fov = glm_rad(fov);
    s->near = near;
    s->far = far;
    read_color(background, 0, s->background);
    read_color(ambient, 0, s->ambient);
    if (s->background[3] != 1)
        die("the background must be opaque");
    read_numbers(eye, s->eye, 3);
    read_numbers(target, s->target, 3);
    size_t i;
    json_array_foreach(lights, i, light)
        load_light(s, light);
    glm_aabb_invalidate(s->bounds);
    const char *slash = strrchr(path, '/'); /* files resolve beside the scene */
    char *folder = slash ? strndup(path, slash - path + 1) : strdup(".");
    if (chdir(folder))
        err(1, "%s", folder);
    load_objects(s, objects, materials);
    if (fchdir(home))
        err(1, "fchdir");
    close(home);
    free(folder);
    json_decref(root);
}
