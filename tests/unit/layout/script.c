#include "tests/unit/layout/script.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITEMS = TL_MAX_RANK + 2 };

typedef struct list {
    tl_size sizes[MOST_ITEMS];
    tl_named_size named[MOST_ITEMS];
    int64_t integers[MOST_ITEMS];
    size_t count;
} list;

void script_append(script *s, const char *format, ...)
{
    size_t used = strlen(s->text);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(s->text + used, sizeof s->text - used, format, arguments);
    va_end(arguments);
    REQUIRE(used + (size_t)length < sizeof s->text);
}

/* Cuts the text at the first separator outside brackets, and returns the piece before it. */
static char *take(char **text, char separator)
{
    char *start = *text + strspn(*text, " "), *end = start;
    for (int depth = 0; *end && (*end != separator || (separator == ',' && depth > 0)); end++)
        depth += (*end == '(') - (*end == ')');
    *text = *end ? end + 1 : end;
    *end = '\0';
    return start;
}

static tl_sizes read_list(tl_context *cx, char **text, list *out)
{
    char *items = take(text, '|');
    for (out->count = 0; *items && out->count < MOST_ITEMS; out->count++) {
        char *item = take(&items, ',');
        tl_named_size *entry = &out->named[out->count];
        entry->name = strchr(item, '=') ? take(&item, '=') : "";
        tl_size_parse(cx, item, &entry->value);
        out->sizes[out->count] = entry->value;
        out->integers[out->count] = entry->value.constant;
    }
    return (tl_sizes){out->count ? out->sizes : NULL, out->count};
}

static bool apply_to_lists(tl_context *cx, const char *name, char *text, tl_layout *layout)
{
    list first, second, third;
    tl_sizes a = read_list(cx, &text, &first), b = read_list(cx, &text, &second),
             c = read_list(cx, &text, &third);
    if (!tl_ok(cx))
        return false;
    tl_size offset = c.count ? c.items[0] : tl_int(0);
    int64_t axis = a.count ? first.integers[0] : 0;
    if (strcmp(name, "layout") == 0)
        return b.count ? tl_layout_strided(cx, layout, a, b, offset)
                       : tl_layout_default(cx, layout, a, offset);
    if (strcmp(name, "transpose") == 0)
        return tl_layout_transpose(cx, layout, a.count ? first.integers : NULL, a.count);
    if (strcmp(name, "flip") == 0)
        return tl_layout_flip(cx, layout, axis);
    if (strcmp(name, "unsqueeze") == 0)
        return tl_layout_unsqueeze(cx, layout, axis);
    if (strcmp(name, "squeeze") == 0)
        return a.count ? tl_layout_squeeze(cx, layout, axis)
                       : (tl_layout_squeeze_all(layout), true);
    if (strcmp(name, "reshape") == 0)
        return tl_layout_reshape(cx, layout, a);
    if (strcmp(name, "broadcast") == 0)
        return tl_layout_broadcast(cx, layout, a);
    if (strcmp(name, "subview") == 0)
        return tl_layout_subview(cx, layout, a, b, c);
    if (strcmp(name, "as_strided") == 0)
        return tl_layout_as_strided(cx, layout, a, b, offset);
    if (strcmp(name, "substitute") == 0)
        return tl_layout_substitute(cx, layout, (tl_named_sizes){first.named, first.count});
    if (strcmp(name, "within") == 0)
        return tl_layout_require_within(cx, layout, first.sizes[0]);
    REQUIRE(strcmp(name, "coalesce") == 0);
    return tl_layout_coalesce(cx, layout);
}

static bool apply_one(tl_context *cx, char *text, tl_layout *layout)
{
    const char *name = take(&text, ' ');
    if (strcmp(name, "slice") == 0)
        return tl_layout_slice(cx, layout, text);
    if (strcmp(name, "rearrange") != 0)
        return apply_to_lists(cx, name, text, layout);
    list sizes;
    const char *pattern = take(&text, '|');
    read_list(cx, &text, &sizes);
    return tl_layout_rearrange(cx, layout, pattern, (tl_named_sizes){sizes.named, sizes.count});
}

bool script_apply(tl_context *cx, const char *operations, tl_layout *layout)
{
    script copy;
    snprintf(copy.text, sizeof copy.text, "%s", operations);
    for (char *rest = copy.text; *rest && tl_ok(cx);) {
        bool done = apply_one(cx, take(&rest, ';'), layout);
        CHECK_THAT(done == tl_ok(cx), "%s: the result disagrees with the status", operations);
    }
    return tl_ok(cx);
}

bool script_run(tl_context *cx, const char *text, tl_layout *layout)
{
    script copy;
    snprintf(copy.text, sizeof copy.text, "%s", text);
    char *rest = copy.text, *piece = take(&rest, ';');
    for (; strncmp(piece, "given ", strlen("given ")) == 0; piece = take(&rest, ';'))
        tl_given(cx, piece + strlen("given "));
    return tl_ok(cx) && apply_to_lists(cx, "layout", piece, layout) &&
           script_apply(cx, rest, layout);
}

static void check_example(const example *e)
{
    tl_context cx;
    tl_layout layout;
    script outcome = {""};
    tl_context_init(&cx);
    if (script_run(&cx, e->script, &layout)) {
        script_append(&outcome, "%s", text_of(&layout));
        tl_texts assumed = tl_assumptions(&cx);
        for (size_t i = 0; i < assumed.count; i++)
            script_append(&outcome, "; %s", assumed.items[i]);
        CHECK_THAT(strcmp(outcome.text, e->outcome) == 0, "'%s' gave '%s'", e->script,
                   outcome.text);
    } else {
        script_append(&outcome, "%s", e->outcome);
        char *words = outcome.text;
        const char *status = take(&words, ' ');
        CHECK_THAT(strcmp(status, tl_status_name(cx.status)) == 0 && strstr(cx.message, words),
                   "'%s' gave %s: %s", e->script, tl_status_name(cx.status), cx.message);
    }
    tl_context_destroy(&cx);
}

void check_examples(const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++)
        check_example(&examples[i]);
}

const char *text_of(const tl_layout *layout)
{
    static script texts[4];
    static unsigned next;
    char *text = texts[next++ % COUNT_OF(texts)].text;
    tl_layout_print(layout, text, sizeof texts->text);
    return text;
}

int64_t address_of(const tl_layout *layout, const int64_t *index)
{
    int64_t address = layout->offset.constant;
    for (int axis = 0; axis < layout->rank; axis++)
        address += index[axis] * layout->strides[axis].constant;
    return address;
}

bool index_is_inside(const tl_layout *layout, const int64_t *index)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (index[axis] < 0 ||
            (!layout->shape[axis].terms && index[axis] >= layout->shape[axis].constant))
            return false;
    return true;
}

int list_addresses(const tl_layout *layout, int64_t *addresses)
{
    int64_t count = 1;
    addresses[0] = layout->offset.constant;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        int64_t size = layout->shape[axis].constant;
        if (count * size > MOST_ADDRESSES)
            return -1;
        for (int64_t i = count; i < count * size; i++)
            addresses[i] = addresses[i - count] + layout->strides[axis].constant;
        count *= size;
    }
    return (int)count;
}

void random_layout(tl_layout *layout, int most_rank, int64_t most_size, int64_t most_stride)
{
    layout->rank = (int)test_random_between(0, most_rank);
    layout->offset = tl_int(test_random_between(-most_stride, most_stride));
    for (int axis = 0; axis < layout->rank; axis++) {
        layout->shape[axis] =
            tl_int(test_random_between(test_random_between(0, 9) ? 1 : 0, most_size));
        layout->strides[axis] = tl_int(test_random_between(-most_stride, most_stride));
    }
}
