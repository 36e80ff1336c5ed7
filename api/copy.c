/* POST /v1/copy. One copy is a batch of one. */
#include "api/conditions.h"
#include "api/definition.h"
#include "api/fields.h"
#include "api/json/write.h"
#include "api/named.h"
#include "api/ops.h"
#include "api/reply.h"
#include "api/routes.h"
#include "api/values.h"
#include "lib/store/write.h"

#include <stdlib.h>

#define COPY_FIELDS "from, from_ops, to, to_ops, dtype, order"
#define RUN_FIELDS "backend, dry_run"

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
    bool dry_run;
    size_t count;
    copy *copies;
} batch;

static bool fail_in_copy(const batch *self, size_t place)
{
    return self->list && tl_fail_in(self->request->cx, "copies[%zu]", place);
}

static bool read_backend(tl_context *cx, const json_t *body)
{
    enum { AUTO, CPU };
    int backend = AUTO;
    return field_choice(cx, body, "backend", "auto, cpu, cuda, opencl", &backend) &&
           (backend <= CPU || tl_fail(cx, TL_UNSUPPORTED, "backend: this daemon has no %s device",
                                      json_string_value(field_get(body, "backend"))));
}

static bool read_batch(batch *self, json_t *body)
{
    tl_context *cx = self->request->cx;
    if (!field_list(cx, body, "copies", &self->list) ||
        !fields_check(cx, body,
                      self->list ? "copies, create, " RUN_FIELDS
                                 : COPY_FIELDS ", " RUN_FIELDS ", copies") ||
        !field_bool(cx, body, "dry_run", &self->dry_run) || !read_backend(cx, body) ||
        !field_object(cx, body, "create", &self->create))
        return false;
    self->count = self->list ? json_array_size(self->list) : 1;
    if (self->count > MOST_ITEMS || json_object_size(self->create) > MOST_ITEMS)
        return tl_fail(cx, TL_TOO_LARGE,
                       "the batch has %zu copies and creates %zu arrays; the limit of each is %d",
                       self->count, json_object_size(self->create), MOST_ITEMS);
    self->copies = store_calloc(cx, self->count, sizeof *self->copies);
    return self->copies != NULL;
}

static bool claim_copy(batch *self, copy *each)
{
    tl_context *cx = self->request->cx;
    store_txn *txn = &self->request->txn;
    return (!self->list || fields_check(cx, each->object, COPY_FIELDS)) &&
           field_require(cx, each->object, "from") && field_require(cx, each->object, "to") &&
           field_name(cx, each->object, "from", &each->from) &&
           field_name(cx, each->object, "to", &each->to) &&
           store_txn_claim(txn, each->from, STORE_READ) &&
           store_txn_claim(txn, each->to, STORE_WRITE);
}

static bool lock_names(batch *self)
{
    api_request *request = self->request;
    for (size_t i = 0; i < self->count; i++) {
        self->copies[i].object =
            self->list ? json_array_get(self->list, i) : request->document.root;
        if (!claim_copy(self, &self->copies[i]))
            return fail_in_copy(self, i);
    }
    const char *name;
    json_t *definition;
    json_object_foreach (self->create, name, definition)
        if (!name_check(request->cx, name) || !store_txn_claim(&request->txn, name, STORE_WRITE))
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

static bool plan_creations(batch *self)
{
    api_request *request = self->request;
    const char *name;
    json_t *definition;
    json_object_foreach (self->create, name, definition) {
        store_array array;
        if (!check_destination(request, name) || !definition_read(request, definition, &array) ||
            !store_txn_put(&request->txn, name, &array))
            return tl_fail_in(request->cx, "create[\"%s\"]", name);
    }
    return true;
}

static bool plan_fresh_copy(api_request *request, copy *each, reading *source)
{
    tl_dtype dtype = source->array.dtype;
    tl_order order = TL_ROW_MAJOR;
    if (!field_dtype(request->cx, each->object, "dtype", &dtype) ||
        !field_order(request->cx, each->object, "order", &order) ||
        !result_check_size(request, &source->array.layout, dtype) ||
        !reading_copy(source, dtype, order))
        return false;
    each->bytes = store_array_bytes(&source->array);
    return store_txn_put(&request->txn, each->to, &source->array);
}

static bool plan_write(api_request *request, copy *each, reading *source)
{
    tl_context *cx = request->cx;
    store_array region;
    if (!fields_exclude(cx, each->object, "order", "to_ops") ||
        !store_write_target(&request->txn, each->to, &region) ||
        !ops_apply_to_write(cx, each->object, "to_ops", &region.layout) ||
        !values_check_dtype(cx, each->object, source->array.dtype, region.dtype) ||
        !reading_settle(source) ||
        !values_broadcast(cx, &source->array.layout, tl_layout_shape(&region.layout)))
        return false;
    each->bytes = store_array_bytes(&region);
    return store_write_region(&request->txn, each->to, &region.layout, &source->array);
}

static bool open_source(const batch *self, const copy *each, reading *source)
{
    tl_context *cx = self->request->cx;
    reading_start(source, &self->request->txn);
    if (store_txn_before(source->txn, each->from, &source->array))
        return ops_apply_to_read(each->object, "from_ops", source);
    named_fail_missing(cx, each->from);
    return tl_fail_in(cx, self->list ? "from (a batch reads the state before it)" : "from");
}

static bool plan_copies(batch *self)
{
    api_request *request = self->request;
    for (size_t i = 0; i < self->count; i++) {
        copy *each = &self->copies[i];
        reading source;
        request->txn.steps.report = &each->report;
        if (!open_source(self, each, &source) || !check_destination(request, each->to) ||
            !(field_get(each->object, "to_ops") ? plan_write : plan_fresh_copy)(request, each,
                                                                                &source))
            return fail_in_copy(self, i);
    }
    return true;
}

static void write_reports(const batch *self)
{
    text *out = reply_json(self->request, 200, '{');
    write_open(out, "copies", '[');
    for (const copy *each = self->copies; each < self->copies + self->count; each++) {
        write_open(out, NULL, '{');
        write_word(out, "backend", "cpu");
        write_word(out, "kernel", each->report.kernel);
        write_integer(out, "bytes", (int64_t)each->bytes);
        write_real(out, "seconds", each->report.seconds);
        write_close(out, '}');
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
