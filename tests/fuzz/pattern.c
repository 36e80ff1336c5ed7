/*
 * einops patterns. The input is "pattern;name=size;...". A rearrangement keeps every element, and
 * the pattern read from right to left undoes it.
 */
#include "tests/fuzz/views.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIZES = 40 };

typedef struct rearrangement {
    const char *pattern;
    tl_named_sizes sizes;
} rearrangement;

static bool apply(tl_context *cx, tl_layout *layout, const void *arguments)
{
    const rearrangement *r = arguments;
    return tl_layout_rearrange(cx, layout, r->pattern, r->sizes);
}

/* The way back may be refused, since it can need sizes that the way there did not. */
static void check_undone(const tl_layout *source, tl_layout view, const rearrangement *r)
{
    CONTEXT_FOR_SCOPE(cx);
    const char *arrow = strstr(r->pattern, "->");
    char *back;
    PROPERTY(arrow && asprintf(&back, "%s->%.*s", arrow + strlen("->"), (int)(arrow - r->pattern),
                               r->pattern) > 0,
             "the pattern has no arrow");
    if (tl_layout_rearrange(&cx, &view, back, r->sizes))
        PROPERTY(views_agree(&view, source), "%s came back as %s", views_show(source).text,
                 views_show(&view).text);
    else
        PROPERTY(cx.status == TL_BAD_REQUEST, "there is no way back: %s", cx.message);
    free(back);
}

static void check(const tl_layout *source, const tl_layout *view, const void *arguments)
{
    CONTEXT_FOR_SCOPE(cx);
    int64_t count = views_count(source);
    PROPERTY(views_count(view) == count, "%s has another count than %s", views_show(view).text,
             views_show(source).text);
    if (count == 0)
        return;
    PROPERTY(tl_layout_require_within(&cx, view, tl_int(count)) &&
                 tl_layout_is_injective(&cx, view) == TL_TRUE,
             "%s has other elements than %s", views_show(view).text, views_show(source).text);
    check_undone(source, *view, arguments);
}

void fuzz_pattern(char *input, size_t length)
{
    (void)length;
    tl_named_size sizes[MOST_SIZES];
    rearrangement r = {strsep(&input, ";"), {sizes, 0}};
    while (input && r.sizes.count < MOST_SIZES) {
        char *value = strsep(&input, ";"), *name = strsep(&value, "=");
        sizes[r.sizes.count++] =
            (tl_named_size){name, tl_int(value ? strtoll(value, NULL, 10) : 1)};
    }
    views_try(&(view_operation){&r, apply, check});
}
