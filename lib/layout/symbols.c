/* What looks inside a layout's expressions: its symbols, substitution, and the offset's terms. */
#include "lib/layout/symbols.h"

#include "lib/expr/substitute.h"
#include "lib/layout/view.h"

symbol_set layout_symbols(const tl_layout *layout)
{
    symbol_set symbols = summary_of(layout->offset).symbols;
    for (int axis = 0; axis < layout->rank; axis++)
        symbols |=
            summary_of(layout->shape[axis]).symbols | summary_of(layout->strides[axis]).symbols;
    return symbols;
}

tl_texts tl_layout_symbols(tl_context *cx, const tl_layout *layout)
{
    return symbol_names(cx, layout_symbols(layout));
}

static bool substitute_all(tl_context *cx, tl_layout *layout, const substitution *s,
                           premise_list premises)
{
    const premise *zero_size;
    if (!substitute_premises(cx, s, premises, &zero_size))
        return false;
    tl_layout view;
    view_start(&view, substitute(cx, s, layout->offset));
    for (int axis = 0; axis < layout->rank; axis++) {
        tl_size size = substitute(cx, s, layout->shape[axis]);
        view_add_axis(&view, size, substitute(cx, s, layout->strides[axis]));
    }
    /* Earlier steps relied on that size having an element. Only an empty result is safe without. */
    if (zero_size && !layout_is_empty(&view) && check_shape(cx, tl_layout_shape(&view)))
        return tl_fail(
            cx, TL_OUT_OF_BOUNDS,
            "the new values empty an axis that an earlier step took from, which needs %s",
            premise_text(cx, zero_size->slack));
    return view_commit(cx, layout, &view);
}

/* Puts the premises back without losing the error. */
static void roll_back(tl_context *cx, premise_list premises)
{
    tl_status status = cx->status;
    cx->status = TL_OK;
    premises_take(cx);
    premises_restore(cx, premises);
    if (tl_ok(cx))
        cx->status = status;
}

bool tl_layout_substitute(tl_context *cx, tl_layout *layout, tl_named_sizes symbols)
{
    substitution s;
    if (!substitution_read(cx, symbols, &s))
        return false;
    if (!s.replaced)
        return tl_ok(cx);
    premise_list before = premises_take(cx);
    if (substitute_all(cx, layout, &s, before))
        return true;
    roll_back(cx, before);
    return false;
}

static int largest_dividing_axis(const tl_layout *layout, int64_t coefficient)
{
    int best = -1;
    uint64_t largest = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        uint64_t stride = magnitude(layout->strides[axis].constant);
        if (stride > largest && magnitude(coefficient) % stride == 0) {
            largest = stride;
            best = axis;
        }
    }
    return best;
}

bool tl_layout_partition_offset(tl_context *cx, const tl_layout *layout,
                                tl_size coordinates[TL_MAX_RANK])
{
    for (int axis = 0; axis < layout->rank; axis++) {
        if (!tl_size_is_constant(layout->strides[axis]))
            return false;
        coordinates[axis] = tl_int(0);
    }
    for (int i = 0; i < term_count(layout->offset) + (layout->offset.constant != 0); i++) {
        term t = term_at(layout->offset, i);
        int axis = largest_dividing_axis(layout, t.coefficient);
        if (axis < 0 || !operation_apply(ATOM_IDIV, t.coefficient, layout->strides[axis].constant,
                                         &t.coefficient))
            return false;
        coordinates[axis] =
            size_add(cx, coordinates[axis], t.degree ? poly_of_term(cx, t) : tl_int(t.coefficient));
    }
    return tl_ok(cx);
}
