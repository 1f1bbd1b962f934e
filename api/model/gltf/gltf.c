/* The glTF container and document: the GLB chunks, the version, the extensions and the chosen variant. */
#include "api/model/gltf/gltf.h"

#include "api/model/asset/names.h"
#include "api/model/gltf/reader.h"

#include <string.h>
#include <strings.h>

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static const char *const supported_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_transform",
    /* Metadata, which no picture depends on. */
    "KHR_xmp",
    "KHR_xmp_json_ld",
};

static bool is_glb(struct bytes content)
{
    return content.size >= 4 && memcmp(content.data, "glTF", 4) == 0;
}

static const uint8_t *skip_blanks(const uint8_t *at, const uint8_t *end)
{
    while (at < end && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
        at++;
    return at;
}

/* Whether the text has the quoted key, with a value that begins with `opener`. */
static bool has_key(const uint8_t *at, const uint8_t *end, const char *key, char opener)
{
    size_t length = strlen(key);
    while ((at = memmem(at, (size_t)(end - at), key, length))) {
        at = skip_blanks(at + length, end);
        if (at < end && *at == ':' && (at = skip_blanks(at + 1, end)) < end && *at == (uint8_t)opener)
            return true;
    }
    return false;
}

bool gltf_recognize_content(const char *name, struct bytes content)
{
    (void)name;
    if (content.size < 4 || is_glb(content))
        return is_glb(content);
    const uint8_t *end = content.data + content.size;
    const uint8_t *start = skip_blanks(content.data + (memcmp(content.data, "\xef\xbb\xbf", 3) ? 0 : 3), end);
    return start < end && *start == '{' && has_key(start, end, "\"asset\"", '{') &&
           has_key(start, end, "\"version\"", '"');
}

bool gltf_recognize_name(const char *name, struct bytes content)
{
    (void)content;
    const char *suffix = strrchr(name, '.');
    return suffix && (strcasecmp(suffix, ".gltf") == 0 || strcasecmp(suffix, ".glb") == 0);
}

static uint32_t word_at(struct bytes content, size_t offset)
{
    uint32_t word;
    memcpy(&word, content.data + offset, sizeof word);
    return word;
}

static bool split_glb(struct gltf *gltf, struct bytes content, struct bytes *text)
{
    if (content.size < GLB_HEADER_BYTES)
        return GLTF_FAIL(gltf, "the GLB file is cut short within its header");
    if (word_at(content, 4) != 2)
        return GLTF_FAIL(gltf, "this is GLB version %u; only version 2 is supported", word_at(content, 4));
    size_t end = word_at(content, 8);
    if (end > content.size)
        return GLTF_FAIL(gltf, "the GLB file is cut short: it has %zu of %zu bytes", content.size, end);
    *text = (struct bytes){0};
    for (size_t at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= end && !gltf->binary_chunk.data;) {
        struct bytes chunk = {content.data + at + CHUNK_HEADER_BYTES, word_at(content, at)};
        const uint8_t *type = content.data + at + 4;
        if (chunk.size > content.size - at - CHUNK_HEADER_BYTES)
            return GLTF_FAIL(gltf, "the GLB file is cut short: a chunk of %zu bytes runs past its end",
                             chunk.size);
        if (memcmp(type, "JSON", 4) == 0 && !text->data)
            *text = chunk;
        else if (memcmp(type, "BIN", 4) == 0)
            gltf->binary_chunk = chunk;
        at += CHUNK_HEADER_BYTES + chunk.size;
    }
    /* Some exporters pad with zeros instead of spaces. */
    while (text->size && text->data[text->size - 1] == 0)
        text->size--;
    return text->data || GLTF_FAIL(gltf, "the GLB file does not begin with a JSON chunk");
}

static json_t *parse_document(struct gltf *gltf, struct bytes text)
{
    struct problem *problem = gltf->load->problem;
    json_t *root = load_parse_json(gltf->load, text);
    /* That fault, with its line and column, is for the request's own JSON. */
    if (problem->fault == FAULT_NOT_JSON) {
        problem->fault = FAULT_BAD_FILE;
        problem->line = problem->column = 0;
        problem_prefix(problem, "this is not a glTF model, since its JSON is not valid");
    }
    return root;
}

static bool check_version(struct gltf *gltf)
{
    const json_t *about = gltf_object(gltf, gltf->root, "asset");
    const char *version = gltf_text(gltf, about, "version", NULL);
    const char *least = gltf_text(gltf, about, "minVersion", "2.0");
    if (!version)
        return GLTF_FAIL(gltf, "this is not a glTF model: it has no asset.version");
    if (strcmp(version, "2") != 0 && strncmp(version, "2.", 2) != 0)
        return GLTF_FAIL(gltf, "this is glTF %.20s; only 2.0 is supported", version);
    if (strcmp(least, "2.0") != 0)
        return GLTF_FAIL(gltf, "the file needs glTF %.20s; only 2.0 is supported", least);
    return gltf_ok(gltf);
}

static bool is_supported(const char *extension)
{
    for (size_t i = 0; i < COUNT_OF(supported_extensions); i++)
        if (strcmp(extension, supported_extensions[i]) == 0)
            return true;
    return false;
}

static bool check_extensions(struct gltf *gltf, const char *key, bool required)
{
    const json_t *names = gltf_array(gltf, gltf->root, key);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name)
            return GLTF_FAIL(gltf, "each of \"%s\" must be a string", key);
        if (is_supported(name))
            continue;
        if (required)
            return GLTF_FAIL(gltf, "the required extension %.100s is not supported", name);
        if (!gltf->builder->options->geometry_only || !strstr(name, "_materials_"))
            GLTF_WARN(gltf, "the extension %.100s is not supported and was ignored", name);
    }
    return gltf_ok(gltf);
}

static const char *variant_name(const void *variants, int index)
{
    const char *name = json_string_value(json_object_get(json_array_get(variants, (size_t)index), "name"));
    return name ? name : "";
}

static bool list_variants(struct gltf *gltf)
{
    const json_t *extension =
        json_object_get(json_object_get(gltf->root, "extensions"), "KHR_materials_variants");
    const json_t *variants = json_object_get(extension, "variants");
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const char *name = asset_copy_text(gltf->builder, variant_name(variants, (int)i));
        if (!name || LIST_ADD(gltf->builder, gltf->builder->asset->variants, name) < 0)
            return false;
    }
    return true;
}

static bool choose_variant(struct gltf *gltf)
{
    const char *wanted = gltf->builder->options->variant;
    if (!wanted)
        return true;
    const json_t *variants =
        gltf_array(gltf, gltf_extension(gltf, gltf->root, "KHR_materials_variants"), "variants");
    struct names names = {"variant", variants, (int)json_array_size(variants), variant_name};
    gltf->variant = names_find(&names, wanted, gltf->load->problem);
    return gltf_ok(gltf);
}

/* Zeroed room for an item for each entry of a list, and one more. */
static void *take_table(struct gltf *gltf, const char *list, size_t item_bytes)
{
    return scratch_take(&gltf->builder->scratch, json_array_size(gltf_array(gltf, gltf->root, list)) + 1,
                        item_bytes);
}

static bool take_tables(struct gltf *gltf)
{
    gltf->buffers = take_table(gltf, "buffers", sizeof *gltf->buffers);
    gltf->views = take_table(gltf, "bufferViews", sizeof *gltf->views);
    gltf->materials = take_table(gltf, "materials", sizeof *gltf->materials);
    gltf->images = take_table(gltf, "images", sizeof *gltf->images);
    gltf->meshes = take_table(gltf, "meshes", sizeof *gltf->meshes);
    gltf->skins = take_table(gltf, "skins", sizeof *gltf->skins);
    gltf->nodes = take_table(gltf, "nodes", sizeof *gltf->nodes);
    gltf->builder->asset->rig = gltf->rig = asset_take(gltf->builder, 1, sizeof *gltf->rig);
    return gltf_ok(gltf);
}

bool gltf_decode(struct asset_builder *builder, struct bytes content)
{
    struct gltf gltf = {.builder = builder,
                        .load = builder->load,
                        .brief = {.load = builder->load},
                        .known_bytes = content.size,
                        .variant = -1};
    builder->asset->format = is_glb(content) ? "GLB" : "glTF";
    builder->asset->unit_metres = 1;
    struct bytes text = content;
    if (is_glb(content) && !split_glb(&gltf, content, &text))
        return false;
    json_t *root = parse_document(&gltf, text);
    gltf.root = root;
    bool decoded = root && check_version(&gltf) && check_extensions(&gltf, "extensionsRequired", true) &&
                   check_extensions(&gltf, "extensionsUsed", false) && list_variants(&gltf) &&
                   choose_variant(&gltf) && take_tables(&gltf) && gltf_add_nodes(&gltf) &&
                   gltf_add_animations(&gltf);
    scratch_release(&gltf.brief);
    json_decref(root);
    return decoded;
}
