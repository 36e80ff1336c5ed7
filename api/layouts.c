#include "api/layouts.h"

#include "api/fields.h"
#include "api/ops.h"

bool layouts_read_symbols(tl_context *cx, const json_t *body)
{
    json_t *given = NULL;
    if (!field_bindings(cx, body, "bindings") || !field_list(cx, body, "given", &given))
        return false;
    for (size_t i = 0; i < json_array_size(given); i++) {
        const json_t *item = json_array_get(given, i);
        if (!(json_is_string(item) ? tl_given(cx, json_string_value(item))
                                   : value_fail(cx, item, "a comparison such as \"LD >= N\"")))
            return tl_fail_in(cx, "given[%zu]", i);
    }
    return true;
}

static bool read_layout(tl_context *cx, json_t *object, tl_layout *layout)
{
    size_list shape;
    return fields_check(cx, object, "shape, strides, order, offset") &&
           field_require(cx, object, "shape") && field_sizes(cx, object, "shape", &shape) &&
           fields_layout(cx, object, size_list_view(&shape), layout);
}

bool layouts_read_view(tl_context *cx, json_t *body, const char *known, tl_layout *layout)
{
    json_t *object = field_get(body, "layout");
    return fields_check(cx, body, known) && (object || field_require(cx, body, "layout")) &&
           layouts_read_symbols(cx, body) &&
           (read_layout(cx, object, layout) || tl_fail_in(cx, "layout")) &&
           ops_apply(cx, body, "ops", layout);
}
