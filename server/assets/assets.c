#include "server/assets/assets.h"

#include "server/assets/asset_store.h"
#include "server/jobs/jobs.h"

#include <microhttpd.h>
#include <stdlib.h>

struct assets {
    struct asset_store *store;
};

struct assets *assets_open(struct service *service, struct problem *problem)
{
    const struct settings *settings = service->settings;
    struct assets *assets = malloc(sizeof *assets);
    if (assets && (assets->store = asset_store_create(settings->data_dir, settings->asset_quota_mib << 20))) {
        metrics_set(METRIC_ASSET_BYTES, asset_store_used_bytes(assets->store));
        return assets;
    }
    free(assets);
    problem_out_of_memory(problem);
    return NULL;
}

void assets_close(struct assets *assets)
{
    if (assets)
        asset_store_destroy(assets->store);
    free(assets);
}

/* The body, or a form's only file. */
static bool find_content(struct exchange *exchange, struct bytes *content, struct problem *problem)
{
    *content = exchange_body(exchange);
    if (exchange_is_multipart(exchange)) {
        struct api_request form;
        if (!exchange_api_request(exchange, API_PREVIEW, &form, problem))
            return false;
        if (form.part_count != 1)
            return problem_set(problem, FAULT_BAD_REQUEST, "an asset is one file, but this form has %zu",
                               form.part_count);
        *content = form.parts[0].content;
    }
    return content->size > 0 || problem_set(problem, FAULT_BAD_REQUEST,
                                            "the file is empty; send it as the body, as with "
                                            "curl --data-binary @FILE");
}

void assets_handle_upload(struct service *service, struct exchange *exchange)
{
    struct asset_store *store = service->assets->store;
    struct problem problem = {0};
    struct bytes content;
    char hex[ASSET_HEX_DIGITS + 1];
    bool is_new;
    if (!jobs_have_volume(service->jobs, &problem) || !find_content(exchange, &content, &problem) ||
        !asset_store_put(store, content, hex, &is_new, &problem)) {
        exchange_reply_problem(exchange, &problem);
        return;
    }
    metrics_set(METRIC_ASSET_BYTES, asset_store_used_bytes(store));
    char location[128], *json;
    snprintf(location, sizeof location, "/v1/assets/%s", hex);
    exchange_add_header(exchange, "Location", location);
    if (asprintf(&json, "{\"ref\":\"sha256:%s\",\"sha256\":\"%s\",\"size\":%zu}\n", hex, hex, content.size) <
        0)
        json = NULL;
    exchange_reply_json(exchange, is_new ? MHD_HTTP_CREATED : MHD_HTTP_OK, json);
}

void assets_handle_get(struct service *service, struct exchange *exchange)
{
    struct problem problem = {0};
    size_t size;
    int file = jobs_have_volume(service->jobs, &problem)
                   ? asset_store_open(service->assets->store, exchange_subject(exchange), &size, &problem)
                   : -1;
    if (file < 0) {
        exchange_reply_problem(exchange, &problem);
        return;
    }
    exchange_add_etag(exchange, exchange_subject(exchange));
    exchange_reply_file(exchange, "application/octet-stream", file, size);
}

void assets_handle_delete(struct service *service, struct exchange *exchange)
{
    struct asset_store *store = service->assets->store;
    struct problem problem = {0};
    if (!jobs_have_volume(service->jobs, &problem) ||
        !asset_store_remove(store, exchange_subject(exchange), &problem)) {
        exchange_reply_problem(exchange, &problem);
        return;
    }
    metrics_set(METRIC_ASSET_BYTES, asset_store_used_bytes(store));
    exchange_reply(exchange, MHD_HTTP_NO_CONTENT, NULL, (struct bytes){0}, NULL, NULL);
}
