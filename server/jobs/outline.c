#include "server/jobs/outline.h"

bool job_outline(const struct service *service, const struct api_request *request, struct job_record *record,
                 parsed_job_user *use, void *context, struct problem *problem)
{
    struct parsed_scene scene;
    bool succeeded = service_parse_scene(service, request, &scene, problem);
    if (succeeded) {
        int64_t timeout_ms = scene.outline.timeout_ms;
        record->priority = scene.outline.priority;
        record->due_ms = timeout_ms > 0 && timeout_ms < JOB_NEVER_DUE - record->created_ms
                             ? record->created_ms + timeout_ms
                             : JOB_NEVER_DUE;
        succeeded = !use || use(context, scene.request, problem);
    }
    service_forget_scene(service, &scene);
    return succeeded;
}
