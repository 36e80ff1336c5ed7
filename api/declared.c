#include "api/declared.h"

#include "api/fields.h"
#include "api/json/write.h"
#include "api/traits.h"

void write_declaration(text *out, const store_array *array)
{
    const char *object = array->traits.declaration;
    write_raw(out, NULL, "");
    text_append(out, object + 1, strlen(object) - strlen("{}"));
}

/* In canonical spelling, whatever is more than a symbol has an operator or a bracket. */
static const char *lone_symbol(const json_t *size)
{
    const char *spelling = json_string_value(size);
    return spelling && !strpbrk(spelling, " +-*/%(") ? spelling : NULL;
}

static bool is_first_use(const json_t *shape, size_t axis)
{
    for (size_t earlier = 0; earlier < axis; earlier++)
        if (json_equal(json_array_get(shape, earlier), json_array_get(shape, axis)))
            return false;
    return true;
}

/* The declared layout when each symbol that is a size by itself has its value in `sizes`. */
static bool instantiate(tl_context *cx, const json_t *declared, const tl_size *sizes,
                        tl_layout *layout)
{
    const json_t *shape = field_get(declared, "shape");
    tl_scope_clear(cx);
    for (size_t axis = 0; axis < json_array_size(shape); axis++) {
        const char *symbol = lone_symbol(json_array_get(shape, axis));
        if (symbol && is_first_use(shape, axis) && !tl_bind(cx, symbol, sizes[axis].constant))
            return false;
    }
    size_list bound;
    return field_sizes(cx, declared, "shape", &bound) &&
           fields_layout(cx, declared, size_list_view(&bound), layout);
}

static json_t *load(const store_array *array)
{
    return arena_parse(array->traits.declaration, strlen(array->traits.declaration), 0, NULL);
}

static bool is_a_size(const json_t *shape, const char *symbol)
{
    for (size_t axis = 0; axis < json_array_size(shape); axis++) {
        const char *lone = lone_symbol(json_array_get(shape, axis));
        if (lone && strcmp(lone, symbol) == 0)
            return true;
    }
    return false;
}

static bool check_bindable(tl_context *cx, const json_t *declared, const tl_layout *layout)
{
    tl_texts symbols = tl_layout_symbols(cx, layout);
    for (size_t i = 0; declared && i < symbols.count; i++)
        if (!is_a_size(field_get(declared, "shape"), symbols.items[i]))
            return tl_fail(cx, TL_UNBOUND_SYMBOL,
                           "no write could bind %s: it must be one of the sizes by itself, or be "
                           "in \"bindings\"",
                           symbols.items[i]);
    return tl_ok(cx);
}

static bool read_declared(tl_context *cx, json_t *declared, tl_layout *layout)
{
    size_list shape;
    return fields_check(cx, declared, "shape, strides, offset") &&
           field_require(cx, declared, "shape") && field_sizes(cx, declared, "shape", &shape) &&
           fields_layout(cx, declared, size_list_view(&shape), layout);
}

bool declared_check(tl_context *cx, json_t *declared, int rank)
{
    tl_layout layout;
    cx->work_left = TL_DEFAULT_WORK;
    bool is_well = read_declared(cx, declared, &layout) && check_bindable(cx, declared, &layout) &&
                   (layout.rank == rank ||
                    tl_fail(cx, TL_SHAPE_MISMATCH, "has rank %d, not %d", layout.rank, rank));
    tl_scope_clear(cx);
    return is_well;
}

bool declared_from_layout(api_request *request, store_array *array)
{
    TEXT_FOR_SCOPE(json, request->service->memory);
    write_open(&json, NULL, '{');
    write_layout_members(&json, &array->layout);
    write_close(&json, '}');
    array->traits.declaration = traits_keep(request, &json);
    array->traits.is_unbound = true;
    if (!array->traits.declaration || !check_bindable(request->cx, load(array), &array->layout))
        return false;
    for (int axis = 0; axis < array->layout.rank; axis++)
        array->layout.shape[axis] = tl_int(0);
    return store_array_dense(request->cx, array, array->dtype, tl_layout_shape(&array->layout),
                             TL_ROW_MAJOR);
}

/* Flat values can tell one size, when all the others are constants. */
static bool unflatten(tl_context *cx, const json_t *shape, tl_layout *values)
{
    size_list sizes = {.count = json_array_size(shape)};
    size_t unknown = 0;
    for (size_t axis = 0; axis < sizes.count; axis++) {
        const json_t *size = json_array_get(shape, axis);
        unknown += !json_is_integer(size);
        sizes.items[axis] = tl_int(json_is_integer(size) ? json_integer_value(size) : -1);
    }
    return unknown != 1 || tl_layout_reshape(cx, values, size_list_view(&sizes));
}

static bool fail_on_shape(tl_context *cx, const json_t *shape, const tl_layout *values)
{
    char given[SHAPE_TEXT_SIZE], declared[SHAPE_TEXT_SIZE] = "";
    tl_sizes_print(tl_layout_shape(values), given, sizeof given);
    json_dumpb(shape, declared, sizeof declared - 1, 0);
    return tl_fail(cx, TL_SHAPE_MISMATCH, "values of shape %s do not bind the declared shape %s",
                   given, declared);
}

bool declared_bind(api_request *request, store_array *output, tl_layout *values)
{
    tl_context *cx = request->cx;
    json_t *declared = load(output);
    const json_t *shape = field_get(declared, "shape");
    int rank = output->layout.rank;
    if (!declared || (values->rank == 1 && rank > 1 && !unflatten(cx, shape, values)))
        return false;
    if (values->rank < rank && !output->traits.is_unbound)
        return values->rank != 1 ||
               store_layout_count(values) != store_layout_count(&output->layout) ||
               tl_layout_reshape(cx, values, tl_layout_shape(&output->layout));
    if (values->rank != rank)
        return fail_on_shape(cx, shape, values);
    output->traits.is_unbound = false;
    bool bound = instantiate(cx, declared, values->shape, &output->layout);
    tl_scope_clear(cx);
    return bound && (store_layouts_have_one_shape(&output->layout, values) ||
                     fail_on_shape(cx, shape, values));
}

bool declared_admits(api_request *request, const store_array *output, const tl_layout *values)
{
    store_array trial = *output;
    tl_layout whole = *values;
    if (!output->traits.declaration || values->rank != output->layout.rank)
        return false;
    bool binds = declared_bind(request, &trial, &whole);
    if (request->cx->status != TL_OUT_OF_MEMORY && request->cx->status != TL_BUSY)
        tl_recover(request->cx);
    return binds;
}

bool declared_rebind(api_request *request, const char *name, tl_layout *values, store_array *output)
{
    store_txn_after(&request->txn, name, output);
    return declared_bind(request, output, values) &&
           store_txn_allocate(&request->txn, output, STORE_UNSET) &&
           store_txn_put(&request->txn, name, output);
}
