/* Turns a source's packed bytes into its content, within the limits. */
#pragma once

#include "api/files/load_state.h"

/* Counts bytes that a file is about to unpack to: with all else from its outermost file against max_file_mib,
 * and with all else from the request's uploads against the body's limit. */
bool unpack_count(struct load *load, struct file_source *source, double bytes);

/* Reads a member out of its archive. */
bool unpack_member(struct load *load, struct file_source *source);
/* If the content is gzip, replaces it with what it holds. */
bool unpack_gzip(struct load *load, struct file_source *source);
