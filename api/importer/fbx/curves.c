#include "api/importer/fbx/curves.h"

#include <stdlib.h>

/* The FBX SDK's key flags. */
enum {
    KEY_CONSTANT = 0x2,
    KEY_CUBIC = 0x8,
    KEY_NEXT = 0x100,
    KEY_TCB = 0x200,
    KEY_USER_SLOPES = 0x400,
    KEY_LEVEL_BY_EQUAL = 0x1000,
    KEY_TIME_INDEPENDENT = 0x2000,
    KEY_CLAMPED = 0x4000,
    KEY_WEIGHTED = 0x1000000, /* at the span's start; the next bit is for its end */
};

static struct key *add_key(struct curve *curve, double seconds, double value)
{
    struct key *key = LIST_ADD(curve->keys);
    *key = (struct key){.seconds = seconds, .value = value, .weights = {1.0f / 3, 1.0f / 3}};
    return key;
}

static uint32_t bits_of(double number)
{
    return fabs(number) <= UINT32_MAX ? (uint32_t)(int64_t)number : 0;
}

/* A run of keys shares four floats: two slopes, and two weights packed into the third, in ten-thousandths.
 * From version 7.2 a text file gives their bits as integers. */
static void set_attributes(struct key *key, uint32_t flags, const struct tree *tree, struct numbers data,
                           size_t run)
{
    union {
        float number;
        uint32_t bits;
    } words[3];
    for (size_t i = 0; i < 3; i++) {
        if (tree->is_text && tree->version >= 7200)
            words[i].bits = bits_of(number_or(data, 4 * run + i, 0));
        else
            words[i].number = (float)number_or(data, 4 * run + i, 0);
    }
    key->kind = flags & KEY_CONSTANT ? (flags & KEY_NEXT ? SPAN_NEXT : SPAN_HOLD)
                : flags & KEY_CUBIC  ? SPAN_CUBIC
                                     : SPAN_LINEAR;
    key->flags = flags;
    for (int i = 0; i < 3; i++)
        key->shaping[i] = words[i].number;
    for (int end = 0; end < 2; end++) {
        key->slopes[end] = words[end].number;
        if (flags & KEY_WEIGHTED << end)
            key->weights[end] = (float)(words[2].bits >> 16 * end & 0xffff) / 10000;
    }
}

static void read_arrays(struct curve *curve, const struct document *document, const struct element *element)
{
    struct numbers ticks = child_numbers(element, "KeyTime"),
                   values = child_numbers(element, "KeyValueFloat");
    struct numbers flags = child_numbers(element, "KeyAttrFlags"),
                   data = child_numbers(element, "KeyAttrDataFloat");
    struct numbers lengths = child_numbers(element, "KeyAttrRefCount");
    double run_end = number_or(lengths, 0, INFINITY);
    for (size_t i = 0, run = 0; i < ticks.count && i < values.count; i++) {
        while ((double)i >= run_end)
            run_end += number_or(lengths, ++run, INFINITY);
        set_attributes(add_key(curve, ticks.items[i] / document->ticks_per_second, values.items[i]),
                       bits_of(number_or(flags, run, 0)), &document->tree, data, run);
    }
}

static double next_number(struct numbers list, size_t *at)
{
    return number_or(list, (*at)++, 0);
}

/* A cubic key's letter for its slopes and their numbers, then up to two letters for its weights and theirs.
 */
static void read_listed_slopes(struct key *key, struct numbers list, size_t *at, double version)
{
    double mode = next_number(list, at);
    bool given = mode == 's' || mode == 'b', paired = mode == 'p' || mode == 'q';
    key->flags = given ? KEY_USER_SLOPES : KEY_TIME_INDEPENDENT | KEY_CLAMPED;
    for (int end = 0; given && end < 2; end++)
        key->slopes[end] = (float)next_number(list, at);
    *at += paired ? 2 : mode == 't' ? 3 : mode == 'd';
    bool bare = mode == 't' || (given && version == 4003) || (mode == 'a' && version <= 4004);
    for (int count = bare ? 0 : paired && version > 4004 ? 2 : 1; count; count--) {
        double which = next_number(list, at);
        for (int end = 0; end < 2; end++)
            if (which == 'a' || which == "rl"[end])
                key->weights[end] = (float)next_number(list, at);
    }
}

/* Before version 7 one list has each key's time, value, a letter for its kind, and what that needs. */
static void read_list(struct curve *curve, const struct document *document, const struct element *element)
{
    struct numbers list = child_numbers(element, "Key");
    uint32_t file_version = document->tree.version;
    double version = number_or(child_numbers(element, "KeyVer"), 0,
                               file_version < 5000   ? 4003
                               : file_version < 6000 ? 4004
                                                     : 4005);
    for (size_t at = 0; at + 3 <= list.count;) {
        struct key *key = add_key(curve, list.items[at] / document->ticks_per_second, list.items[at + 1]);
        double kind = list.items[at + 2];
        at += 3;
        if (kind == 'U') {
            key->kind = SPAN_CUBIC;
            read_listed_slopes(key, list, &at, version);
        } else if (kind == 'C') {
            key->kind = version >= 4004 && next_number(list, &at) == 'n' ? SPAN_NEXT : SPAN_HOLD;
        } else if (kind != 'L') {
            warn("an animation has keys of an unknown kind, and some are left out");
            curve->keys.count--;
            return;
        }
    }
}

static double slope_between(const struct key *from, const struct key *to)
{
    return to->seconds > from->seconds ? (to->value - from->value) / (to->seconds - from->seconds) : 0;
}

/* Starts from the line through the key's neighbours. A clamped curve is level at its ends and its peaks, and
 * never overshoots a key. */
static double automatic_slope(const struct key *key, const struct key *before, const struct key *after,
                              double bias)
{
    double in = slope_between(before, key), out = slope_between(key, after),
           slope = slope_between(before, after);
    if (key->flags & KEY_LEVEL_BY_EQUAL && ((before != key && in == 0) || (after != key && out == 0)))
        return 0;
    if (!(key->flags & KEY_TIME_INDEPENDENT) && before != key && after != key) {
        slope = (in + out) / 2;
        slope += fabs(bias) / 100 * ((bias > 0 ? out : in) - slope);
    }
    if (!(key->flags & KEY_CLAMPED))
        return slope;
    return in * slope > 0 && out * slope > 0
               ? copysign(fmin(fabs(slope), 3 * fmin(fabs(in), fabs(out))), slope)
               : 0;
}

/* Kochanek and Bartels' slope into the key (-1) or out of it (1). */
static double tcb_slope(const struct key *key, const struct key *before, const struct key *after, int side)
{
    double continuity = side * key->shaping[1], bias = key->shaping[2];
    double sum = (1 + bias) * (1 + continuity) * slope_between(before, key) +
                 (1 - bias) * (1 - continuity) * slope_between(key, after);
    return (1 - key->shaping[0]) * (before == key || after == key ? sum : sum / 2);
}

/* For a key whose slopes the file leaves to its neighbours. At an end it is its own neighbour. */
static void set_slopes(struct key *key, struct key *before, const struct key *after)
{
    bool tcb = key->flags & KEY_TCB;
    key->slopes[0] = (float)(tcb ? tcb_slope(key, before, after, 1)
                                 : automatic_slope(key, before, after, key->shaping[0]));
    if (before != key)
        before->slopes[1] = (float)(tcb ? tcb_slope(key, before, after, -1)
                                        : automatic_slope(key, before, after, -before->shaping[1]));
}

struct curve *curve_read(const struct document *document, struct element *element)
{
    static const char *const sides[] = {"Pre-Extrapolation", "Post-Extrapolation"};
    struct curve curve = {.is_constant = true};
    (element_child(element, "Key") ? read_list : read_arrays)(&curve, document, element);
    element_release(element);
    struct key *keys = curve.keys.items;
    size_t count = 0;
    for (size_t i = 0; i < curve.keys.count; i++)
        if (isfinite(keys[i].seconds + keys[i].value) &&
            (!count || keys[i].seconds >= keys[count - 1].seconds))
            keys[count++] = keys[i];
    curve.keys.count = count;
    if (!count) {
        free(keys);
        return NULL;
    }
    for (size_t i = 0; i < count; i++)
        if (keys[i].kind == SPAN_CUBIC && !(keys[i].flags & KEY_USER_SLOPES))
            set_slopes(&keys[i], &keys[i - (i > 0)], &keys[i + (i + 1 < count)]);
    for (size_t i = 0; i + 1 < count; i++)
        curve.is_constant &=
            keys[i].value == keys[i + 1].value &&
            (keys[i].kind != SPAN_CUBIC || (keys[i].slopes[0] == 0 && keys[i].slopes[1] == 0));
    for (int side = 0; side < 2; side++) {
        const struct element *rule = element_child(element, sides[side]);
        curve.beyond[side] = (struct extrapolation){number_or(child_numbers(rule, "Type"), 0, 'C'),
                                                    number_or(child_numbers(rule, "Repetition"), 0, -1)};
    }
    return memcpy(allocate(1, sizeof curve), &curve, sizeof curve);
}

static double bezier(double a, double b, double c, double d, double t)
{
    double rest = 1 - t;
    return rest * rest * (rest * a + 3 * t * b) + t * t * (3 * rest * c + t * d);
}

/* A Bézier curve in time as well as in value. With weights of a third, time runs evenly along it. */
static double cubic_at(const struct key *key, double share)
{
    double seconds = key[1].seconds - key->seconds, t = share;
    double start = clamp_float(key->weights[0], 0, 1), end = clamp_float(key->weights[1], 0, 1);
    if (fabs(start - 1.0 / 3) + fabs(end - 1.0 / 3) > 1e-4) {
        t = 0.5;
        for (int i = 2; i < 26; i++)
            t += ldexp(bezier(0, start, 1 - end, 1, t) < share ? 1 : -1, -i);
    }
    return bezier(key->value, key->value + key->slopes[0] * start * seconds,
                  key[1].value - key->slopes[1] * end * seconds, key[1].value, t);
}

static double within_keys(const struct curve *curve, double seconds)
{
    const struct key *key = curve->keys.items;
    for (size_t count = curve->keys.count; count > 1; count -= count / 2)
        if (key[count / 2].seconds <= seconds)
            key += count / 2;
    if (seconds <= key->seconds || key == curve->keys.items + curve->keys.count - 1 || key->kind == SPAN_HOLD)
        return key->value;
    double share = (seconds - key->seconds) / (key[1].seconds - key->seconds);
    return key->kind == SPAN_NEXT    ? key[1].value
           : key->kind == SPAN_CUBIC ? cubic_at(key, share)
                                     : key->value + share * (key[1].value - key->value);
}

/* K keeps the slope, R repeats, M repeats back and forth, and A repeats from where it has got to. */
bool curve_goes_on(const struct curve *curve, int side)
{
    struct extrapolation rule = curve->beyond[side];
    return !curve->is_constant &&
           curve->keys.items[curve->keys.count - 1].seconds > curve->keys.items[0].seconds &&
           (rule.type == 'K' ||
            (rule.count != 0 && (rule.type == 'R' || rule.type == 'M' || rule.type == 'A')));
}

double curve_at(const struct curve *curve, double seconds)
{
    const struct key *first = curve->keys.items, *last = first + curve->keys.count - 1;
    if (curve->is_constant)
        return first->value;
    int side = seconds > last->seconds;
    if ((!side && seconds >= first->seconds) || !curve_goes_on(curve, side))
        return within_keys(curve, seconds);
    struct extrapolation rule = curve->beyond[side];
    if (rule.type == 'K') {
        const struct key *span = side ? last - 1 : first, *end = side ? last : first;
        double slope = span->kind == SPAN_CUBIC    ? span->slopes[side]
                       : span->kind == SPAN_LINEAR ? slope_between(span, span + 1)
                                                   : 0;
        return end->value + slope * (seconds - end->seconds);
    }
    double length = last->seconds - first->seconds, place = (seconds - first->seconds) / length;
    double round = floor(place);
    if (rule.count > 0)
        round = fmin(fmax(round, -rule.count), rule.count);
    double share = fmin(fmax(place - round, 0), 1);
    if (rule.type == 'M' && fmod(round, 2) != 0)
        share = 1 - share;
    return within_keys(curve, first->seconds + share * length) +
           (rule.type == 'A' ? round * (last->value - first->value) : 0);
}
