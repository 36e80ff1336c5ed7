/* Keeps the store in a directory: restores it at the start, and saves it from a thread. */
#ifndef STORE_STATE_STATE_H
#define STORE_STATE_STATE_H

#include "lib/store/devices.h"
#include "lib/store/state/manifest.h"

typedef struct state_keeper state_keeper;

typedef struct state_options {
    const char *path;
    int64_t interval; /* nanoseconds between snapshots, or 0 for none but those asked for */
    /* Called on that thread after each snapshot. The error is NULL if it was saved. */
    void (*on_snapshot)(void *closure, const char *error);
    void *closure;
    manifest_checker *check;
} state_options;

/* Fills the empty store. If it fails, the directory is as it was. */
state_keeper *state_open(tl_context *cx, const state_options *options, store *arrays,
                         store_memory *memory, const store_devices *devices);

/* Waits for a snapshot that is running, and takes no other. */
void state_close(state_keeper *self);

/* Snapshots are numbered from 1. One that finds nothing changed counts as saved. */
typedef struct state_report {
    uint64_t successes, failures, last_saved;
    bool is_saving;
    int64_t saved_at;    /* by store_date: the disk has every write before this */
    int64_t nanoseconds; /* that the last one took */
    uint64_t bytes_written;
    char error[TL_MESSAGE_SIZE]; /* of the last one, or empty */
} state_report;

static inline uint64_t state_count_ended(const state_report *report)
{
    return report->successes + report->failures;
}

void state_describe(state_keeper *self, state_report *report);

/* Asks for a snapshot of everything up to now, and returns its number. */
uint64_t state_request(state_keeper *self);

/* Fails with TL_BUSY until that snapshot has ended, and then unless it or a later one is saved. */
bool state_require_saved(tl_context *cx, const state_report *report, uint64_t number);

/* Asks for one, and waits for it. */
bool state_save(tl_context *cx, state_keeper *self);

#endif
