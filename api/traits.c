#include "api/traits.h"

#include "api/fields.h"
#include "api/json/write.h"
#include "lib/store/clock.h"

#include <math.h>

enum { TEMP_SECONDS = 600, LONGEST_TTL_SECONDS = 1000000000 };

static const char role_choices[] = "input_output, input, const, output, temp";

static bool read_ttl(tl_context *cx, const json_t *value, int64_t *ttl)
{
    if (!json_is_number(value))
        return value_fail(cx, value, "a number of seconds");
    double seconds = json_number_value(value);
    if (seconds <= 0 || seconds > LONGEST_TTL_SECONDS)
        return tl_fail(cx, TL_BAD_VALUE, "must be above 0 and at most %d seconds, not %g",
                       LONGEST_TTL_SECONDS, seconds);
    *ttl = (int64_t)ceil(seconds * STORE_SECOND);
    return true;
}

const char *traits_keep(api_request *request, const text *json)
{
    if (!text_require_whole(request->cx, json))
        return NULL;
    char *kept = store_txn_scratch(&request->txn, json->length + 1);
    return kept ? memcpy(kept, json->bytes, json->length) : NULL;
}

bool traits_check_dims(tl_context *cx, const json_t *names, int rank)
{
    if (json_array_size(names) != (size_t)rank)
        return tl_fail(cx, TL_SHAPE_MISMATCH, "dims: has %zu names, but the rank is %d",
                       json_array_size(names), rank);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *name = json_array_get(names, i);
        if (!(json_is_string(name) ? name_check(cx, json_string_value(name))
                                   : value_fail(cx, name, "a string")))
            return tl_fail_in(cx, "dims[%zu]", i);
    }
    return true;
}

static bool read_dims(api_request *request, const json_t *names, store_array *array)
{
    if (!traits_check_dims(request->cx, names, array->layout.rank))
        return false;
    TEXT_FOR_SCOPE(json, request->service->memory);
    write_open(&json, NULL, '[');
    for (size_t i = 0; i < json_array_size(names); i++)
        write_string(&json, NULL, json_string_value(json_array_get(names, i)));
    write_close(&json, ']');
    array->traits.dims = traits_keep(request, &json);
    return array->traits.dims != NULL;
}

bool traits_read(api_request *request, const json_t *object, store_array *array)
{
    tl_context *cx = request->cx;
    store_traits *traits = &array->traits;
    int role = traits->role;
    json_t *dims = NULL;
    const json_t *ttl = field_get(object, "ttl");
    if (!field_choice(cx, object, "role", role_choices, &role) ||
        !field_list(cx, object, "dims", &dims) || (dims && !read_dims(request, dims, array)))
        return false;
    traits->role = (uint8_t)role;
    if (role != STORE_OUTPUT)
        traits->declaration = NULL;
    if (role == STORE_TEMP && !traits->ttl)
        traits->ttl = TEMP_SECONDS * STORE_SECOND;
    return !ttl || read_ttl(cx, ttl, &traits->ttl) || tl_fail_in(cx, "ttl");
}

void write_traits(text *out, const store_array *array)
{
    const store_traits *traits = &array->traits;
    write_word(out, "role", store_role_name(traits->role));
    if (array->expires_at) {
        double milliseconds = ceil((double)(array->expires_at - store_now()) / 1e6);
        write_real(out, "expires_in", fmax(milliseconds, 0) / 1e3);
    }
    if (traits->dims)
        write_raw(out, "dims", traits->dims);
    if (traits->is_unbounded)
        write_integer(out, "unbounded_axis", traits->unbounded_axis);
}

bool traits_require_replaceable(tl_context *cx, const char *name, const store_array *array)
{
    return array->traits.role != STORE_CONST ||
           tl_fail(cx, TL_IMMUTABLE, "\"%s\" has the role const: it can only be deleted", name);
}

bool traits_require_writable(tl_context *cx, const char *name, const store_array *array)
{
    return traits_require_replaceable(cx, name, array) &&
           (array->traits.role != STORE_INPUT ||
            tl_fail(cx, TL_IMMUTABLE,
                    "\"%s\" has the role input: it can only be replaced whole or deleted", name));
}

bool traits_require_bound(tl_context *cx, const char *name, const store_array *array)
{
    return !array->traits.is_unbound ||
           tl_fail(cx, TL_UNBOUND_SYMBOL,
                   "the output \"%s\" has no sizes yet; writing all of it binds them", name);
}

bool traits_require_unbounded(tl_context *cx, const char *name, const store_array *array)
{
    return array->traits.is_unbounded ||
           tl_fail(cx, TL_BAD_AXIS, "\"%s\" has no \"inf\" axis; give it one when it is created",
                   name);
}
