/* Picks the model out of several files. */
#pragma once

#include "api/files/packed.h"

/* The only model among the files and in their ZIP archives. If there are several, the problem lists them and
 * ends with `advice`. */
bool model_choose(struct load *load, struct file_list files, const char *advice, struct file *model);
