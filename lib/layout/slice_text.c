#include "lib/layout/slice_text.h"

#include "lib/layout/view.h"

typedef struct bound {
    enum { BOUND_ABSENT, BOUND_NONE, BOUND_NUMBER } kind;
    int64_t value;
} bound;

static bool accept_none(scanner *in)
{
    return scan_accept(in, "None") || scan_accept(in, "newaxis") || scan_accept(in, "np.newaxis") ||
           scan_accept(in, "numpy.newaxis");
}

static bool parse_bound(scanner *in, bound *result)
{
    char sign = scan_peek(in);
    if (sign == '-' || sign == '+') {
        in->at++;
    } else if (!is_digit(sign)) {
        result->kind = is_name_start(sign) && accept_none(in) ? BOUND_NONE : BOUND_ABSENT;
        return true;
    }
    if (!is_digit(scan_peek(in)))
        return scan_fail(in, "digits");
    scan_digits(in, &result->value);
    result->kind = BOUND_NUMBER;
    result->value *= sign == '-' ? -1 : 1;
    return true;
}

static int64_t bound_or(const bound *given, int64_t otherwise)
{
    return given->kind == BOUND_NUMBER ? given->value : otherwise;
}

/* Parses what follows the first colon. */
static bool parse_range(scanner *in, const bound *start, slice_item *item)
{
    bound stop, step = {BOUND_ABSENT, 0};
    if (!parse_bound(in, &stop) || (scan_accept(in, ":") && !parse_bound(in, &step)))
        return false;
    item->kind = SLICE_RANGE;
    item->step = bound_or(&step, 1);
    int64_t end = item->step > 0 ? SLICE_FAR : -SLICE_FAR;
    item->start = bound_or(start, -end);
    item->stop = bound_or(&stop, end);
    return item->step != 0 || tl_fail(in->cx, TL_BAD_VALUE, "the step of a slice cannot be 0");
}

static bool parse_item(scanner *in, slice_item *item)
{
    if (scan_accept(in, "...") || scan_accept(in, "Ellipsis")) {
        item->kind = SLICE_ELLIPSIS;
        return true;
    }
    bound start;
    if (!parse_bound(in, &start))
        return false;
    if (scan_accept(in, ":"))
        return parse_range(in, &start, item);
    item->kind = start.kind == BOUND_NUMBER ? SLICE_INDEX : SLICE_NEW_AXIS;
    item->start = bound_or(&start, 0);
    return start.kind != BOUND_ABSENT || scan_fail(in, "an integer, start:stop:step, ... or None");
}

static bool add_item(scanner *in, slice_items *slice)
{
    const char *start = in->at;
    slice_item item = {0};
    if (!parse_item(in, &item))
        return false;
    if (item.kind == SLICE_ELLIPSIS && slice->has_ellipsis) {
        in->at = start;
        return scan_fail(in, "no second ellipsis");
    }
    slice->has_ellipsis |= item.kind == SLICE_ELLIPSIS;
    slice->indices += item.kind == SLICE_INDEX;
    slice->ranges += item.kind == SLICE_RANGE;
    slice->new_axes += item.kind == SLICE_NEW_AXIS;
    /* Text with more items than fit is refused by the counts. */
    if (slice->count < SLICE_MAX_ITEMS)
        slice->items[slice->count++] = item;
    return true;
}

static bool parse_items(scanner *in, slice_items *slice)
{
    while (scan_peek(in)) {
        if (!add_item(in, slice))
            return false;
        if (scan_peek(in) && !scan_accept(in, ","))
            return scan_fail(in, "a comma");
    }
    return true;
}

bool slice_parse(tl_context *cx, const char *text, int rank, slice_items *slice)
{
    scanner in = {cx, "slice", text, text};
    slice->count = slice->indices = slice->ranges = slice->new_axes = 0;
    slice->has_ellipsis = false;
    if (!parse_items(&in, slice))
        return false;
    int named = slice->indices + slice->ranges;
    if (named > rank)
        return tl_fail(cx, TL_SHAPE_MISMATCH, "the slice indexes %d axes, but the rank is %d",
                       named, rank);
    return check_rank(cx, (size_t)(rank - slice->indices) + (size_t)slice->new_axes);
}
