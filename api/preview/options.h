/* The preview's options, which are query parameters and the render command's flags. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Whether there is such an option, and its value may be left out. */
bool preview_option_is_switch(const char *name);
/* Whether the text is of the kind that an option takes. The option must exist. */
bool preview_option_accepts(const char *name, const char *text);
/* Whether the text is other than false. The option must exist. */
bool preview_option_is_on(const char *name, const char *text);
/* The name of the option that sets this place in the scene, or NULL. */
const char *preview_option_at(const char *pointer, size_t length);
/* A line for each, as a flag. */
void preview_write_help(FILE *stream);
