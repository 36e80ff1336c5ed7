/* The life of a request. */
#include "api/encoder.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/scope.h"
#include "api/upload.h"

#include <stdlib.h>

api_request *api_open(api *service, const char *target)
{
    size_t path_length = strcspn(target, "?"), target_size = strlen(target) + 1;
    api_request *request = malloc(sizeof *request + path_length + 1 + target_size);
    if (!request)
        return NULL;
    memset(request, 0, offsetof(api_request, context));
    *(char *)mempcpy(request->path, target, path_length) = '\0';
    request->target = memcpy(request->path + path_length + 1, target, target_size);
    request->cx = &request->context;
    tl_context_init(request->cx);
    arena_init(&request->arena, request->cx, service->memory);
    request->service = service;
    request->body.memory = request->out.memory = request->tails.memory = request->pinned.memory =
        service->memory;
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
    request->is_behind = false;
    text_free(&request->body);
    arena_clear(&request->arena);
    request->query = request->document.root = NULL;
    tl_scope_clear(request->cx);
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

void api_refuse(api_request *request, int status, const char *detail)
{
    reply_refusal(request, status, detail);
    drop_input(request);
}

bool api_begin(api_request *request, const api_head *head)
{
    IN_ARENA_FOR_SCOPE(&request->arena);
    request->head = *head;
    if (!routes_read_target(request))
        return request->reply.status ? false : refuse(request);
    return (scope_read(request) && upload_begin(request)) || refuse(request);
}

bool api_receive(api_request *request, const char *bytes, size_t length)
{
    IN_ARENA_FOR_SCOPE(&request->arena);
    return !request->reply.status && (upload_receive(request, bytes, length) || refuse(request));
}

bool api_is_behind(const api_request *request)
{
    return request->is_behind;
}

bool api_catch_up(api_request *request)
{
    IN_ARENA_FOR_SCOPE(&request->arena);
    if (!upload_advance(request, true))
        refuse(request);
    return !request->is_behind;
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
    IN_ARENA_FOR_SCOPE(&request->arena);
    store_txn_begin(&request->txn, request->cx, request->service->store, patient);
    request->cx->work_left = patient ? TL_DEFAULT_WORK : BRIEF_WORK;
    bool handled = handle(request);
    bool deferred = request->cx->status == TL_BUSY || (!patient && request->cx->out_of_work);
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

size_t api_write_piece(api_request *request, char *room, size_t capacity)
{
    return encoder_write(request->encoder, NULL, room, capacity);
}

bool api_is_cut_short(const api_request *request)
{
    return !tl_ok(request->cx);
}
