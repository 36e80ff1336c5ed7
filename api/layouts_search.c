/* From an index to its address, back again, and from one layout to another. */
#include "api/fields.h"
#include "api/indices.h"
#include "api/json/write.h"
#include "api/layouts.h"
#include "api/reply.h"
#include "api/routes.h"

/* Ends a reply with what it took for granted, if anything. */
static bool finish(tl_context *cx, text *out, tl_texts assumes)
{
    if (assumes.count == 0)
        return tl_ok(cx);
    write_open(out, "assumes", '[');
    for (size_t i = 0; i < assumes.count; i++)
        write_word(out, NULL, assumes.items[i]);
    write_close(out, ']');
    return tl_ok(cx);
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
    tl_context *cx = request->cx;
    json_t *body = request->document.root;
    tl_layout layout;
    bool partial = false;
    if (!layouts_read_view(cx, body, VIEW_FIELDS ", index, indices, partial", &layout) ||
        !field_bool(cx, body, "partial", &partial))
        return false;
    text *out = reply_json(request, 200, '{');
    if (!field_get(body, "indices"))
        return indices_resolve(request, &layout, partial, write_offset, out) &&
               finish(cx, out, tl_assumptions(cx));
    write_open(out, "offsets", '[');
    bool resolved = indices_resolve(request, &layout, partial, write_list_item, out);
    write_close(out, ']');
    return resolved && finish(cx, out, tl_assumptions(cx));
}

bool handle_locate(api_request *request)
{
    tl_context *cx = request->cx;
    json_t *body = request->document.root;
    tl_layout layout;
    tl_size address = tl_int(0), index[TL_MAX_RANK];
    bool found;
    if (!layouts_read_view(cx, body, VIEW_FIELDS ", offset", &layout) ||
        !field_require(cx, body, "offset") || !field_size(cx, body, "offset", &address))
        return false;
    tl_texts assumed_by_ops = tl_assumptions(cx);
    if (!tl_layout_locate(cx, &layout, address, index, &found))
        return tl_fail_in(cx, "offset");
    text *out = reply_json(request, 200, '{');
    if (found)
        write_sizes(out, "index", (tl_sizes){index, (size_t)layout.rank});
    else
        write_raw(out, "index", "null");
    return finish(cx, out, found ? tl_assumptions(cx) : assumed_by_ops);
}

/* Bindings and premises beside the two sides apply to both. */
static bool read_side(tl_context *cx, json_t *body, const char *key, tl_layout *layout)
{
    tl_scope_set_aside(cx);
    return field_require(cx, body, key) && layouts_read_symbols(cx, body) &&
           (layouts_read_view(cx, field_get(body, key), VIEW_FIELDS, layout) ||
            tl_fail_in(cx, "%s", key));
}

static void write_index(text *out, const char *key, const int64_t *index, int rank)
{
    write_open(out, key, '[');
    for (int axis = 0; axis < rank; axis++)
        write_integer(out, NULL, index[axis]);
    write_close(out, ']');
}

static void write_bindings(text *out, tl_named_sizes bindings)
{
    if (bindings.count == 0)
        return;
    write_open(out, "bindings", '{');
    for (size_t i = 0; i < bindings.count; i++)
        write_size(out, bindings.items[i].name, bindings.items[i].value);
    write_close(out, '}');
}

static void write_shared(text *out, const tl_witness *shared, int rank_a, int rank_b)
{
    write_open(out, "shared", '{');
    write_index(out, "a", shared->first, rank_a);
    write_index(out, "b", shared->second, rank_b);
    write_bindings(out, shared->bindings);
    write_close(out, '}');
}

bool handle_compare(api_request *request)
{
    tl_context *cx = request->cx;
    json_t *body = request->document.root;
    tl_layout a, b;
    if (!fields_check(cx, body, "a, b, bindings, given") || !read_side(cx, body, "a", &a) ||
        !read_side(cx, body, "b", &b))
        return false;
    /* Layouts that no binding suits at once share nothing. */
    bool coexist = tl_scope_take_back(cx);
    if (cx->status == TL_BAD_VALUE)
        tl_recover(cx);
    text *out = reply_json(request, 200, '{');
    write_bool(out, "equal", tl_layout_equal(cx, &a, &b));
    tl_texts assumes = tl_assumptions(cx); /* before the search, which may use the budget up */
    tl_witness shared;
    tl_truth overlap = coexist ? tl_layout_find_shared(cx, &a, &b, &shared) : TL_FALSE;
    write_truth(out, "overlap", overlap);
    if (overlap == TL_TRUE)
        write_shared(out, &shared, a.rank, b.rank);
    else
        write_raw(out, "shared", "null");
    return finish(cx, out, assumes);
}
