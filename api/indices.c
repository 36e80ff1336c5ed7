#include "api/indices.h"

#include "api/fields.h"

typedef struct resolver {
    tl_context *cx;
    const tl_layout *layout;
    bool partial;
    address_writer *write;
    text *out;
} resolver;

static bool resolve(const resolver *self, const size_list *index)
{
    tl_size address;
    return tl_layout_resolve(self->cx, self->layout, size_list_view(index), self->partial,
                             &address) &&
           self->write(self->cx, self->out, address);
}

/* Anything but a plain int64 is rare, and gets the same reading as a field of the envelope. */
static bool read_unusual_entry(tl_context *cx, cursor *list, tl_size *entry)
{
    const char *from = list->at;
    if (!cursor_skip_literals(cx, list))
        return false;
    ARENA_FOR_SCOPE(cx, arena_memory());
    json_t *value = arena_parse(from, (size_t)(list->at - from),
                                JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    return value ? value_size(cx, value, entry)
                 : cursor_fail(cx, &(cursor){from, list->end}, "an integer");
}

static bool read_entry(tl_context *cx, cursor *list, tl_size *entry)
{
    char first = cursor_peek(list);
    if (first == '[')
        return cursor_fail(cx, list, "an integer");
    if (first == '-' || (first >= '0' && first <= '9')) {
        *entry = tl_int(0);
        const char *end = tl_literal_parse(cx, list->at, list->end, TL_INT64, &entry->constant);
        if (end) {
            list->at = end;
            return true;
        }
        tl_recover(cx);
    }
    return read_unusual_entry(cx, list, entry);
}

static bool read_index(tl_context *cx, cursor *list, size_list *index)
{
    index->count = 0;
    if (!cursor_take(list, '['))
        return cursor_fail(cx, list, "an index, which is a list");
    if (cursor_take(list, ']'))
        return true;
    do {
        if (index->count == TL_MAX_RANK)
            return tl_fail(cx, TL_SHAPE_MISMATCH, "has more entries than the highest rank, %d",
                           TL_MAX_RANK);
        if (!read_entry(cx, list, &index->items[index->count++]))
            return false;
    } while (cursor_take(list, ','));
    return cursor_take(list, ']') || cursor_fail(cx, list, "',' or ']'");
}

static bool resolve_list(const resolver *self, cursor list)
{
    if (!cursor_take(&list, '['))
        return cursor_fail(self->cx, &list, "\"indices\" to be a list");
    if (cursor_take(&list, ']'))
        return true;
    size_list index;
    size_t place = 0;
    do {
        if (!read_index(self->cx, &list, &index) || !resolve(self, &index))
            return tl_fail_in(self->cx, "indices[%zu]", place);
        place++;
    } while (cursor_take(&list, ','));
    return cursor_take(&list, ']') || cursor_fail(self->cx, &list, "',' or ']' in \"indices\"");
}

bool indices_resolve(api_request *request, const tl_layout *layout, bool partial,
                     address_writer *write, text *out)
{
    tl_context *cx = request->cx;
    const json_t *body = request->document.root;
    const resolver job = {cx, layout, partial, write, out};
    cursor list;
    if (document_literals(&request->document, body, "indices", &list))
        return fields_exclude(cx, body, "index", "indices") && resolve_list(&job, list);
    if (!field_get(body, "index"))
        return tl_fail(cx, TL_BAD_REQUEST, "\"index\" or \"indices\" is missing");
    size_list index;
    return field_sizes(cx, body, "index", &index) &&
           (resolve(&job, &index) || tl_fail_in(cx, "index"));
}

static bool append_address(tl_context *cx, text *out, tl_size address)
{
    text_append(out, &address.constant, sizeof address.constant);
    return size_require_constant(cx, address);
}

bool indices_collect(api_request *request, const tl_layout *layout, text *addresses)
{
    return indices_resolve(request, layout, false, append_address, addresses) &&
           text_require_whole(request->cx, addresses);
}

tl_sizes indices_shape(const api_request *request, const text *addresses, tl_size *count)
{
    *count = tl_int((int64_t)(addresses->length / sizeof(int64_t)));
    return (tl_sizes){count, field_get(request->document.root, "indices") ? 1 : 0};
}
