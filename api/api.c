#include "api/encoder.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/upload.h"

#include <stdlib.h>

api *api_new(tl_context *cx, const api_options *options)
{
    api *service = store_calloc(cx, 1, sizeof *service);
    if (!service)
        return NULL;
    service->options = *options;
    if ((service->memory = store_memory_new(cx, options->max_memory)) &&
        (service->engine = tl_engine_new(cx, options->threads, options->isa)) &&
        (service->store = store_new(cx, service->memory, service->engine))) {
        store_devices_open(&service->devices, &options->gpu, service->engine);
        return service;
    }
    api_free(service);
    return NULL;
}

void api_free(api *service)
{
    if (!service)
        return;
    store_free(service->store);
    store_devices_close(&service->devices);
    tl_engine_free(service->engine);
    store_memory_free(service->memory);
    free(service);
}

void api_tick(api *service)
{
    store_expire(service->store);
    store_memory_trim(service->memory);
}

api_request *api_open(api *service, const char *target)
{
    size_t target_size = strlen(target) + 1;
    api_request *request = malloc(sizeof *request + target_size);
    if (!request)
        return NULL;
    memset(request, 0, offsetof(api_request, context));
    memcpy(request->target, target, target_size);
    request->cx = &request->context;
    tl_context_init(request->cx);
    request->service = service;
    request->body.memory = request->out.memory = service->memory;
    return request;
}

static void drop_upload(api_request *request)
{
    upload_free(request->upload);
    request->upload = NULL;
}

/* Done as soon as there is a reply, so that a slow reader holds none of it. */
static void drop_input(api_request *request)
{
    drop_upload(request);
    document_free(&request->document);
    text_free(&request->body);
    json_decref(request->query);
    request->query = NULL;
}

void api_close(api_request *request)
{
    drop_input(request);
    reply_clear(request);
    tl_context_destroy(request->cx);
    free(request);
}

static bool refuse(api_request *request)
{
    reply_problem(request);
    drop_input(request);
    return false;
}

void api_refuse(api_request *request, int status, const char *code, const char *detail)
{
    reply_refusal(request, status, code, detail);
    drop_input(request);
}

bool api_begin(api_request *request, const api_head *head)
{
    request->head = *head;
    if (!routes_find(request))
        return request->reply.status ? false : refuse(request);
    return upload_begin(request) || refuse(request);
}

bool api_receive(api_request *request, const char *bytes, size_t length)
{
    return !request->reply.status && (upload_receive(request, bytes, length) || refuse(request));
}

static bool handle(api_request *request)
{
    return (request->body.length <= BRIEF_BODY || store_txn_require_patience(&request->txn)) &&
           upload_finish(request) && request->route->handle(request) && reply_finish(request);
}

bool api_answer(api_request *request, bool patient)
{
    if (request->reply.status)
        return true;
    store_txn_begin(&request->txn, request->cx, request->service->store, patient);
    request->cx->work_left = patient ? TL_DEFAULT_WORK : BRIEF_WORK;
    bool handled = handle(request);
    bool deferred = !patient && (request->cx->status == TL_BUSY || request->cx->out_of_work);
    /* While the locks are held, so that no writer finds a new array shared with its upload. */
    if (!deferred)
        drop_upload(request);
    store_txn_end(&request->txn);
    if (deferred) {
        reply_clear(request);
        tl_context_destroy(request->cx);
        tl_context_init(request->cx);
        return false;
    }
    if (!handled)
        reply_problem(request);
    drop_input(request);
    return true;
}

const api_reply *api_get_reply(const api_request *request)
{
    return &request->reply;
}

api_bytes api_next_piece(api_request *request)
{
    return encoder_next(request->encoder);
}

bool api_is_cut_short(const api_request *request)
{
    return !tl_ok(request->cx);
}
