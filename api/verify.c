#include "api/verify.h"

#include "api/fields.h"

#include <stdlib.h>

typedef struct touch {
    const char *name;
    bool replaces;
    const tl_layout *view; /* NULL if it replaces the array, or only names it */
} touch;

static bool make_room(verifier *self, footprint *side, size_t most)
{
    side->touches = (void *)store_txn_scratch(&self->request->txn, most * sizeof(touch));
    return side->touches != NULL;
}

bool verify_start(verifier *self, api_request *request, size_t most)
{
    int mode = VERIFY_NOTHING;
    if (!field_choice(request->cx, request->document.root, "verify", "cover, partition", &mode))
        return false;
    *self = (verifier){.request = request, .mode = (verify_mode)mode};
    return mode == VERIFY_NOTHING ||
           (make_room(self, &self->reads, most) && make_room(self, &self->writes, most));
}

static bool note_view(verifier *self, footprint *side, const char *name, const tl_layout *view)
{
    tl_layout *kept = (void *)store_txn_scratch(&self->request->txn, sizeof *kept);
    if (!kept)
        return false;
    *kept = *view;
    side->touches[side->count++] = (touch){.name = name, .view = kept};
    return true;
}

static bool check_read_once(tl_context *cx, const char *name, const tl_layout *view)
{
    if (tl_layout_require_injective(cx, view))
        return true;
    if (cx->status == TL_NOT_INJECTIVE)
        cx->status = TL_NOT_COVERED;
    return tl_fail_in(cx, "verify: the view of \"%s\" broadcasts", name);
}

bool verify_note_read(verifier *self, const char *name, const tl_layout *source,
                      const reading_trace *trace)
{
    tl_context *cx = self->request->cx;
    if (self->mode == VERIFY_NOTHING)
        return true;
    if (!check_read_once(cx, name, source) ||
        (trace->copies && !check_read_once(cx, name, &trace->copied)))
        return false;
    if (self->mode == VERIFY_COVER)
        return true;
    if (trace->copies && store_layout_count(source) != store_layout_count(&trace->copied))
        return tl_fail(cx, TL_UNSUPPORTED,
                       "verify: cannot trace part of a reshape that is no view back to \"%s\"; "
                       "slice before the reshape, or store its result first",
                       name);
    return note_view(self, &self->reads, name, trace->copies ? &trace->copied : source);
}

bool verify_note_write(verifier *self, const char *name, const tl_layout *region)
{
    if (self->mode == VERIFY_NOTHING)
        return true;
    if (region)
        return note_view(self, &self->writes, name, region);
    self->writes.touches[self->writes.count++] = (touch){.name = name, .replaces = true};
    return true;
}

void verify_note_created(verifier *self, const char *name)
{
    if (self->mode != VERIFY_NOTHING)
        self->writes.touches[self->writes.count++] = (touch){.name = name};
}

/* The touches all have one name. `parts` is room for as many. */
static bool check_array(tl_context *cx, const tl_layout *whole, const touch *touches, size_t count,
                        const tl_layout **parts)
{
    size_t used = 0, replacements = 0;
    for (size_t i = 0; i < count; i++) {
        replacements += touches[i].replaces;
        if (touches[i].view && store_layout_count(touches[i].view) > 0)
            parts[used++] = touches[i].view;
    }
    if (replacements)
        return replacements + used == 1 ||
               tl_fail(cx, TL_NOT_COVERED, "one copy writes every index, and another writes too");
    if (used > 0 && tl_layout_is_injective(cx, whole) != TL_TRUE)
        return tl_fail(cx, TL_UNSUPPORTED,
                       "its layout repeats addresses; store a dense copy first");
    return tl_layout_require_cover(cx, whole, parts, used);
}

static int compare_touches(const void *a, const void *b)
{
    return strcmp(((const touch *)a)->name, ((const touch *)b)->name);
}

static bool check_side(verifier *self, footprint *side)
{
    store_txn *txn = &self->request->txn;
    bool writes = side == &self->writes;
    const tl_layout **parts = (void *)store_txn_scratch(txn, side->count * sizeof(void *));
    if (!parts)
        return false;
    qsort(side->touches, side->count, sizeof(touch), compare_touches);
    const touch *end = side->touches + side->count;
    for (const touch *first = side->touches, *last = first; first < end; first = last) {
        while (last < end && compare_touches(first, last) == 0)
            last++;
        store_array array;
        (writes ? store_txn_after : store_txn_before)(txn, first->name, &array);
        if (!check_array(txn->cx, &array.layout, first, (size_t)(last - first), parts))
            return tl_fail_in(txn->cx, "verify: %s \"%s\"", writes ? "writing" : "reading",
                              first->name);
    }
    return true;
}

bool verify_finish(verifier *self)
{
    return self->mode == VERIFY_NOTHING ||
           (check_side(self, &self->writes) && check_side(self, &self->reads));
}
