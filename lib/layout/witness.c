#include "lib/layout/witness.h"

#include "lib/expr/scope.h"

bool layout_for_search(tl_context *cx, const tl_layout *layout, const sample *at, tl_layout *bound)
{
    if (!layout_at_sample(cx, layout, at, bound))
        return false;
    int endless = tl_layout_unbounded_axis(layout);
    if (endless >= 0)
        bound->shape[endless] = layout->shape[endless];
    return true;
}

void witness_set_bindings(tl_context *cx, tl_witness *witness, const sample *at, symbol_set symbols)
{
    const tl_scope *scope = cx->scope;
    for (const premise *p = scope->stated.first; p; p = p->next)
        symbols |= summary_of(p->slack).symbols;
    tl_named_size *items = scope_allocate(cx, (size_t)scope->symbol_count * sizeof *items);
    size_t count = 0;
    for (int id = 0; items && id < scope->symbol_count; id++)
        if (symbols >> id & 1)
            items[count++] = (tl_named_size){scope->symbols[id]->name, tl_int(at->values[id])};
    witness->bindings = (tl_named_sizes){items, count};
}

void equation_add_layout(tl_context *cx, equation *eq, const tl_layout *layout, int sign)
{
    for (int axis = 0; axis < layout->rank; axis++) {
        tl_size last = size_plus(cx, layout->shape[axis], -1);
        if (sign > 0)
            equation_add(eq, layout->strides[axis], tl_int(0), last);
        else
            equation_add(eq, layout->strides[axis], size_negate(cx, last), tl_int(0));
    }
}

shown show_index(const int64_t *index, int rank)
{
    tl_size sizes[TL_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        sizes[axis] = tl_int(index[axis]);
    return show_sizes((tl_sizes){sizes, (size_t)rank});
}
