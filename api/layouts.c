/* The calls on bare layouts. */
#include "api/fields.h"
#include "api/indices.h"
#include "api/json/write.h"
#include "api/ops.h"
#include "api/reply.h"
#include "api/routes.h"

enum { LAYOUT_TEXT_SIZE = 2048 };

static bool read_layout(tl_context *cx, json_t *object, tl_layout *layout)
{
    size_list shape;
    return fields_check(cx, object, "shape, strides, order, offset") &&
           field_require(cx, object, "shape") && field_sizes(cx, object, "shape", &shape) &&
           fields_layout(cx, object, size_list_view(&shape), layout);
}

/* The body's layout after its ops. */
static bool read_view(tl_context *cx, json_t *body, const char *known, tl_layout *layout)
{
    return fields_check(cx, body, known) && field_require(cx, body, "layout") &&
           (read_layout(cx, field_get(body, "layout"), layout) || tl_fail_in(cx, "layout")) &&
           ops_apply(cx, body, "ops", layout);
}

static bool check_buffer(tl_context *cx, const json_t *body, const tl_layout *layout)
{
    tl_size elements = tl_int(0);
    if (!field_get(body, "buffer_elements"))
        return true;
    return field_size(cx, body, "buffer_elements", &elements) &&
           (tl_layout_require_within(cx, layout, elements) || tl_fail_in(cx, "buffer_elements"));
}

static bool check_requirements(tl_context *cx, const json_t *body, const tl_layout *layout,
                               const tl_facts *facts)
{
    enum { UINT32, INJECTIVE };
    json_t *list = NULL;
    if (!field_list(cx, body, "require", &list))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        int choice;
        if (!value_choice(cx, json_array_get(list, i), "uint32, injective", &choice))
            return tl_fail_in(cx, "require[%zu]", i);
        if (choice == UINT32 && facts->fits_uint32 != TL_TRUE)
            return tl_fail(cx, TL_OVERFLOW,
                           "require: for uint32 every size must be at least 1, no stride or offset "
                           "negative, and each of them, the count and the span at most 4294967295");
        if (choice == INJECTIVE && tl_layout_is_injective(cx, layout) != TL_TRUE)
            return tl_fail(cx, TL_NOT_INJECTIVE, "require: the layout is not provably injective");
    }
    return true;
}

typedef struct validation {
    tl_layout layout;
    tl_facts facts;
    bool has_dtype;
    tl_size max_byte_offset, span_bytes;
} validation;

static bool find_byte_facts(tl_context *cx, const json_t *body, validation *result)
{
    tl_dtype dtype = TL_UINT8;
    result->has_dtype = field_get(body, "dtype") != NULL;
    if (!field_dtype(cx, body, "dtype", &dtype))
        return false;
    const tl_facts *facts = &result->facts;
    tl_size size = tl_int((int64_t)tl_dtype_size(dtype));
    result->max_byte_offset =
        facts->has_offsets ? tl_size_mul(cx, facts->max_offset, size) : tl_int(0);
    result->span_bytes = facts->has_span ? tl_size_mul(cx, facts->span, size) : tl_int(0);
    return tl_ok(cx) || tl_fail_in(cx, "the layout's bytes as %s", tl_dtype_name(dtype));
}

static bool validate(tl_context *cx, json_t *body, validation *result)
{
    return read_view(cx, body, "layout, ops, dtype, buffer_elements, require", &result->layout) &&
           tl_layout_facts(cx, &result->layout, &result->facts) &&
           find_byte_facts(cx, body, result) && check_buffer(cx, body, &result->layout) &&
           check_requirements(cx, body, &result->layout, &result->facts);
}

static void write_optional_size(text *out, const char *key, bool present, tl_size size)
{
    if (present)
        write_size(out, key, size);
    else
        write_raw(out, key, "null");
}

static void write_identity(text *out, const tl_layout *layout)
{
    char line[LAYOUT_TEXT_SIZE];
    tl_layout_print(layout, line, sizeof line);
    write_open(out, "layout", '{');
    write_layout_members(out, layout);
    write_close(out, '}');
    write_word(out, "text", line);
    write_integer(out, "rank", layout->rank);
    write_raw(out, "symbols", "[]");
}

static void write_measures(text *out, const validation *result)
{
    const tl_facts *facts = &result->facts;
    write_size(out, "count", facts->count);
    write_optional_size(out, "min_offset", facts->has_offsets, facts->min_offset);
    write_optional_size(out, "max_offset", facts->has_offsets, facts->max_offset);
    write_size(out, "extent", facts->extent);
    write_optional_size(out, "span", facts->has_span, facts->span);
    if (result->has_dtype) {
        write_optional_size(out, "max_byte_offset", facts->has_offsets, result->max_byte_offset);
        write_optional_size(out, "span_bytes", facts->has_span, result->span_bytes);
    }
    write_sizes(out, "linear_strides",
                (tl_sizes){facts->linear_strides, (size_t)result->layout.rank});
}

static void write_predicates(text *out, const validation *result)
{
    static const char *const orders[] = {
        [TL_MATRIX_OTHER] = "other",
        [TL_MATRIX_ROW_MAJOR] = "row_major",
        [TL_MATRIX_COLUMN_MAJOR] = "column_major",
        [TL_MATRIX_EITHER] = "either",
    };
    const tl_facts *facts = &result->facts;
    write_bool(out, "is_scalar", result->layout.rank == 0);
    write_truth(out, "is_dense", facts->is_dense);
    write_truth(out, "is_column_major", facts->is_column_major);
    write_truth(out, "is_linear", facts->is_linear);
    write_truth(out, "is_linear_no_padding", facts->is_linear_no_padding);
    write_truth(out, "is_transposed_no_padding", facts->is_transposed_no_padding);
    write_word(out, "last_dims_order", orders[facts->last_dims_order]);
    write_word(out, "matrix_order", orders[facts->matrix_order]);
    write_truth(out, "last_dims_row_major", facts->last_dims_row_major);
    write_word(out, "index_type", facts->index_fits_int32 ? "int32" : "int64");
    write_truth(out, "fits_uint32", facts->fits_uint32);
}

static void write_validation(text *out, const validation *result)
{
    write_identity(out, &result->layout);
    write_measures(out, result);
    write_predicates(out, result);
}

static bool validate_list(api_request *request, const json_t *bodies)
{
    if (json_array_size(bodies) > MOST_ITEMS)
        return tl_fail(request->cx, TL_TOO_LARGE, "the list has %zu bodies, and the limit is %d",
                       json_array_size(bodies), MOST_ITEMS);
    text *out = reply_json(request, 200, '[');
    for (size_t i = 0; i < json_array_size(bodies); i++) {
        validation result;
        if (validate(request->cx, json_array_get(bodies, i), &result)) {
            write_open(out, NULL, '{');
            write_validation(out, &result);
            write_close(out, '}');
        } else {
            write_problem(out, request->cx);
            tl_recover(request->cx);
        }
    }
    return true;
}

bool handle_validate(api_request *request)
{
    json_t *body = request->document.root;
    if (json_is_array(body))
        return validate_list(request, body);
    validation result;
    if (!validate(request->cx, body, &result))
        return false;
    write_validation(reply_json(request, 200, '{'), &result);
    return true;
}

static bool write_offset(tl_context *cx, text *out, tl_size address)
{
    write_size(out, "offset", address);
    return tl_ok(cx);
}

static bool write_list_item(tl_context *cx, text *out, tl_size address)
{
    write_size(out, NULL, address);
    return tl_ok(cx);
}

bool handle_resolve(api_request *request)
{
    json_t *body = request->document.root;
    tl_layout layout;
    bool partial = false;
    if (!read_view(request->cx, body, "layout, ops, index, indices, partial", &layout) ||
        !field_bool(request->cx, body, "partial", &partial))
        return false;
    text *out = reply_json(request, 200, '{');
    if (!field_get(body, "indices"))
        return indices_resolve(request, &layout, partial, write_offset, out);
    write_open(out, "offsets", '[');
    bool resolved = indices_resolve(request, &layout, partial, write_list_item, out);
    write_close(out, ']');
    return resolved;
}
