/* Where the model of a preview or an inspection comes from. */
#pragma once

#include "api/files/load.h"

/* The body, one of the parts, a file in an uploaded ZIP archive, or what the option `name` names. */
bool preview_find_model(struct load *load, struct file *model);
/* The same with no regard to `name`, so only among the parts or in a ZIP body. */
bool preview_choose_model(struct load *load, struct file *model);

/* The least that a preview keeps of a texture's side, and all that one of the default size does. */
enum { PREVIEW_TEXTURE_SIDE = 1024 };
