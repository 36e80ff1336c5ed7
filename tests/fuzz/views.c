#include "tests/fuzz/views.h"

#include <string.h>

enum { SYMBOLIC_RANK = 3 };

typedef struct shape {
    size_t rank;
    int64_t sizes[TL_MAX_RANK];
} shape;

static const shape small = {SYMBOLIC_RANK, {4, 6, 12}};
static const shape others[] = {
    {0, {0}},
    {1, {INT64_MAX}},
    {2, {3, 0}},
    {4, {1 << 20, 1, 1 << 30, 1 << 12}},
    {TL_MAX_RANK, {2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
                   1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 8}},
};

view_text views_show(const tl_layout *layout)
{
    view_text shown;
    tl_layout_print(layout, shown.text, sizeof shown.text);
    return shown;
}

int64_t views_count(const tl_layout *layout)
{
    int64_t count = 1;
    for (int axis = 0; axis < layout->rank; axis++)
        count *= layout->shape[axis].constant;
    return count;
}

bool views_agree(const tl_layout *a, const tl_layout *b)
{
    bool agree = a->rank == b->rank, empty = views_count(a) == 0;
    for (int axis = 0; agree && axis < a->rank; axis++)
        agree = a->shape[axis].constant == b->shape[axis].constant &&
                (empty || a->shape[axis].constant == 1 ||
                 a->strides[axis].constant == b->strides[axis].constant);
    return agree && (empty || a->offset.constant == b->offset.constant);
}

/* Sizes and terms are interned, so an untouched layout has the same bytes. */
static bool apply(tl_context *cx, const view_operation *operation, const tl_sizes sizes,
                  tl_layout *source, tl_layout *view)
{
    memset(source, 0, sizeof *source);
    PROPERTY(tl_layout_dense(cx, source, sizes, TL_ROW_MAJOR, tl_int(0)), "%s", cx->message);
    memcpy(view, source, sizeof *view);
    if (fuzz_outcome(cx, operation->apply(cx, view, operation->arguments)))
        return true;
    PROPERTY(view->rank == source->rank && memcmp(&view->offset, &source->offset,
                                                  sizeof *view - offsetof(tl_layout, offset)) == 0,
             "a refusal changed %s", views_show(source).text);
    return false;
}

static bool try_concrete(const view_operation *operation, const shape *given, tl_layout *view)
{
    CONTEXT_FOR_SCOPE(cx);
    tl_size sizes[TL_MAX_RANK];
    tl_layout source;
    for (size_t i = 0; i < given->rank; i++)
        sizes[i] = tl_int(given->sizes[i]);
    if (!apply(&cx, operation, (tl_sizes){sizes, given->rank}, &source, view))
        return false;
    operation->check(&source, view, operation->arguments);
    return true;
}

/* `expected` is the result for the small shape, or NULL if that was refused. */
static void try_symbolic(const view_operation *operation, const tl_layout *expected)
{
    static const char *const names[SYMBOLIC_RANK] = {"A", "B", "C"};
    CONTEXT_FOR_SCOPE(cx);
    tl_size sizes[SYMBOLIC_RANK];
    tl_named_size values[SYMBOLIC_RANK];
    tl_layout source, view;
    for (int i = 0; i < SYMBOLIC_RANK; i++) {
        tl_size_parse(&cx, names[i], &sizes[i]);
        values[i] = (tl_named_size){names[i], tl_int(small.sizes[i])};
    }
    /* The substitution fails if the small shape breaks what the operation had to assume. */
    if (!apply(&cx, operation, (tl_sizes){sizes, SYMBOLIC_RANK}, &source, &view) ||
        !tl_layout_substitute(&cx, &view, (tl_named_sizes){values, SYMBOLIC_RANK}))
        return;
    PROPERTY(expected && views_agree(&view, expected), "symbols give %s, and numbers %s",
             views_show(&view).text, expected ? views_show(expected).text : "a refusal");
}

static void try_unbounded(const view_operation *operation)
{
    CONTEXT_FOR_SCOPE(cx);
    tl_size sizes[] = {tl_size_unbounded(&cx), tl_int(6)};
    tl_layout source, view;
    tl_size lowest, highest;
    if (apply(&cx, operation, (tl_sizes){sizes, 2}, &source, &view) &&
        tl_layout_bounds(&cx, &view, &lowest, &highest))
        PROPERTY(tl_size_is_constant(lowest) && lowest.constant >= 0, "%s reaches below its source",
                 views_show(&view).text);
}

void views_try(const view_operation *operation)
{
    tl_layout view;
    try_symbolic(operation, try_concrete(operation, &small, &view) ? &view : NULL);
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        try_concrete(operation, &others[i], &view);
    try_unbounded(operation);
}
