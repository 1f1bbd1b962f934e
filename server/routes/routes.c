#include "server/routes/routes.h"

#include "server/assets/assets.h"
#include "server/jobs/jobs.h"

const struct route routes[] = {
    {"POST", "/v1/render", route_render, 0},
    {"POST", "/v1/preview", route_preview, 0},
    {"GET", "/v1/preview", route_preview, 0},
    {"POST", "/v1/inspect", route_inspect, 0},
    {"POST", "/v1/explain", route_explain, 0},
    {"POST", "/v1/shaders/check", route_check, 0},
    {"GET", "/v1/shaders", route_shaders, 0},

    {"POST", "/v1/assets", assets_handle_upload, ROUTE_BLOCKING},
    {"GET", "/v1/assets/*", assets_handle_get, ROUTE_BLOCKING},
    {"DELETE", "/v1/assets/*", assets_handle_delete, ROUTE_BLOCKING},

    {"POST", "/v1/jobs", jobs_handle_submit, ROUTE_BLOCKING},
    {"POST", "/v1/jobs/preview", jobs_handle_preview, ROUTE_BLOCKING},
    {"POST", "/v1/jobs/inspect", jobs_handle_inspect, ROUTE_BLOCKING},
    {"GET", "/v1/jobs", jobs_handle_list, ROUTE_BLOCKING},
    {"GET", "/v1/jobs/*", jobs_handle_status, ROUTE_BLOCKING},
    {"DELETE", "/v1/jobs/*", jobs_handle_delete, ROUTE_BLOCKING},
    {"GET", "/v1/jobs/*/result", jobs_handle_result, ROUTE_BLOCKING},

    {"GET", "/healthz", route_health, ROUTE_OPEN | ROUTE_PROBE},
    {"GET", "/readyz", route_readiness, ROUTE_OPEN | ROUTE_PROBE},
    {"GET", "/metrics", route_metrics, ROUTE_PROBE},

    {"GET", "/openapi.json", route_openapi, ROUTE_OPEN},
    {"GET", "/schema/scene.json", route_scene_schema, ROUTE_OPEN},
    {"GET", "/", route_home, ROUTE_OPEN},
    {"GET", "/playground/*", route_playground, ROUTE_OPEN},
    {"GET", "/examples/index.json", route_example_index, ROUTE_OPEN},
    {"GET", "/examples/*", route_example, ROUTE_OPEN},
    {0},
};
