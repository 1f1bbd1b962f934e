/* Tells the imported formats apart. */
#pragma once

#include "api/files/request.h"
#include "api/model/import/protocol.h"

/* By the content if that settles it, and else by the name, which may be NULL. */
bool import_format_of(const char *name, struct bytes content, enum import_format *format);
const char *import_format_name(enum import_format format);
