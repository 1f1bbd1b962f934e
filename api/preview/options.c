#include "api/preview/options.h"

#include "api/preview/preview.h"
#include "api/problem/suggest.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Each gives the JSON for an option's text, or NULL if it is not of that kind. */
static json_t *read_number(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || *end || !isfinite(number))
        return NULL;
    return number == floor(number) && fabs(number) < 1e15 ? json_integer((json_int_t)number)
                                                          : json_real(number);
}

/* A bare "?shadow" is true. */
static json_t *read_flag(const char *text)
{
    static const char *const words[] = {"false", "0", "no", "off", "true", "1", "yes", "on", ""};
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        if (strcasecmp(text, words[i]) == 0)
            return json_boolean(i >= 4);
    return NULL;
}

/* In a URL '#' starts the fragment, so it may be left out. */
static json_t *read_color(const char *text)
{
    if (!*text)
        return NULL;
    return text[strspn(text, "0123456789abcdefABCDEF")] ? json_string(text) : json_sprintf("#%s", text);
}

/* In a query '+' stands for a space. */
static json_t *read_axis(const char *text)
{
    return json_string(text + (*text == ' ' || *text == '+'));
}

static json_t *read_name_or_index(const char *text)
{
    return *text && !text[strspn(text, "0123456789")] ? read_number(text) : json_string(text);
}

static json_t *read_flag_or_number(const char *text)
{
    json_t *flag = read_flag(text);
    return flag ? flag : read_number(text);
}

/* For an amount whose 1 is not the same as true. */
static json_t *read_number_or_flag(const char *text)
{
    json_t *number = read_number(text);
    return number ? number : read_flag(text);
}

static json_t *read_flag_or_name(const char *text)
{
    json_t *flag = *text == '0' || *text == '1' ? NULL : read_flag(text);
    return flag ? flag : read_name_or_index(text);
}

static json_t *read_flag_or_none(const char *text)
{
    return strcasecmp(text, "none") == 0 ? json_null() : read_flag(text);
}

static json_t *read_list(const char *text)
{
    json_t *list = json_array();
    for (size_t length; list && *text; text += length + (text[length] != 0)) {
        length = strcspn(text, ", ");
        if (length && json_array_append_new(list, json_stringn(text, length)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static const struct option_kind {
    json_t *(*read)(const char *text);
    const char *expected;
    const char *placeholder; /* for --help; in brackets if the value may be left out */
} number = {read_number, "a number", "N"}, flag = {read_flag, "true or false", "[BOOL]"},
  words = {json_string, "UTF-8 text", "NAME"},
  word_list = {read_list, "names with commas between them", "NAMES"},
  color = {read_color, "a colour such as white or ff8800 (in a URL, leave out the # or write %23)", "COLOR"},
  axis = {read_axis, "an axis", "AXIS"}, name_or_index = {read_name_or_index, "a name or an index", "NAME"},
  flag_or_number = {read_flag_or_number, "true or false, or a number", "[N]"},
  number_or_flag = {read_number_or_flag, "a number, or true or false", "[N]"},
  flag_or_none = {read_flag_or_none, "true, false or none", "[BOOL|none]"},
  flag_or_name = {read_flag_or_name, "true or false, a name or an index", "[NAME]"};

static const struct option {
    const char *name;
    const struct option_kind *kind;
    const char *pointer; /* its place in the scene, or NULL */
    const char *summary;
} options[] = {
    {"width", &number, "/output/width", "in pixels; 512"},
    {"height", &number, "/output/height", "in pixels; 512"},
    {"samples", &number, "/output/samples", "1, 4 or 8 for each pixel; 4"},
    {"background", &color, "/output/background", "such as white or ff8800; transparent"},
    {"format", &words, "/output/format", "png, jpeg, webp, rgba or npz"},
    {"quality", &number, "/output/quality", "of JPEG and WebP, from 1 to 100; 90"},
    {"compression", &words, "/output/compression", "fast or small"},
    {"buffer", &words, "/output/buffer", "color, depth, normal or id"},
    {"buffers", &word_list, "/output/buffers", "the arrays of an npz, such as color,depth,normal"},
    {"depth_scale", &number, "/output/depth_scale", "the units in a step of a depth PNG"},
    {"exposure", &number, "/output/exposure", "multiplies the light; 1"},
    {"tonemap", &words, "/output/tonemap", "neutral, aces or none"},
    {"yaw", &number, "/camera/orbit/yaw", "degrees round the model; 30"},
    {"pitch", &number, "/camera/orbit/pitch", "degrees above the horizon; 20"},
    {"zoom", &number, "/camera/orbit/zoom", "magnifies the picture; 1"},
    {"fov", &number, "/camera/fov", "the vertical field of view, in degrees; 30"},
    {"projection", &words, "/camera/projection", "perspective or orthographic"},
    {"environment", &words, "/settings/environment/source",
     "studio, or a panorama's file, which lights alone"},
    {"environment_rotation", &number, "/settings/environment/rotation", "turns the light, in degrees; 0"},
    {"environment_intensity", &number, "/settings/environment/intensity", "multiplies its light; 1"},
    {"occlusion", &number_or_flag, "/settings/occlusion", "shade in creases, this strong; on if untextured"},
    {"skybox", &flag, "/settings/skybox", "show the environment behind the model"},
    {"shadow", &number_or_flag, "/settings/shadow_floor", "a shadow on a floor, of this opacity"},
    {"time", &number, "/settings/time", "the animation's second to show"},
    {"up", &axis, "/objects/0/up", "the model's axis that points up, such as z or -y"},
    {"animation", &name_or_index, "/objects/0/animation", "the animation to play, or its index"},
    {"variant", &words, "/objects/0/variant", "a material variant"},
    {"color", &color, "/objects/0/color", "of a model with no material of its own"},
    {"wireframe", &number_or_flag, "/objects/0/wireframe", "the polygons' edges, so many pixels wide"},
    {"point_size", &number, "/objects/0/point_size", "of a point cloud, in pixels"},
    {"lights", &flag_or_none, "/objects/0/lights", "the model's own, or none but the environment"},
    {"camera", &flag_or_name, "/objects/0/camera", "look through a camera of the model's"},
    {"frames", &number, "/output/frames/count", "frames of the animation, or else of a turntable"},
    {"turntable", &flag_or_number, "/output/frames/turntable", "go round the model, by so many degrees"},
    {"duration", &number, "/output/frames/duration", "the seconds that the frames cover"},
    {"layout", &words, "/output/frames/layout", "sheet, animated or zip"},
    {"columns", &number, "/output/frames/columns", "of a sheet"},
    {"fps", &number, "/output/frames/fps", "of an animation"},
    {"mesh", &words, "/objects/0/mesh", "the primitive that shows a shader; sphere"},
    {"shader", &words, NULL, "a .shader file to draw the model with"},
    {"priority", &words, "/job/priority", "low, normal or high, in a daemon's queue"},
    {"timeout_ms", &number, "/job/timeout_ms", "gives up after so many milliseconds"},
    {"name", &words, NULL, "the model's file name, which also picks one in a ZIP"},
};

enum { OPTION_COUNT = sizeof options / sizeof options[0], HELP_COLUMN = 25 };

static const struct option *find_option(const char *name)
{
    for (const struct option *option = options; option < options + OPTION_COUNT; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}

bool preview_option_is_switch(const char *name)
{
    const struct option *option = find_option(name);
    return option && *option->kind->placeholder == '[';
}

bool preview_option_accepts(const char *name, const char *text)
{
    json_t *value = find_option(name)->kind->read(text);
    bool accepted = value != NULL;
    json_decref(value);
    return accepted;
}

bool preview_option_is_on(const char *name, const char *text)
{
    json_t *value = find_option(name)->kind->read(text);
    bool on = !json_is_false(value);
    json_decref(value);
    return on;
}

void preview_write_help(FILE *stream)
{
    for (const struct option *option = options; option < options + OPTION_COUNT; option++)
        fprintf(stream, "  --%s %-*s%s\n", option->name, HELP_COLUMN - (int)strlen(option->name),
                option->kind->placeholder, option->summary);
}

const char *preview_option_at(const char *pointer, size_t length)
{
    for (const struct option *option = options; option < options + OPTION_COUNT; option++)
        if (option->pointer && strlen(option->pointer) == length &&
            strncmp(option->pointer, pointer, length) == 0)
            return option->name;
    return NULL;
}

const char *preview_option(const struct api_request *request, const char *name)
{
    for (size_t i = 0; i < request->option_count; i++)
        if (strcmp(request->options[i].name, name) == 0)
            return request->options[i].value ? request->options[i].value : "";
    return NULL;
}

static bool refuse_unknown(const char *name, struct problem *problem)
{
    struct suggestion suggestion = {.wrong = name};
    char known[OPTION_COUNT * 24];
    size_t size = 0;
    for (int i = 0; i < OPTION_COUNT; i++) {
        suggestion_offer(&suggestion, options[i].name);
        size += (size_t)snprintf(known + size, sizeof known - size, "%s%s", i ? ", " : "", options[i].name);
    }
    if (suggestion.best)
        return problem_set(problem, FAULT_BAD_OPTION, "unknown option \"%.100s\"; did you mean \"%s\"?", name,
                           suggestion.best);
    return problem_set(problem, FAULT_BAD_OPTION, "unknown option \"%.100s\"; the options are %s", name,
                       known);
}

/* Takes the value, and makes the objects on the way to it. */
static bool place(json_t *parent, const char *pointer, json_t *value)
{
    const char *key = pointer + 1;
    size_t length = strcspn(key, "/");
    if (!key[length])
        return json_object_set_new(parent, key, value) == 0;
    if (json_is_object(parent) && !json_object_getn(parent, key, length))
        json_object_setn_new(parent, key, length, json_object());
    return place(json_is_array(parent) ? json_array_get(parent, 0) : json_object_getn(parent, key, length),
                 key + length, value);
}

static bool apply(json_t *document, const struct api_option *given, bool seen[OPTION_COUNT],
                  struct problem *problem)
{
    const struct option *option = find_option(given->name);
    if (!option)
        return refuse_unknown(given->name, problem);
    ptrdiff_t index = option - options;
    if (seen[index])
        return problem_set(problem, FAULT_BAD_OPTION, "the option \"%s\" is given twice", option->name);
    seen[index] = true;
    const char *text = given->value ? given->value : "";
    return !option->pointer || place(document, option->pointer, option->kind->read(text)) ||
           problem_set(problem, FAULT_BAD_OPTION, "the option \"%s\" must be %s, not \"%.100s\"",
                       option->name, option->kind->expected, text);
}

/* Frames play the animation if one is named, and otherwise go round the model. */
static bool complete_frames(json_t *document, const struct api_request *request, struct problem *problem)
{
    json_t *frames = json_object_get(json_object_get(document, "output"), "frames");
    if (!frames)
        return true;
    if (!preview_option(request, "frames"))
        return problem_set(problem, FAULT_BAD_OPTION,
                           "the option \"%s\" needs \"frames\", the number of frames",
                           json_object_iter_key(json_object_iter(frames)));
    bool animated = preview_option(request, "animation");
    if (!preview_option(request, animated ? "duration" : "turntable"))
        json_object_set_new(frames, animated ? "duration" : "turntable",
                            animated ? json_string("animation") : json_true());
    return true;
}

/* With lights=none, or a panorama of the user's, the rig's lamps stay off. */
static bool complete_lights(json_t *document, const struct api_request *request, struct problem *problem)
{
    json_t *object = json_array_get(json_object_get(document, "objects"), 0);
    const char *environment = preview_option(request, "environment");
    bool none = json_is_null(json_object_get(object, "lights"));
    if (!none && (!environment || strcasecmp(environment, "studio") == 0))
        return true;
    if (none)
        json_object_del(object, "lights");
    return (place(document, "/lights", json_array()) &&
            (environment || place(document, "/settings/environment/source", json_string("studio")))) ||
           problem_out_of_memory(problem);
}

json_t *preview_document(const struct api_request *request, struct problem *problem)
{
    json_t *document = json_pack("{s:{s:s, s:s}, s:[{s:s}]}", "output", "background", "transparent",
                                 "tonemap", "neutral", "objects", "model", "model");
    bool seen[OPTION_COUNT] = {0};
    bool valid = document || problem_out_of_memory(problem);
    for (size_t i = 0; valid && i < request->option_count; i++)
        valid = !*request->options[i].name || apply(document, &request->options[i], seen, problem);
    if (valid && complete_frames(document, request, problem) && complete_lights(document, request, problem))
        return document;
    json_decref(document);
    return NULL;
}

void preview_blame(struct problem *problem)
{
    const char *pointer = problem->has_pointer ? problem->pointer : "", *last = strrchr(pointer, '/');
    bool is_item = last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
    const char *name = preview_option_at(pointer, is_item ? (size_t)(last - pointer) : strlen(pointer));
    if (name) {
        problem_prefix(problem, "the option \"%s\"", name);
        problem->fault = problem->fault == FAULT_BAD_SCENE ? FAULT_BAD_OPTION : problem->fault;
    }
    problem->has_pointer = false; /* the client never saw the document */
}
