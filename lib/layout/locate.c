/* Which index has a given address. */
#include "lib/layout/nesting.h"
#include "lib/layout/witness.h"

/* Reads the index off the address, digit by digit. Returns what is left over. */
static tl_size read_digits(tl_context *cx, const tl_layout *layout, const nesting *found,
                           tl_size rest, tl_size *index)
{
    for (const moving_axis *a = found->axes; a < found->axes + found->count; a++) {
        tl_size digit = tl_size_floordiv(cx, rest, a->step);
        bool backward = !always_le(cx, tl_int(0), layout->strides[a->axis]);
        index[a->axis] = backward ? size_sub(cx, a->last, digit) : digit;
        rest = tl_size_mod(cx, rest, a->step);
    }
    return rest;
}

static bool has_known_directions(tl_context *cx, const tl_layout *layout)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (!always_le(cx, tl_int(0), layout->strides[axis]) &&
            !always_le(cx, layout->strides[axis], tl_int(0)))
            return false;
    return true;
}

static bool assume_inside(tl_context *cx, const tl_layout *layout, const tl_size *index)
{
    for (int axis = 0; axis < layout->rank; axis++)
        if (!assume_le(cx, tl_int(0), index[axis]) ||
            !assume_lt(cx, index[axis], layout->shape[axis]))
            return false;
    return true;
}

/* Any index will do on an axis that is broadcast, so it stays at 0. */
static void find_moving_axes(tl_context *cx, const tl_layout *layout, nesting *found)
{
    tl_layout moving;
    layout_copy(&moving, layout);
    for (int axis = 0; axis < layout->rank; axis++)
        if (size_is(layout->strides[axis], 0))
            moving.shape[axis] = tl_int(1);
    find_nesting(cx, &moving, found);
}

static bool locate_symbolic(tl_context *cx, const tl_layout *layout, tl_size address,
                            tl_size *index, bool *found)
{
    nesting axes;
    tl_size lowest, highest;
    find_moving_axes(cx, layout, &axes);
    if (axes.nested < axes.count || !has_known_directions(cx, layout) ||
        !tl_layout_bounds(cx, layout, &lowest, &highest))
        return tl_fail(cx, TL_UNBOUND_SYMBOL,
                       "the axes are not known to nest, so the index of address %s is no simple "
                       "expression; bind the symbols, or say more in `given`",
                       show_size(address).text);
    tl_size rest = read_digits(cx, layout, &axes, size_sub(cx, address, lowest), index);
    *found = assume_le(cx, rest, tl_int(0)) && assume_le(cx, tl_int(0), rest) &&
             assume_inside(cx, layout, index);
    return tl_ok(cx);
}

bool tl_layout_locate(tl_context *cx, const tl_layout *layout, tl_size address,
                      tl_size index[TL_MAX_RANK], bool *found)
{
    if (size_is_unbounded(address))
        return tl_fail(cx, TL_BAD_AXIS, "an address cannot be \"inf\"; only a size can");
    tl_layout point;
    tl_witness witness = {0};
    view_start(&point, address);
    tl_truth shared = tl_layout_find_shared(cx, layout, &point, &witness);
    bool symbolic = layout_symbols(layout) || address.terms;
    *found = shared == TL_TRUE;
    for (int axis = 0; axis < layout->rank; axis++)
        index[axis] = tl_int(symbolic ? 0 : witness.first[axis]);
    if (shared == TL_FALSE)
        return tl_ok(cx);
    if (symbolic) {
        *found = always_equal(cx, address, layout->offset);
        return *found || locate_symbolic(cx, layout, address, index, found);
    }
    return *found || tl_fail(cx, TL_TOO_COMPLEX,
                             "a bounded search cannot tell whether address %s has an index",
                             show_size(address).text);
}
