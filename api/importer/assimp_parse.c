/* Runs assimp on files in memory. It is given no way to open any other. */
#include "api/importer/assimp.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <stdlib.h>
#include <string.h>

/* The suffix picks assimp's importer, so that no other one sees the file. */
static const char *const model_names[] = {
    [FORMAT_OBJ] = "model.obj",
    [FORMAT_STL] = "model.stl",
    [FORMAT_FBX] = "model.fbx",
    [FORMAT_COLLADA] = "model.dae",
};

struct memory_file {
    struct aiFile file;
    struct content content;
    size_t position;
};

static size_t read_file(struct aiFile *file, char *bytes, size_t item_bytes, size_t count)
{
    struct memory_file *memory = (struct memory_file *)file;
    size_t left = item_bytes ? (memory->content.size - memory->position) / item_bytes : 0;
    count = count < left ? count : left;
    memcpy(bytes, memory->content.data + memory->position, count * item_bytes);
    memory->position += count * item_bytes;
    return count;
}

static size_t tell_file(struct aiFile *file)
{
    return ((struct memory_file *)file)->position;
}

static size_t size_of_file(struct aiFile *file)
{
    return ((struct memory_file *)file)->content.size;
}

static aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    size_t position = offset + (origin == aiOrigin_SET   ? 0
                                : origin == aiOrigin_CUR ? tell_file(file)
                                                         : size_of_file(file));
    if (position > size_of_file(file))
        return aiReturn_FAILURE;
    ((struct memory_file *)file)->position = position;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *name, const char *mode)
{
    (void)mode;
    const struct assimp_source *source = (const struct assimp_source *)io->UserData;
    const struct content *content = strcmp(name, model_names[source->format]) == 0 ? &source->model
                                    : strcmp(name, MATERIAL_LIBRARY_NAME) == 0     ? &source->library
                                                                                   : NULL;
    if (!content || !content->data)
        return NULL;
    struct memory_file *memory = allocate(1, sizeof *memory);
    memory->file = (struct aiFile){
        .ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = size_of_file, .SeekProc = seek_file};
    memory->content = *content;
    return &memory->file;
}

static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io;
    free(file);
}

static struct aiScene *checked(const struct aiScene *scene)
{
    const char *error = aiGetErrorString();
    if (!scene && strstr(error, "bad_alloc"))
        fail_for_memory();
    if (!scene)
        fail("%s", *error ? error : "it is damaged");
    if (!scene->mRootNode || !scene->mNumMeshes)
        fail("it has no geometry");
    return (struct aiScene *)scene;
}

struct aiScene *assimp_parse(struct assimp_source *source)
{
    struct aiPropertyStore *options = aiCreatePropertyStore();
    /* The daemon turns the model upright, so that a request's `up` can overrule the file's. */
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    struct aiFileIO io = {open_file, close_file, (aiUserData)source};
    struct aiScene *scene = checked(
        aiImportFileExWithProperties(model_names[source->format], aiProcess_Triangulate, &io, options));
    free(source->model.data);
    free(source->library.data);
    source->model = source->library = (struct content){0};
    return scene;
}
