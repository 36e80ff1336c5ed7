/* POST /v1/layouts/validate: everything that can be said of one layout. */
#include "api/fields.h"
#include "api/json/write.h"
#include "api/layouts.h"
#include "api/reply.h"
#include "api/routes.h"

enum { WORK_PER_BODY = 10000, USUAL_DESCRIPTION_SIZE = 1000 };

static bool check_buffer(tl_context *cx, const json_t *body, const tl_layout *layout)
{
    tl_size elements = tl_int(0);
    if (!field_get(body, "buffer_elements"))
        return true;
    return field_size(cx, body, "buffer_elements", &elements) &&
           (tl_layout_require_within(cx, layout, elements) || tl_fail_in(cx, "buffer_elements"));
}

/* Where the fact is not true, the library is asked again to say why. */
static bool check_requirements(tl_context *cx, const json_t *body, const tl_description *found)
{
    static bool (*const checks[])(tl_context *, const tl_layout *) = {tl_layout_require_uint32,
                                                                      tl_layout_require_injective};
    const tl_truth facts[] = {found->facts.fits_uint32, found->is_injective};
    json_t *list = NULL;
    if (!field_list(cx, body, "require", &list))
        return false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        int choice;
        if (!value_choice(cx, json_array_get(list, i), "uint32, injective", &choice) ||
            (facts[choice] != TL_TRUE && !checks[choice](cx, found->layout)))
            return tl_fail_in(cx, "require[%zu]", i);
    }
    return true;
}

static bool describe(tl_context *cx, const json_t *body, const tl_layout *layout,
                     tl_description *found)
{
    tl_dtype dtype = TL_UINT8;
    if (!field_get(body, "dtype"))
        return tl_layout_describe(cx, layout, NULL, found);
    return field_dtype(cx, body, "dtype", &dtype) && tl_layout_describe(cx, layout, &dtype, found);
}

static void write_description(text *out, const tl_description *found)
{
    size_t capacity = USUAL_DESCRIPTION_SIZE, length = 0;
    write_key(out, NULL);
    for (char *room; (room = text_room(out, capacity)); capacity = length + 1)
        if ((length = tl_description_print_json(found, room, capacity)) < capacity) {
            text_advance(out, length);
            return;
        }
}

static bool validate(tl_context *cx, json_t *body, text *out)
{
    tl_layout layout;
    tl_description found;
    if (!layouts_read_view(cx, body, VIEW_FIELDS ", dtype, buffer_elements, require", &layout) ||
        !check_buffer(cx, body, &layout) || !describe(cx, body, &layout, &found) ||
        !check_requirements(cx, body, &found))
        return false;
    write_description(out, &found);
    return true;
}

static void validate_item(tl_context *cx, json_t *body, text *out)
{
    if (!validate(cx, body, out)) {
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
    if (!validate(request->cx, body, &request->out))
        return false;
    reply_start(request, 200, "application/json");
    text_put(&request->out, "\n");
    return true;
}
