/* Streams a package's XML parts. A name that has a namespace comes as its address, NAMESPACE_END and the
 * rest. expat would do that too, but refuses a prefix that is not declared, as some files have them. */
#pragma once

#include "api/importer/threemf/package.h"

/* Parts a name's namespace from the rest. */
#define NAMESPACE_END '|'

struct xml_handlers {
    /* Returns whether to enter the element. */
    bool (*open)(void *context, const char *name, const char **attributes);
    void (*text)(void *context, const char *text, int length);               /* or NULL */
    void (*declare)(void *context, const char *prefix, const char *address); /* or NULL */
    bool optional; /* a part that is not well formed is read as far as it goes, with a warning */
};

/* False if there is no such part. */
bool xml_read_part(struct package *package, const char *path, const struct xml_handlers *handlers,
                   void *context);

const char *xml_local_name(const char *name);
/* An attribute that has no namespace. */
const char *xml_text(const char **attributes, const char *name, const char *otherwise);
/* Fails if it is missing. */
double xml_number(const char **attributes, const char *name);
/* A negative one reads as -1. */
int32_t xml_whole(const char **attributes, const char *name, int32_t otherwise);
