#include "api/model/choose.h"

#include "api/model/model.h"

#include <stdlib.h>

struct choice {
    struct load *load;
    struct file *models;
    size_t count;
};

static bool add(struct choice *choice, const struct file *model)
{
    if ((choice->count & (choice->count - 1)) == 0) {
        struct file *more = reallocarray(choice->models, 2 * choice->count + 1, sizeof *more);
        if (!more)
            return load_failed(choice->load);
        choice->models = more;
    }
    choice->models[choice->count++] = *model;
    return true;
}

static bool gather(struct choice *choice, struct file_list files, bool zipped);

static bool gather_by_content(struct choice *choice, const struct file *file)
{
    struct bytes content;
    struct file_list members;
    if (!load_read(choice->load, file, &content))
        return false;
    enum file_result result = load_members(choice->load, file, &members);
    bool is_model = result == FILE_MISSING && model_recognize("", content);
    load_forget(choice->load, file);
    return result == FILE_FOUND ? gather(choice, members, true)
                                : result == FILE_MISSING && (!is_model || add(choice, file));
}

/* Zipped files are unpacked and looked into only if none has a model's name. */
static bool gather(struct choice *choice, struct file_list files, bool zipped)
{
    size_t before = choice->count;
    for (const struct file *file = files.files; file < files.files + files.count; file++) {
        struct file plain;
        if (!load_without_gz(choice->load, file, &plain))
            return false;
        bool named = model_recognize(plain.name, (struct bytes){0});
        if (named ? !add(choice, file) : !zipped && !gather_by_content(choice, file))
            return false;
    }
    bool looks_into = zipped && choice->count == before;
    for (size_t i = 0; looks_into && i < files.count; i++)
        if (!gather_by_content(choice, &files.files[i]))
            return false;
    return true;
}

static bool refuse_none(struct load *load, struct file_list files)
{
    struct file_list members;
    if (files.count != 1 || load_members(load, files.files, &members) != FILE_FOUND)
        return problem_set(load->problem, FAULT_BAD_FILE, "none of the parts is a model of a known format");
    return members.count
               ? refuse_listing(load, "the zip archive holds no model of a known format, only ", members, "")
               : problem_set(load->problem, FAULT_BAD_FILE, "the zip archive is empty");
}

bool model_choose(struct load *load, struct file_list files, const char *advice, struct file *model)
{
    struct choice choice = {.load = load};
    struct file_list members;
    /* An archive may have been given its model's name. */
    enum file_result sole = files.count == 1 ? load_members(load, files.files, &members) : FILE_MISSING;
    bool gathered =
        sole != FILE_FAILED && gather(&choice, sole == FILE_FOUND ? members : files, sole == FILE_FOUND);
    if (gathered && choice.count == 1)
        *model = choice.models[0];
    else if (gathered && choice.count)
        refuse_listing(load, choice.count == 2 ? "both " : "",
                       (struct file_list){choice.models, choice.count}, advice);
    else if (gathered)
        refuse_none(load, files);
    free(choice.models);
    return gathered && choice.count == 1;
}
