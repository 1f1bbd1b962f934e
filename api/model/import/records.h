/* The importer's answer, and its way into an asset. */
#pragma once

#include "api/model/asset/asset.h"
#include "api/model/import/protocol.h"

/* In the builder's scratch memory. A NUL follows the content, which may be hostile. */
struct record {
    struct record *next;
    struct record_header header;
    _Alignas(16) char content[];
};

/* Checks the records and adds what they describe. */
bool records_build(struct asset_builder *builder, const struct record *first);
/* Records that the importer broke the protocol. Returns false. */
bool records_refuse(struct asset_builder *builder);
