#include "api/files/parts.h"

#include "api/archive/unzip.h"
#include "api/files/data_uri.h"
#include "api/files/index.h"
#include "api/files/packed.h"

#include <stdlib.h>
#include <string.h>

struct uploads {
    struct file_list flat; /* once it is asked for */
    size_t count;
    struct file_index *indexes[]; /* of the parts, and then of each archive */
};

bool load_body(struct load *load, struct file *body)
{
    if (!load->state->body) {
        if (!load_wrap(load, "", load->request->body, body))
            return false;
        load->state->body = body->source;
    }
    *body = load->state->body->file;
    return true;
}

bool load_body_is_archive(struct load *load)
{
    struct file body;
    struct file_list members;
    return zip_recognize(load->request->body.data, load->request->body.size) &&
           (!load_body(load, &body) || load_members(load, &body, &members) != FILE_MISSING);
}

static bool add_archive(struct load *load, struct uploads *uploads, const struct file *file)
{
    struct file_list members;
    enum file_result result = load_upload_members(load, file, &members);
    if (result == FILE_FOUND)
        uploads->indexes[uploads->count++] = file->source->members;
    return result != FILE_FAILED || (*file->name && problem_prefix(load->problem, "%.200s", file->name));
}

/* Some clients percent-encode a file's name and others send a percent sign as it is. */
static bool add_part(struct load *load, struct uploads *uploads, const struct api_part *part)
{
    struct file file;
    char *decoded = load_own(load, calloc(strlen(part->name) + 1, 1), free);
    if (!decoded || !load_wrap(load, part->name, part->content, &file))
        return false;
    size_t length = percent_decode(part->name, (uint8_t *)decoded);
    return index_add(load, uploads->indexes[0], file.source, length == strlen(decoded) ? decoded : NULL) &&
           add_archive(load, uploads, &file);
}

static struct uploads *uploads_of(struct load *load)
{
    if (load->state->uploads)
        return load->state->uploads;
    const struct api_request *request = load->request;
    struct uploads *uploads =
        load_own(load, calloc(1, sizeof *uploads + (request->part_count + 2) * sizeof(void *)), free);
    if (!uploads || !(uploads->indexes[uploads->count++] = index_create(load, request->part_count)))
        return NULL;
    for (size_t i = 0; i < request->part_count; i++)
        if (!add_part(load, uploads, &request->parts[i]))
            return NULL;
    index_finish(uploads->indexes[0]);
    struct file body;
    if (zip_recognize(request->body.data, request->body.size) &&
        !(load_body(load, &body) && add_archive(load, uploads, &body)))
        return NULL;
    return load->state->uploads = uploads;
}

enum file_result parts_find(struct load *load, const char *path, bool loosely, struct file_source **source)
{
    if (!load->request->part_count && !zip_recognize(load->request->body.data, load->request->body.size))
        return FILE_MISSING;
    const struct uploads *uploads = uploads_of(load);
    return uploads ? index_find(load, uploads->indexes, uploads->count, path, loosely, source) : FILE_FAILED;
}

bool load_parts(struct load *load, struct file_list *parts)
{
    const struct uploads *uploads = uploads_of(load);
    if (uploads)
        *parts = (struct file_list){uploads->indexes[0]->files, uploads->indexes[0]->count};
    return uploads;
}

bool load_uploads(struct load *load, struct file_list *files)
{
    struct uploads *uploads = uploads_of(load);
    if (!uploads)
        return false;
    if (!uploads->flat.files) {
        size_t room = 1, count = 0;
        for (size_t i = 0; i < uploads->count; i++)
            room += uploads->indexes[i]->count;
        struct file *flat = load_own(load, calloc(room, sizeof *flat), free);
        if (!flat)
            return false;
        for (size_t i = 0; i < uploads->count; i++)
            for (size_t k = 0; k < uploads->indexes[i]->count; k++)
                if (!uploads->indexes[i]->files[k].source->members)
                    flat[count++] = uploads->indexes[i]->files[k];
        uploads->flat = (struct file_list){flat, count};
    }
    *files = uploads->flat;
    return true;
}

/* An archive's readme and licence are not worth a word. */
bool load_warn_of_unused_parts(struct load *load, const struct file *wrapped)
{
    struct file_list parts = {0};
    if (load->request->part_count && !load_parts(load, &parts))
        return false;
    if (wrapped)
        source_note_use(wrapped->source);
    for (size_t i = 0; i < parts.count; i++)
        if (!parts.files[i].source->used)
            warnings_add(load->warnings, "the part \"%.100s\" was not used", parts.files[i].name);
    return true;
}
