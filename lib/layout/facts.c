/* Facts about a layout. Each predicate is written once, as a proof that `decide` takes further. */
#include "lib/layout/decide.h"
#include "lib/layout/view.h"

static bool is_contiguous(tl_context *cx, const tl_layout *layout, tl_order order)
{
    if (layout_is_empty(layout))
        return true;
    tl_size expected = tl_int(1);
    for (int step = 0; step < layout->rank; step++) {
        int axis = axis_by_speed(layout->rank, order, step);
        if (!always_equal(cx, layout->strides[axis], expected) &&
            !always_equal(cx, layout->shape[axis], tl_int(1)))
            return false;
        expected = size_mul(cx, expected, layout->shape[axis]);
    }
    return true;
}

static bool is_dense(tl_context *cx, const tl_layout *layout)
{
    return is_contiguous(cx, layout, TL_ROW_MAJOR);
}

static bool is_column_major(tl_context *cx, const tl_layout *layout)
{
    return is_contiguous(cx, layout, TL_COLUMN_MAJOR);
}

tl_truth tl_layout_is_contiguous(tl_context *cx, const tl_layout *layout, tl_order order)
{
    tl_truth answer;
    decide(cx, layout, &(question){order == TL_ROW_MAJOR ? is_dense : is_column_major, &answer}, 1);
    return answer;
}

static bool is_linear(tl_context *cx, const tl_layout *layout)
{
    tl_size linear[TL_MAX_RANK];
    dense_strides(cx, tl_layout_shape(layout), TL_ROW_MAJOR, linear);
    for (int axis = 0; axis < layout->rank; axis++)
        if (!always_equal(cx, layout->strides[axis], linear[axis]))
            return false;
    return true;
}

static bool is_linear_no_padding(tl_context *cx, const tl_layout *layout)
{
    return always_equal(cx, layout->offset, tl_int(0)) && is_linear(cx, layout);
}

static bool is_transposed_no_padding(tl_context *cx, const tl_layout *layout)
{
    int rank = layout->rank;
    if (rank < 2 || !always_equal(cx, layout->strides[rank - 2], tl_int(1)))
        return false;
    tl_layout swapped;
    view_start(&swapped, layout->offset);
    for (int axis = 0; axis < rank - 2; axis++)
        view_keep_axis(&swapped, layout, axis);
    view_keep_axis(&swapped, layout, rank - 1);
    view_keep_axis(&swapped, layout, rank - 2);
    return is_linear_no_padding(cx, &swapped);
}

static bool last_dims_row_major(tl_context *cx, const tl_layout *layout)
{
    return layout->rank >= 2 && always_equal(cx, layout->strides[layout->rank - 1], tl_int(1));
}

static tl_matrix_order last_dims_order(const tl_layout *layout)
{
    if (layout->rank < 2)
        return TL_MATRIX_OTHER;
    bool by_columns = size_is(layout->strides[layout->rank - 2], 1);
    if (size_is(layout->strides[layout->rank - 1], 1))
        return by_columns ? TL_MATRIX_EITHER : TL_MATRIX_ROW_MAJOR;
    return by_columns ? TL_MATRIX_COLUMN_MAJOR : TL_MATRIX_OTHER;
}

typedef struct misfit {
    const char *what; /* NULL if everything fits */
    tl_size value;
} misfit;

static bool is_uint32(tl_context *cx, tl_size value)
{
    return always_le(cx, value, tl_int(UINT32_MAX)) && always_le(cx, tl_int(0), value);
}

static misfit find_uint32_misfit(tl_context *cx, const tl_layout *layout)
{
    tl_size lowest, highest;
    for (int axis = 0; axis < layout->rank; axis++) {
        if (size_is(layout->shape[axis], 0) || !is_uint32(cx, layout->shape[axis]))
            return (misfit){"size", layout->shape[axis]};
        if (!is_uint32(cx, layout->strides[axis]))
            return (misfit){"stride", layout->strides[axis]};
    }
    tl_size count = tl_layout_count(cx, layout);
    if (!is_uint32(cx, count))
        return (misfit){"count", count};
    if (!is_uint32(cx, layout->offset) || !tl_layout_bounds(cx, layout, &lowest, &highest))
        return (misfit){"offset", layout->offset};
    tl_size span = size_plus(cx, highest, 1);
    return (misfit){is_uint32(cx, span) ? NULL : "span", span};
}

static bool fits_uint32(tl_context *cx, const tl_layout *layout)
{
    return !find_uint32_misfit(cx, layout).what;
}

bool tl_layout_require_uint32(tl_context *cx, const tl_layout *layout)
{
    misfit found = find_uint32_misfit(cx, layout);
    if (!found.what)
        return tl_ok(cx);
    return tl_fail(cx, TL_OVERFLOW, "%s %s %s", found.what, show_size(found.value).text,
                   found.value.terms         ? "is not known to fit uint32 under every binding"
                   : size_is(found.value, 0) ? "is not allowed: uint32 needs sizes of at least 1"
                                             : "does not fit uint32");
}

static bool index_fits_int32(tl_context *cx, const tl_facts *facts)
{
    return always_le(cx, facts->count, tl_int(INT32_MAX)) &&
           always_le(cx, tl_int(INT32_MIN), facts->min_offset) &&
           always_le(cx, facts->max_offset, tl_int(INT32_MAX));
}

static void measure(tl_context *cx, const tl_layout *layout, tl_facts *facts)
{
    facts->count = tl_layout_count(cx, layout);
    facts->min_offset = facts->max_offset = facts->extent = facts->span = tl_int(0);
    facts->has_offsets = tl_layout_bounds(cx, layout, &facts->min_offset, &facts->max_offset);
    if (facts->has_offsets) {
        facts->span = size_plus(cx, facts->max_offset, 1);
        facts->extent = size_sub(cx, facts->span, facts->min_offset);
    }
    facts->has_span = facts->min_offset.terms ? !size_is_unbounded(facts->min_offset)
                                              : facts->min_offset.constant >= 0;
    dense_strides(cx, tl_layout_shape(layout), TL_ROW_MAJOR, facts->linear_strides);
}

static void pay_for_results(tl_context *cx, const tl_layout *layout, const tl_facts *facts)
{
    for (int axis = 0; axis < layout->rank; axis++) {
        size_pay_for_result(cx, layout->shape[axis]);
        size_pay_for_result(cx, layout->strides[axis]);
        size_pay_for_result(cx, facts->linear_strides[axis]);
    }
    size_pay_for_result(cx, facts->min_offset);
    size_pay_for_result(cx, facts->max_offset);
}

bool tl_layout_facts(tl_context *cx, const tl_layout *layout, tl_facts *facts)
{
    measure(cx, layout, facts);
    if (!tl_layout_is_concrete(layout))
        pay_for_results(cx, layout, facts);
    if (!tl_ok(cx))
        return tl_fail_in(cx, "the count and span of the layout");
    facts->last_dims_order = last_dims_order(layout);
    facts->matrix_order = layout->rank == 2 ? facts->last_dims_order : TL_MATRIX_OTHER;
    facts->index_fits_int32 = index_fits_int32(cx, facts);
    const question questions[] = {
        {is_dense, &facts->is_dense},
        {is_column_major, &facts->is_column_major},
        {is_linear, &facts->is_linear},
        {is_linear_no_padding, &facts->is_linear_no_padding},
        {is_transposed_no_padding, &facts->is_transposed_no_padding},
        {last_dims_row_major, &facts->last_dims_row_major},
        {fits_uint32, &facts->fits_uint32},
    };
    decide(cx, layout, questions, sizeof questions / sizeof *questions);
    return tl_ok(cx);
}
