/* The routes under /v1/assets. Their handlers block. */
#pragma once

#include "server/http/exchange.h"

/* Writes nothing, so it succeeds on a read-only disk. */
struct assets *assets_open(struct service *service, struct problem *problem);
void assets_close(struct assets *assets);

route_handler assets_handle_upload, assets_handle_get, assets_handle_delete;
