#include "api/model/asset/names.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MOST_LISTED = 10, LONGEST_LISTED = 40 };

int names_find(const struct names *names, const char *wanted, struct problem *problem)
{
    int similar = -1;
    for (int i = 0; i < names->count; i++) {
        const char *name = names->name_at(names->context, i);
        if (strcmp(name, wanted) == 0)
            return i;
        if (similar < 0 && strcasecmp(name, wanted) == 0)
            similar = i;
    }
    if (similar >= 0)
        return similar;

    char list[MOST_LISTED * (LONGEST_LISTED + 4) + 1] = "none";
    size_t used = 0;
    for (int i = 0; i < names->count && i < MOST_LISTED; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s\"%.*s\"", i ? ", " : "", LONGEST_LISTED,
                                 names->name_at(names->context, i));
    problem_set(problem, FAULT_BAD_SCENE, "there is no %s \"%.100s\": the model has %s%s", names->kind,
                wanted, list, names->count > MOST_LISTED ? " and more" : "");
    return -1;
}
