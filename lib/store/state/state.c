#include "lib/store/state/state.h"

#include "lib/store/clock.h"
#include "lib/store/scope.h"
#include "lib/store/state/snapshot.h"
#include "lib/store/thread.h"

#include <stdlib.h>

struct state_keeper {
    state_options options;
    pthread_t thread;
    snapshot_ends ends;     /* the thread's own */
    uint64_t saved_changes; /* likewise */

    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t changed;
    bool is_wanted, is_closing;
    state_report report;
};

/* Returns false if the state is closing. */
static bool await_turn(state_keeper *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    int64_t due = store_now() + self->options.interval;
    struct timespec until = {due / STORE_SECOND, due % STORE_SECOND};
    while (!self->is_wanted && !self->is_closing) {
        if (!self->options.interval)
            pthread_cond_wait(&self->changed, &self->mutex);
        else if (pthread_cond_clockwait(&self->changed, &self->mutex, CLOCK_MONOTONIC, &until))
            break;
    }
    self->is_wanted = false;
    self->report.is_saving = !self->is_closing;
    return !self->is_closing;
}

/* After a failure nothing is compacted, since a full disk may have room for the changes alone. */
static void save_if_changed(tl_context *cx, state_keeper *self, bool has_failed)
{
    folder *home = &self->ends.folder;
    uint64_t changes = store_count_changes(self->ends.store);
    bool is_whole = folder_check_files(home) && folder_has_manifest(home);
    if ((changes != self->saved_changes || !is_whole || has_failed) &&
        snapshot_save(cx, &self->ends, !has_failed))
        self->saved_changes = changes;
}

static void publish_report(state_keeper *self, const tl_context *cx, int64_t date,
                           int64_t nanoseconds)
{
    LOCK_FOR_SCOPE(&self->mutex);
    state_report *report = &self->report;
    ++*(tl_ok(cx) ? &report->successes : &report->failures);
    if (tl_ok(cx)) {
        report->last_saved = state_count_ended(report);
        report->saved_at = date;
    }
    report->is_saving = false;
    report->nanoseconds = nanoseconds;
    report->bytes_written = self->ends.bytes_written;
    snprintf(report->error, sizeof report->error, "%s", tl_ok(cx) ? "" : cx->message);
    pthread_cond_broadcast(&self->changed);
}

static void *keep_saving(void *argument)
{
    state_keeper *self = argument;
    for (bool has_failed = false; await_turn(self);) {
        tl_context cx;
        tl_context_init(&cx);
        int64_t date = store_date(), start = store_now();
        save_if_changed(&cx, self, has_failed);
        has_failed = !tl_ok(&cx);
        publish_report(self, &cx, date, store_now() - start);
        if (self->options.on_snapshot)
            self->options.on_snapshot(self->options.closure, has_failed ? cx.message : NULL);
        tl_context_destroy(&cx);
    }
    return NULL;
}

/* A new directory gets a manifest at once, so data files without one always mean damage. */
static bool restore(tl_context *cx, snapshot_ends *ends)
{
    if (!folder_has_manifest(&ends->folder))
        return ends->folder.count
                   ? tl_fail(cx, TL_STORAGE_FAILED, "it is damaged: the manifest is missing")
                   : snapshot_save(cx, ends, false);
    if (!snapshot_load(cx, ends))
        return false;
    folder_keep_wanted(&ends->folder);
    return true;
}

state_keeper *state_open(tl_context *cx, const state_options *options, store *arrays,
                         store_memory *memory, const store_devices *devices)
{
    state_keeper *self = store_calloc(cx, 1, sizeof *self);
    if (!self)
        return NULL;
    *self = (state_keeper){.options = *options,
                           .ends = {arrays, memory, devices, .check = options->check},
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER,
                           .report.saved_at = store_date()};
    if (folder_open(cx, &self->ends.folder, options->path) && restore(cx, &self->ends)) {
        self->saved_changes = store_count_changes(arrays);
        if (store_thread_start(cx, &self->thread, "snapshots", keep_saving, self))
            return self;
    }
    tl_prefix_error(cx, "the state directory %s", options->path);
    folder_close(&self->ends.folder);
    free(self);
    return NULL;
}

void state_close(state_keeper *self)
{
    if (!self)
        return;
    pthread_mutex_lock(&self->mutex);
    self->is_closing = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->mutex);
    pthread_join(self->thread, NULL);
    folder_close(&self->ends.folder);
    free(self);
}

void state_describe(state_keeper *self, state_report *report)
{
    LOCK_FOR_SCOPE(&self->mutex);
    *report = self->report;
}

uint64_t state_request(state_keeper *self)
{
    LOCK_FOR_SCOPE(&self->mutex);
    self->is_wanted = true;
    pthread_cond_broadcast(&self->changed);
    return state_count_ended(&self->report) + self->report.is_saving + 1;
}

bool state_require_saved(tl_context *cx, const state_report *report, uint64_t number)
{
    if (state_count_ended(report) < number)
        return tl_fail(cx, TL_BUSY, "the snapshot is being written");
    return report->last_saved >= number ||
           tl_fail(cx, TL_STORAGE_FAILED, "the state was not saved: %s", report->error);
}

bool state_save(tl_context *cx, state_keeper *self)
{
    uint64_t number = state_request(self);
    LOCK_FOR_SCOPE(&self->mutex);
    while (state_count_ended(&self->report) < number)
        pthread_cond_wait(&self->changed, &self->mutex);
    return state_require_saved(cx, &self->report, number);
}
