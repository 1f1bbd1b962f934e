/* A shader as the shared cache holds it. Only this folder includes this. */
#pragma once

#include "api/source/source.h"

struct include_lookup;

struct parsed_source {
    struct lab_shader *lab;
    const struct lab_property **by_name;
    struct include_lookup *lookups; /* what its includes came to, in order */
    size_t lookup_count;
};

/* These give what is held until the load ends, or NULL. `placed` says that includes may lie beside the file.
 */
const struct parsed_source *parsed_of_file(struct source_set *set, const struct file *file, bool placed);
const struct parsed_source *parsed_of_stock(struct source_set *set, const char *name);
