/* Uploaded files, each named by the SHA-256 of its content. Thread-safe, and safe among daemons that share
 * the folder. Storing and removing block. */
#pragma once

#include "api/api.h"

enum { ASSET_HEX_DIGITS = 64 };

struct asset_store;

/* Writes nothing: the folders are made by the first upload. NULL if memory ran out. */
struct asset_store *asset_store_create(const char *data_dir, uint64_t quota_bytes);
void asset_store_destroy(struct asset_store *store);

/* The space in use as of this store's creation or its last change. */
uint64_t asset_store_used_bytes(const struct asset_store *store);

/* Gives the content's digest in `hex`, and whether the store did not have it yet. */
bool asset_store_put(struct asset_store *store, struct bytes content, char hex[ASSET_HEX_DIGITS + 1],
                     bool *is_new, struct problem *problem);

/* In these two `hex` is untrusted, and may have a "sha256:" prefix and capital letters. */
/* An open descriptor for the caller to close, or -1. */
int asset_store_open(const struct asset_store *store, const char *hex, size_t *size, struct problem *problem);
bool asset_store_remove(struct asset_store *store, const char *hex, struct problem *problem);
