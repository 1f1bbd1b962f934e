#include "server/settings/table.h"

#include "api/problem/suggest.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define TEXT_ROW(name, initial, value_name, summary) \
    {#name, offsetof(struct settings, name), true, initial, value_name, 0, 0, 0, summary},
#define NUMBER_ROW(name, initial, least, greatest, summary) \
    {#name, offsetof(struct settings, name), false, NULL, "N", initial, least, greatest, summary},
#define LIMIT_ROW(name, initial, ceiling, summary) \
    {#name, offsetof(struct settings, limits.name), false, NULL, "N", initial, 1, ceiling, summary},

const struct setting setting_table[] = {SETTINGS(TEXT_ROW, NUMBER_ROW) LIMITS(LIMIT_ROW){0}};

struct setting_name setting_spell(const char *name, char separator)
{
    struct setting_name spelt = {0};
    for (size_t i = 0; name[i] && i < sizeof spelt.text - 1; i++)
        spelt.text[i] = name[i] == '-' || name[i] == '_' ? separator : (char)tolower((unsigned char)name[i]);
    return spelt;
}

const struct setting *setting_find(const char *name)
{
    struct setting_name wanted = setting_spell(name, '_');
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (strcmp(setting->name, wanted.text) == 0)
            return setting;
    return NULL;
}

const struct setting *setting_nearest(const char *name)
{
    struct setting_name wrong = setting_spell(name, '_');
    struct suggestion suggestion = {.wrong = wrong.text};
    for (const struct setting *setting = setting_table; setting->name; setting++)
        suggestion_offer(&suggestion, setting->name);
    return suggestion.best ? setting_find(suggestion.best) : NULL;
}

struct setting_mention setting_mention(const char *name)
{
    struct setting_mention mention;
    snprintf(mention.text, sizeof mention.text, "the setting %.48s, or --%.48s",
             setting_spell(name, '_').text, setting_spell(name, '-').text);
    return mention;
}

void settings_write_help(FILE *out)
{
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        char usage[96];
        snprintf(usage, sizeof usage, "--%s %s", setting_spell(setting->name, '-').text, setting->value_name);
        fprintf(out, "  %-25s %s", usage, setting->summary);
        if (setting->initial_text)
            fprintf(out, " [%s]", setting->initial_text);
        else if (!setting->is_text)
            fprintf(out, " [%" PRId64 "]", setting->initial);
        fputc('\n', out);
    }
}
