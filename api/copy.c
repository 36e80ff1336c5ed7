/* POST /v1/copy. One copy is a batch of one. */
#include "api/conditions.h"
#include "api/declared.h"
#include "api/definition.h"
#include "api/devices.h"
#include "api/fields.h"
#include "api/json/write.h"
#include "api/named.h"
#include "api/ops.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/scope.h"
#include "api/traits.h"
#include "api/values.h"
#include "api/verify.h"
#include "lib/store/write.h"

#include <stdlib.h>

#define COPY_FIELDS "from, from_ops, to, to_ops, dtype, order, device, " TRAIT_FIELDS
#define RUN_FIELDS "backend, dry_run"

/* A batch holds its locks until it ends, so it may move only so many times --max-memory. */
enum { MOST_MEMORIES_MOVED = 8 };

typedef struct copy {
    json_t *object;
    const char *from, *to;
    size_t bytes;
    store_report report;
} copy;

typedef struct batch {
    api_request *request;
    json_t *list; /* or NULL for a single copy */
    json_t *create;
    json_t *destinations; /* a set of names, kept only if the batch creates any */
    bool dry_run;
    size_t count;
    copy *copies;
    verifier verify;
} batch;

static bool fail_in_copy(const batch *self, size_t place)
{
    return self->list && tl_fail_in(self->request->cx, "copies[%zu]", place);
}

static bool read_batch(batch *self, json_t *body)
{
    tl_context *cx = self->request->cx;
    if (!field_list(cx, body, "copies", &self->list) ||
        !fields_check(cx, body,
                      self->list ? "copies, create, verify, " RUN_FIELDS
                                 : COPY_FIELDS ", " RUN_FIELDS ", copies") ||
        !field_bool(cx, body, "dry_run", &self->dry_run) ||
        !devices_choose_backend(self->request, body) ||
        !field_object(cx, body, "create", &self->create))
        return false;
    self->count = self->list ? json_array_size(self->list) : 1;
    if (self->count > MOST_ITEMS || json_object_size(self->create) > MOST_ITEMS)
        return tl_fail(cx, TL_TOO_LARGE,
                       "the batch has %zu copies and creates %zu arrays; the limit of each is %d",
                       self->count, json_object_size(self->create), MOST_ITEMS);
    self->copies = store_calloc(cx, self->count, sizeof *self->copies);
    return self->copies &&
           verify_start(&self->verify, self->request, self->count + json_object_size(self->create));
}

static bool claim_copy(batch *self, copy *each)
{
    tl_context *cx = self->request->cx;
    return (!self->list || fields_check(cx, each->object, COPY_FIELDS)) &&
           field_require(cx, each->object, "from") && field_require(cx, each->object, "to") &&
           field_name(cx, each->object, "from", &each->from) &&
           field_name(cx, each->object, "to", &each->to) &&
           scope_claim(self->request, each->from, STORE_READ) &&
           scope_claim(self->request, each->to, STORE_WRITE);
}

static bool lock_names(batch *self)
{
    api_request *request = self->request;
    self->destinations = self->create ? json_object() : NULL;
    for (size_t i = 0; i < self->count; i++) {
        self->copies[i].object =
            self->list ? json_array_get(self->list, i) : request->document.root;
        if (!claim_copy(self, &self->copies[i]))
            return fail_in_copy(self, i);
        if (self->create && json_object_set(self->destinations, self->copies[i].to, json_true()))
            return false;
    }
    const char *name;
    json_t *definition;
    json_object_foreach (self->create, name, definition)
        if (!name_check(request->cx, name) || !scope_claim(request, name, STORE_WRITE))
            return tl_fail_in(request->cx, "create");
    return store_txn_lock(&request->txn);
}

/* The conditions speak of every array that the batch writes. */
static bool check_destination(api_request *request, const char *name)
{
    store_array old;
    return conditions_check(request, name,
                            store_txn_before(&request->txn, name, &old) ? &old : NULL);
}

static bool plan_creation(batch *self, const char *name, json_t *definition)
{
    api_request *request = self->request;
    store_array array;
    bool exists = store_txn_before(&request->txn, name, &array);
    if (!named_require_replaceable(request, name, exists ? &array : NULL))
        return false;
    if (!field_get(definition, "data"))
        verify_note_created(&self->verify, name);
    filling later = self->verify.mode != VERIFY_NOTHING         ? FILLED_WHOLLY
                    : json_object_get(self->destinations, name) ? FILLED_IN_PART
                                                                : FILLED_NEVER;
    return definition_read(request, definition, later, &array) &&
           store_txn_put(&request->txn, name, &array);
}

static bool plan_creations(batch *self)
{
    const char *name;
    json_t *definition;
    json_object_foreach (self->create, name, definition)
        if (!plan_creation(self, name, definition))
            return tl_fail_in(self->request->cx, "create[\"%s\"]", name);
    return true;
}

static bool plan_fresh_copy(batch *self, copy *each, reading *source)
{
    api_request *request = self->request;
    tl_dtype dtype = source->array.dtype;
    tl_order order = TL_ROW_MAJOR;
    tl_device *device = source->array.device;
    if (!field_dtype(request->cx, each->object, "dtype", &dtype) ||
        !field_order(request->cx, each->object, "order", &order) ||
        !field_device(request, each->object, &device) ||
        !result_check_size(request, &source->array.layout, dtype) ||
        !reading_copy_to(source, dtype, order, device))
        return false;
    each->bytes = store_array_bytes(&source->array);
    return verify_note_write(&self->verify, each->to, NULL) &&
           named_put_result(request, each->object, each->to, &source->array);
}

static bool rebinds(const copy *each, const store_array *target)
{
    return target->traits.declaration && ops_are_none(each->object, "to_ops");
}

/* An array that the batch creates may be written whatever its role. */
static bool open_target(const batch *self, const copy *each, tl_layout *values, store_array *target)
{
    api_request *request = self->request;
    tl_context *cx = request->cx;
    if (!store_write_target(&request->txn, each->to, target) ||
        (!json_object_get(self->create, each->to) &&
         !traits_require_writable(cx, each->to, target)))
        return false;
    if (rebinds(each, target) && !declared_rebind(request, each->to, values, target))
        return false;
    return traits_require_bound(cx, each->to, target) &&
           traits_read(request, each->object, target) &&
           store_txn_put(&request->txn, each->to, target);
}

static bool plan_write(batch *self, copy *each, reading *source)
{
    api_request *request = self->request;
    tl_context *cx = request->cx;
    store_array region;
    if (!fields_exclude(cx, each->object, "order", "to_ops") || !reading_settle(source) ||
        !open_target(self, each, &source->array.layout, &region) ||
        !devices_require_home(request, each->object, &region) ||
        !ops_apply_to_write(cx, each->object, "to_ops", &region.layout) ||
        !values_check_dtype(cx, each->object, source->array.dtype, region.dtype) ||
        !values_broadcast(cx, &source->array.layout, tl_layout_shape(&region.layout)))
        return false;
    each->bytes = store_array_bytes(&region);
    return verify_note_write(&self->verify, each->to,
                             rebinds(each, &region) ? NULL : &region.layout) &&
           store_write_region(&request->txn, each->to, &region.layout, &source->array);
}

static bool open_source(const batch *self, const copy *each, reading *source)
{
    tl_context *cx = self->request->cx;
    if (store_txn_before(source->txn, each->from, &source->array))
        return traits_require_bound(cx, each->from, &source->array) &&
               ops_apply_to_read(each->object, "from_ops", source);
    named_fail_missing(cx, each->from);
    return tl_fail_in(cx, self->list ? "from (a batch reads the state before it)" : "from");
}

static bool plan_copy(batch *self, copy *each)
{
    api_request *request = self->request;
    reading source;
    reading_trace trace;
    trace.copies = false;
    reading_start(&source, &request->txn);
    source.trace = self->verify.mode == VERIFY_NOTHING ? NULL : &trace;
    request->txn.steps.report = &each->report;
    return open_source(self, each, &source) && check_destination(request, each->to) &&
           (field_get(each->object, "to_ops") ? plan_write : plan_fresh_copy)(self, each,
                                                                              &source) &&
           verify_note_read(&self->verify, each->from, &source.array.layout, &trace);
}

static bool plan_copies(batch *self)
{
    double moved = 0, memory = (double)self->request->service->options.max_memory;
    for (size_t i = 0; i < self->count; i++) {
        if (!plan_copy(self, &self->copies[i]))
            return fail_in_copy(self, i);
        moved += (double)self->copies[i].bytes;
    }
    if (moved > MOST_MEMORIES_MOVED * memory)
        return tl_fail(self->request->cx, TL_TOO_LARGE,
                       "the batch writes %.0f bytes, and the limit is %d times --max-memory", moved,
                       MOST_MEMORIES_MOVED);
    return verify_finish(&self->verify);
}

static void write_reports(const batch *self)
{
    text *out = reply_json(self->request, 200, '{');
    write_open(out, "copies", '[');
    for (const copy *each = self->copies; each < self->copies + self->count; each++) {
        write_open(out, NULL, '{');
        write_word(out, "backend", store_device_backend(each->report.device));
        write_word(out, "kernel", each->report.kernel);
        write_integer(out, "bytes", (int64_t)each->bytes);
        write_real(out, "seconds", (double)each->report.nanoseconds / 1e9);
        write_close(out, '}');
        if (!self->dry_run)
            devices_count_copy(self->request->service, each->report.device, each->bytes);
    }
    write_close(out, ']');
    if (self->request->txn.version)
        reply_etag(self->request, self->request->txn.version);
}

/* Room for the reply is made first: after the commit it is too late to fail. */
static bool reserve_reply(const batch *self)
{
    enum { REPORT_SIZE = 128 };
    text_room(&self->request->out, (self->count + 1) * REPORT_SIZE);
    return text_require_whole(self->request->cx, &self->request->out);
}

bool handle_copy(api_request *request)
{
    batch job = {.request = request};
    bool done = read_batch(&job, request->document.root) && lock_names(&job) &&
                plan_creations(&job) && plan_copies(&job) && reserve_reply(&job) &&
                (job.dry_run || store_txn_commit(&request->txn));
    if (done)
        write_reports(&job);
    free(job.copies);
    return done;
}
