/* Hands a file to the importer and collects its records. The process is gone, and its memory with it, before
 * any mesh is built. */
#include "api/model/import/import.h"

#include "api/child/child.h"
#include "api/model/import/format.h"
#include "api/model/import/records.h"

enum {
    MAX_SIDE_FILES = 256,
    NODES_PER_OBJECT = 16, /* an FBX object with pivots takes about this many */
    /* What the render's memory budget is first told that the importer uses; it is charged for any more. */
    EXPECTED_BASE_BYTES = 8 << 20,
    EXPECTED_BYTES_PER_FILE_BYTE = 5,
};

struct conversation {
    struct asset_builder *builder;
    struct child child;
    uint64_t received_bytes;
    int64_t side_files, parts, nodes;
};

bool import_recognize(const char *name, struct bytes content)
{
    enum import_format format;
    return import_format_of(name, content, &format);
}

static uint64_t memory_allowed(const struct load *load)
{
    return (uint64_t)load->limits->max_import_mib << 20;
}

static struct record *receive_record(struct conversation *talk)
{
    struct load *load = talk->builder->load;
    struct record_header header;
    if (!child_receive(&talk->child, &header, sizeof header))
        return NULL;
    talk->received_bytes += sizeof(struct record) + header.size_bytes;
    if (header.size_bytes > memory_allowed(load) || talk->received_bytes > memory_allowed(load)) {
        child_lacks_memory(&talk->child);
        return NULL;
    }
    struct record *record = scratch_take(&talk->builder->scratch, 1, sizeof *record + header.size_bytes + 1);
    if (!record)
        return NULL;
    *record = (struct record){.header = header};
    return child_receive(&talk->child, record->content, header.size_bytes) ? record : NULL;
}

static bool send_side_file(struct conversation *talk, const struct record *record)
{
    if (record->header.size_bytes >= IMPORT_NAME_BYTES)
        return records_refuse(talk->builder);
    if (++talk->side_files > MAX_SIDE_FILES)
        return ASSET_FAIL(talk->builder, "it names more than %d material libraries", MAX_SIDE_FILES);
    struct bytes content = {0};
    enum file_result result = asset_read_side_file(talk->builder, record->content, &content);
    int64_t size = result == FILE_FOUND ? (int64_t)content.size : -1;
    return result != FILE_FAILED && child_send(&talk->child, &size, sizeof size) &&
           (size < 0 || child_send(&talk->child, content.data, content.size));
}

static bool find_side_file(struct conversation *talk, const struct record *record)
{
    if (record->header.size_bytes >= IMPORT_NAME_BYTES)
        return records_refuse(talk->builder);
    struct file file;
    enum file_result result = asset_find_side_file(talk->builder, record->content, &file);
    return result != FILE_FAILED &&
           child_send(&talk->child, &(int64_t){result == FILE_FOUND ? 0 : -1}, sizeof(int64_t));
}

static bool receive_records(struct conversation *talk, struct record **list)
{
    struct load *load = talk->builder->load;
    for (struct record *record; (record = receive_record(talk));) {
        switch (record->header.kind) {
        case RECORD_END:
            return true;
        case RECORD_FAILURE:
            return ASSET_FAIL(talk->builder, "it cannot be read as %s: %.400s", talk->child.format_name,
                              record->content);
        case RECORD_NO_MEMORY:
            return child_lacks_memory(&talk->child);
        case RECORD_SIDE_FILE:
            if (!send_side_file(talk, record))
                return false;
            break;
        case RECORD_FIND_FILE:
            if (!find_side_file(talk, record))
                return false;
            break;
        case RECORD_TRY_IMAGE:
            if (!child_send(&talk->child,
                            &(int64_t){asset_image_is_unreadable(talk->builder, record->content)},
                            sizeof(int64_t)))
                return false;
            break;
        default:
            talk->parts += record->header.kind == RECORD_PART;
            talk->nodes += record->header.kind == RECORD_NODE;
            if (!LIMIT_CHECK(load->limits, max_objects, talk->parts, load->problem) ||
                !LIMIT_CHECK(load->limits, max_objects, (double)talk->nodes / NODES_PER_OBJECT,
                             load->problem))
                return false;
            *list = record;
            list = &record->next;
        }
    }
    return false;
}

bool import_decode(struct asset_builder *builder, struct bytes content)
{
    struct load *load = builder->load;
    enum import_format format;
    if (!import_format_of(builder->file->name, content, &format))
        return ASSET_FAIL(builder, "it is not a glTF, OBJ, STL, PLY, OFF, FBX, Collada or 3MF model");
    builder->asset->format = import_format_name(format);
    builder->asset->first_node_converts = format == FORMAT_FBX || format == FORMAT_COLLADA;
    builder->counts_on_images = true;
    size_t expected_bytes = EXPECTED_BASE_BYTES + EXPECTED_BYTES_PER_FILE_BYTE * content.size;
    if (expected_bytes > memory_allowed(load))
        expected_bytes = memory_allowed(load);
    if (!load_reserve(load, expected_bytes))
        return false;

    struct conversation talk = {.builder = builder,
                                .child = {.limits = load->limits,
                                          .work = load->work,
                                          .problem = load->problem,
                                          .format_name = import_format_name(format),
                                          .reserved_bytes = expected_bytes}};
    struct record *records = NULL;
    const char *name = builder->file->name ? builder->file->name : "";
    bool received = child_start(&talk.child, format, name, content) && receive_records(&talk, &records);
    child_end(&talk.child);
    load_refund(load, expected_bytes);
    return received && records_build(builder, records);
}
