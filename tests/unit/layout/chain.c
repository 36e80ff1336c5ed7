/* Random chains of view operations, on concrete and symbolic layouts alike. */
#include "tests/unit/layout/script.h"

#include <inttypes.h>

enum { MOST_RANK = 8 };

static int pick(int choices)
{
    return (int)test_random_between(0, choices - 1);
}

/* Small numbers matter as much as large ones. */
static int64_t pick_up_to(int64_t most)
{
    return test_random_between(
        0, most >> (pick(2) ? 0 : pick(64 - __builtin_clzll((uint64_t)most | 1))));
}

static int64_t length_of(const tl_layout *layout, int axis)
{
    return tl_size_is_constant(layout->shape[axis]) ? layout->shape[axis].constant : 5;
}

static void write_bound(script *op, int64_t position, int64_t length)
{
    if (pick(3))
        script_append(op, "%" PRId64, pick(2) || position == length ? position : position - length);
}

static void write_slice(script *op, const tl_layout *layout)
{
    script_append(op, "slice ");
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t length = length_of(layout, axis), low = pick_up_to(length - 1);
        int64_t high = low + pick_up_to(length - 1 - low),
                step = pick(2) ? 1 : 1 + pick_up_to(length / 2);
        bool backward = pick(4) == 0;
        if (pick(8) == 0) {
            script_append(op, "%" PRId64 ",", pick(2) ? low : low - length);
        } else if (pick(3) == 0) {
            script_append(op, ":,");
        } else {
            write_bound(op, backward ? high + 1 : low, length);
            script_append(op, ":");
            write_bound(op, backward ? low : high + 1, length);
            script_append(op, ":%" PRId64 ",", backward ? -step : step);
        }
    }
}

static void write_transpose(script *op, const tl_layout *layout)
{
    int axes[TL_MAX_RANK] = {0};
    for (int i = 0; i < layout->rank; i++) {
        int other = pick(i + 1);
        axes[i] = axes[other];
        axes[other] = i;
    }
    script_append(op, "transpose ");
    for (int i = 0; i < layout->rank; i++)
        script_append(op, "%d,", axes[i]);
}

static int64_t pick_divisor(tl_size size)
{
    if (!tl_size_is_constant(size))
        return 2 + pick(3);
    int64_t divisor = 1, rest = size.constant;
    for (int64_t factor = 2; factor < 40; factor++)
        for (int tries = 0; tries < 20 && rest % factor == 0; tries++)
            if (pick(3) == 0)
                divisor *= factor, rest /= factor;
    return divisor;
}

/* Merges a few neighbours, and may split the result anew. */
static void write_reshape(tl_context *cx, script *op, const tl_layout *layout)
{
    int first = pick(layout->rank), last = first + pick(layout->rank - first);
    tl_size merged = tl_int(1);
    script_append(op, "reshape ");
    for (int axis = 0; axis < layout->rank; axis++) {
        if (axis < first || axis > last) {
            script_append(op, "%s,", tl_size_text(cx, layout->shape[axis]));
            continue;
        }
        merged = tl_size_mul(cx, merged, layout->shape[axis]);
        if (axis == last && (pick(4) == 0 || layout->rank == MOST_RANK))
            script_append(op, "%s,", tl_size_text(cx, merged));
        else if (axis == last)
            script_append(op, pick(2) ? "-1,%" PRId64 "," : "%" PRId64 ",-1,",
                          pick_divisor(merged));
    }
}

static void write_subview(tl_context *cx, script *op, const tl_layout *layout)
{
    script origin = {""}, shape = {""};
    int cut = pick(layout->rank);
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t length = length_of(layout, axis), first = pick_up_to(length - 1);
        script_append(&origin, "%" PRId64 ",", axis == cut ? first : 0);
        if (axis != cut)
            script_append(&shape, "%s,", tl_size_text(cx, layout->shape[axis]));
        else if (!tl_size_is_constant(layout->shape[axis]) && pick(3) == 0)
            script_append(&shape, "T,");
        else
            script_append(&shape, "%" PRId64 ",", 1 + pick_up_to(length - 1 - first));
    }
    script_append(op, "subview %s|%s", origin.text, shape.text);
}

static void write_broadcast(tl_context *cx, script *op, const tl_layout *layout)
{
    script_append(op, "broadcast %d,", 1 + pick(3));
    for (int axis = 0; axis < layout->rank; axis++)
        script_append(op, "%s,", tl_size_text(cx, layout->shape[axis]));
}

static void write_operation(tl_context *cx, script *op, const tl_layout *layout)
{
    int kind = layout->rank ? pick(20) : 0;
    if (kind == 0 && layout->rank < MOST_RANK)
        script_append(op, "unsqueeze %d", pick(layout->rank + 1));
    else if (kind == 1 && layout->rank < MOST_RANK)
        write_broadcast(cx, op, layout);
    else if (kind < 4)
        script_append(op, "flip %d", pick(layout->rank));
    else if (kind < 7)
        write_transpose(op, layout);
    else if (kind < 9)
        write_subview(cx, op, layout);
    else if (kind < 14)
        write_reshape(cx, op, layout);
    else
        write_slice(op, layout);
}

static bool gives_elements(const char *chain, const char *op)
{
    tl_context cx;
    tl_layout layout;
    tl_context_init(&cx);
    bool works = script_run(&cx, chain, &layout) && script_apply(&cx, op, &layout);
    tl_size count = works ? tl_layout_count(&cx, &layout) : tl_int(0);
    tl_context_destroy(&cx);
    return count.terms || count.constant > 0;
}

void chain_extend(script *chain, int length)
{
    tl_context cx;
    tl_layout layout;
    tl_context_init(&cx);
    REQUIRE(script_run(&cx, chain->text, &layout));
    for (int i = 0; i < length; i++) {
        script op = {""};
        write_operation(&cx, &op, &layout);
        if (gives_elements(chain->text, op.text) && script_apply(&cx, op.text, &layout))
            script_append(chain, ";%s", op.text);
    }
    tl_context_destroy(&cx);
}
