/* Runs assimp on files in memory. It is given no way to open any other. */
#include "api/importer/assimp.h"
#include "api/importer/common/memory_file.h"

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

struct open_file {
    struct aiFile file;
    struct memory_file memory;
};

static struct memory_file *memory_of(struct aiFile *file)
{
    return &((struct open_file *)file)->memory;
}

static size_t read_file(struct aiFile *file, char *bytes, size_t item_bytes, size_t count)
{
    return memory_file_read(memory_of(file), bytes, item_bytes, count);
}

static size_t tell_file(struct aiFile *file)
{
    return memory_of(file)->position;
}

static size_t size_of_file(struct aiFile *file)
{
    return memory_of(file)->content.size;
}

static aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    return memory_file_seek(memory_of(file), offset, (int)origin) ? aiReturn_SUCCESS : aiReturn_FAILURE;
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
    struct open_file *opened = allocate(1, sizeof *opened);
    opened->file = (struct aiFile){
        .ReadProc = read_file, .TellProc = tell_file, .FileSizeProc = size_of_file, .SeekProc = seek_file};
    opened->memory.content = *content;
    return &opened->file;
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
