/* POST /v1/arrays/{name}/reshape. */
#include "api/fields.h"
#include "api/json/write.h"
#include "api/named.h"
#include "api/reading.h"
#include "api/routes.h"
#include "api/traits.h"

static bool reshape(api_request *request, reading *view, bool *copied)
{
    enum { IF_NEEDED, NEVER, ALWAYS };
    tl_context *cx = request->cx;
    const json_t *body = request->document.root;
    size_list shape;
    int copy = IF_NEEDED;
    if (!field_require(cx, body, "shape") || !field_constants(cx, body, "shape", &shape) ||
        !field_choice(cx, body, "copy", "if_needed, never, always", &copy))
        return false;
    if (!(copy == NEVER ? tl_layout_reshape(cx, &view->array.layout, size_list_view(&shape))
                        : reading_reshape(view, size_list_view(&shape))))
        return tl_fail_in(cx, "shape");
    *copied = copy == ALWAYS || view->is_regrouped;
    return !*copied || reading_copy(view, view->array.dtype, TL_ROW_MAJOR);
}

/* What was said of the old axes does not hold for the new ones. */
static bool put_in_place(api_request *request, store_array *array)
{
    array->traits = (store_traits){.role = array->traits.role, .ttl = array->traits.ttl};
    return store_txn_put(&request->txn, request->name, array);
}

bool handle_reshape(api_request *request)
{
    json_t *body = request->document.root;
    const char *into;
    bool copied = false;
    reading view;
    reading_start(&view, &request->txn);
    if (!fields_check(request->cx, body, "shape, copy, into, " TRAIT_FIELDS) ||
        !named_open_into(request, &view.array, &into) ||
        !traits_require_bound(request->cx, request->name, &view.array) ||
        !reshape(request, &view, &copied) ||
        !(into ? named_put_result(request, body, into, &view.array)
               : put_in_place(request, &view.array)) ||
        !named_commit(request, into ? into : request->name, 200))
        return false;
    write_bool(&request->out, "copied", copied);
    return true;
}
