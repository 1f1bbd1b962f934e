/* The daemon's routes. The handlers of jobs and assets live with their stores. */
#pragma once

#include "server/http/server.h"

extern const struct route routes[];

/* render.c */
route_handler route_render, route_explain, route_check, route_preview, route_inspect;
/* status.c */
route_handler route_health, route_readiness, route_metrics;
/* documents.c */
route_handler route_shaders, route_openapi, route_scene_schema;
route_handler route_home, route_playground, route_example, route_example_index;
