/*
 * One consistent cut of the store, taken while it goes on changing.
 *
 * The cut falls at the instant when its walk over the names begins. A transaction that holds its
 * locks by then is part of it, and the walk waits for it. A later one first sets aside what each of
 * its names holds, unless the walk has been there. So nothing is pinned that nobody writes.
 */
#ifndef STORE_CUT_H
#define STORE_CUT_H

#include "lib/store/group.h"

/* A failure of either ends the walk. An array's buffer is pinned during the call. */
typedef struct store_cut_visitor {
    bool (*metadata)(void *closure, const char *group, const char *metadata);
    bool (*array)(void *closure, const char *name, const store_array *array);
} store_cut_visitor;

/* Visits, in name order, all metadata and every array that is not temp. One walk at a time. */
bool store_visit_cut(tl_context *cx, store *self, const store_cut_visitor *visit, void *closure);

/* A group whose version is no later than this is now as the last cut had it. */
int64_t store_version_at_cut(store *self);

/* A count that grows whenever a later cut would differ. */
uint64_t store_count_changes(store *self);

typedef struct store_contents_mark {
    int64_t last_version; /* every array up to this version has its elements in the buffer */
    store_range reach;
    bool has_changed; /* since the last mark */
} store_contents_mark;

/* For a visitor that is about to save a buffer, or to find that it need not. */
store_contents_mark store_mark_contents(store *self, store_buffer *buffer);

int64_t store_last_version(store *self);

#endif
