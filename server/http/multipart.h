/* multipart/form-data (RFC 7578), split in place: a field's content points into the body. libmicrohttpd's own
 * reader copies every byte and loses forms with an unquoted name or a parameter after the boundary. */
#pragma once

#include "api/api.h"

struct form_field {
    char *name;      /* "" if it has none */
    char *file_name; /* NULL if it has none */
    struct bytes content;
};

struct form {
    struct form_field *fields;
    size_t count;
};

/* Both arguments are untrusted. Free the form even after a failure. */
bool form_parse(struct form *form, const char *content_type, struct bytes body, size_t max_fields,
                struct problem *problem);
void form_free(struct form *form);
