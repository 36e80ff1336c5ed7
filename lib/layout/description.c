#include "lib/layout/view.h"

#include <tensorlayout/description.h>

static bool measure_bytes(tl_context *cx, tl_dtype dtype, tl_description *found)
{
    const tl_facts *facts = &found->facts;
    tl_size size = tl_int((int64_t)tl_dtype_size(dtype));
    found->max_byte_offset = size_mul(cx, facts->max_offset, size);
    found->span_bytes = facts->has_span ? size_mul(cx, facts->span, size) : tl_int(0);
    return tl_ok(cx) || tl_fail_in(cx, "the layout's bytes as %s", tl_dtype_name(dtype));
}

/* The search comes last: it makes do with whatever budget is left, and arithmetic does not. */
bool tl_layout_describe(tl_context *cx, const tl_layout *layout, const tl_dtype *dtype,
                        tl_description *description)
{
    description->layout = layout;
    description->symbols = tl_layout_symbols(cx, layout);
    description->assumes = tl_assumptions(cx);
    description->has_bytes = dtype != NULL;
    description->has_partition =
        tl_layout_partition_offset(cx, layout, description->offset_partition);
    if (!tl_layout_facts(cx, layout, &description->facts) ||
        (dtype && !measure_bytes(cx, *dtype, description)))
        return false;
    description->is_injective =
        tl_truth_not(tl_layout_find_collision(cx, layout, &description->collision));
    return tl_ok(cx);
}
