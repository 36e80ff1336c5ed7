/* POST /v1/layouts/validate: everything that can be said of one layout. */
#include "api/fields.h"
#include "api/layouts.h"
#include "api/reply.h"
#include "api/routes.h"

enum { WORK_PER_BODY = 10000 };

typedef struct validation {
    tl_layout layout;
    tl_texts symbols, assumes;
    tl_facts facts;
    bool has_dtype, has_partition;
    tl_size max_byte_offset, span_bytes;
    tl_size partition[TL_MAX_RANK];
    tl_truth collides;
    tl_witness collision;
} validation;

static bool check_buffer(tl_context *cx, const json_t *body, const tl_layout *layout)
{
    tl_size elements = tl_int(0);
    if (!field_get(body, "buffer_elements"))
        return true;
    return field_size(cx, body, "buffer_elements", &elements) &&
           (tl_layout_require_within(cx, layout, elements) || tl_fail_in(cx, "buffer_elements"));
}

static bool check_requirements(tl_context *cx, const json_t *body, const tl_layout *layout)
{
    static bool (*const checks[])(tl_context *, const tl_layout *) = {tl_layout_require_uint32,
                                                                      tl_layout_require_injective};
    json_t *list = NULL;
    if (!field_list(cx, body, "require", &list))
        return false;
    unsigned checked = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        int choice;
        if (!value_choice(cx, json_array_get(list, i), "uint32, injective", &choice) ||
            (!(checked >> choice & 1) && !checks[choice](cx, layout)))
            return tl_fail_in(cx, "require[%zu]", i);
        checked |= 1U << choice;
    }
    return true;
}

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

/* Searches come last: they make do with whatever budget is left, and arithmetic does not. */
static bool find_facts(tl_context *cx, const json_t *body, validation *result)
{
    const tl_layout *layout = &result->layout;
    result->symbols = tl_layout_symbols(cx, layout);
    result->assumes = tl_assumptions(cx);
    result->has_partition = tl_layout_partition_offset(cx, layout, result->partition);
    if (!tl_layout_facts(cx, layout, &result->facts) || !find_byte_facts(cx, body, result) ||
        !check_requirements(cx, body, layout))
        return false;
    result->collides = tl_layout_find_collision(cx, layout, &result->collision);
    return tl_ok(cx);
}

static bool validate(tl_context *cx, json_t *body, validation *result)
{
    return layouts_read_view(cx, body, VIEW_FIELDS ", dtype, buffer_elements, require",
                             &result->layout) &&
           check_buffer(cx, body, &result->layout) && find_facts(cx, body, result);
}

static void write_measure(text *out, const char *key, bool present, tl_size size)
{
    if (present && !tl_size_is_unbounded(size))
        write_size(out, key, size);
    else
        write_raw(out, key, "null");
}

static void write_identity(text *out, const validation *result)
{
    write_open(out, "layout", '{');
    write_layout_members(out, &result->layout);
    write_close(out, '}');
    write_layout_text(out, "text", &result->layout);
    write_integer(out, "rank", result->layout.rank);
    layouts_write_texts(out, "symbols", result->symbols);
    layouts_write_texts(out, "assumes", result->assumes);
}

static void write_measures(text *out, const validation *result)
{
    const tl_facts *facts = &result->facts;
    write_measure(out, "count", true, facts->count);
    write_measure(out, "min_offset", facts->has_offsets, facts->min_offset);
    write_measure(out, "max_offset", facts->has_offsets, facts->max_offset);
    write_measure(out, "extent", true, facts->extent);
    write_measure(out, "span", facts->has_span, facts->span);
    if (result->has_dtype) {
        write_measure(out, "max_byte_offset", facts->has_offsets, result->max_byte_offset);
        write_measure(out, "span_bytes", facts->has_span, result->span_bytes);
    }
    write_open(out, "linear_strides", '[');
    for (int axis = 0; axis < result->layout.rank; axis++)
        write_measure(out, NULL, true, facts->linear_strides[axis]);
    write_close(out, ']');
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

static void write_collision(text *out, const validation *result)
{
    write_truth(out, "is_injective", tl_truth_not(result->collides));
    if (result->collides != TL_TRUE) {
        write_raw(out, "collision", "null");
        return;
    }
    write_open(out, "collision", '{');
    write_open(out, "indices", '[');
    layouts_write_index(out, NULL, result->collision.first, result->layout.rank);
    layouts_write_index(out, NULL, result->collision.second, result->layout.rank);
    write_close(out, ']');
    layouts_write_bindings(out, result->collision.bindings);
    write_close(out, '}');
}

static void write_validation(text *out, const validation *result)
{
    write_identity(out, result);
    write_measures(out, result);
    write_predicates(out, result);
    write_collision(out, result);
    if (result->has_partition)
        write_sizes(out, "offset_partition",
                    (tl_sizes){result->partition, (size_t)result->layout.rank});
    else
        write_raw(out, "offset_partition", "null");
}

static void validate_item(tl_context *cx, json_t *body, text *out)
{
    validation result;
    if (validate(cx, body, &result)) {
        write_open(out, NULL, '{');
        write_validation(out, &result);
        write_close(out, '}');
    } else {
        write_problem(out, cx);
        tl_recover(cx);
    }
    tl_scope_clear(cx);
}

/*
 * The bodies of a list share one budget, to which each that gets its answer adds a little. So that
 * hard ones do not starve the rest, each may try with that little until the budget is overdrawn.
 */
static void validate_on_account(tl_context *cx, json_t *body, text *out, int64_t *balance)
{
    int64_t allowed = *balance > WORK_PER_BODY      ? *balance
                      : *balance > -TL_DEFAULT_WORK ? WORK_PER_BODY
                                                    : 0;
    cx->work_left = allowed;
    validate_item(cx, body, out);
    *balance -= allowed - cx->work_left;
    if (cx->work_left > 0 && *balance < TL_DEFAULT_WORK)
        *balance += WORK_PER_BODY;
}

static bool validate_list(api_request *request, const json_t *bodies)
{
    tl_context *cx = request->cx;
    if (json_array_size(bodies) > MOST_ITEMS)
        return tl_fail(cx, TL_TOO_LARGE, "the list has %zu bodies, and the limit is %d",
                       json_array_size(bodies), MOST_ITEMS);
    text *out = reply_json(request, 200, '[');
    size_t longest = request->service->options.max_json;
    int64_t balance = cx->work_left;
    for (size_t i = 0; i < json_array_size(bodies) && out->length <= longest; i++)
        if (request->txn.patient)
            validate_on_account(cx, json_array_get(bodies, i), out, &balance);
        else if (!cx->out_of_work) /* or else a worker will start again */
            validate_item(cx, json_array_get(bodies, i), out);
    return out->length <= longest ||
           tl_fail(cx, TL_TOO_LARGE,
                   "the reply is longer than the %zu bytes of --max-json; split the list", longest);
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
