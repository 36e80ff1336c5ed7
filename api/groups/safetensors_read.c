/* Reads a .safetensors header a member at a time, so that no tree of the whole is ever made. */
#include "api/fields.h"
#include "api/groups/checkpoint.h"
#include "api/groups/metadata.h"
#include "api/groups/safetensors.h"

#include <sys/param.h>

static bool fail_on_header(tl_context *cx, const char *cause)
{
    return tl_fail(cx, TL_BAD_REQUEST, "the .safetensors header is damaged: %s", cause);
}

/* Elements follow the header, and may look like white space or anything else. */
static bool take(cursor *header, char expected)
{
    bool found = cursor_peek(header) == expected && header->at < header->end;
    header->at = MIN(header->at + found, header->end);
    return found;
}

static json_t *take_value(tl_context *cx, cursor *header)
{
    json_error_t error = {0};
    json_t *value = arena_parse(
        header->at, (size_t)(header->end - header->at),
        JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (value)
        header->at += error.position;
    else
        fail_on_header(cx, error.text);
    return value;
}

static bool read_integers(tl_context *cx, const json_t *entry, const char *key, size_list *list)
{
    const json_t *items = json_object_get(entry, key);
    list->count = json_array_size(items);
    bool is_well = json_is_array(items);
    if (list->count > TL_MAX_RANK)
        return tl_fail(cx, TL_UNSUPPORTED, "%s: has over %d entries", key, TL_MAX_RANK);
    for (size_t i = 0; i < list->count; i++) {
        const json_t *item = json_array_get(items, i);
        list->items[i] = tl_int(json_integer_value(item));
        is_well = is_well && json_is_integer(item) && list->items[i].constant >= 0;
    }
    return is_well || tl_fail(cx, TL_BAD_REQUEST,
                              "\"%s\" must be a list of integers that are not negative", key);
}

/* A lying header claims no memory for more than the body has. */
static bool read_range(const checkpoint *self, const json_t *entry, store_range *range)
{
    tl_context *cx = self->request->cx;
    size_list offsets;
    if (!read_integers(cx, entry, "data_offsets", &offsets) || offsets.count != 2 ||
        offsets.items[0].constant > offsets.items[1].constant)
        return tl_fail(cx, TL_BAD_REQUEST, "\"data_offsets\" must be a start and an end");
    *range = (store_range){(size_t)offsets.items[0].constant, (size_t)offsets.items[1].constant};
    return range->end <= (size_t)self->request->head.body_length ||
           tl_fail(cx, TL_BAD_REQUEST, "it ends at byte %zu, so the file is too short", range->end);
}

static bool describe(tl_context *cx, const json_t *entry, size_t bytes, store_array *array)
{
    const char *type_name = "";
    tl_dtype dtype = TL_UINT8;
    size_list shape;
    return field_require(cx, entry, "dtype") && field_string(cx, entry, "dtype", &type_name) &&
           safetensors_parse_dtype(cx, type_name, &dtype) &&
           read_integers(cx, entry, "shape", &shape) &&
           store_array_dense(cx, array, dtype, size_list_view(&shape), TL_ROW_MAJOR) &&
           (store_array_bytes(array) == bytes ||
            tl_fail(cx, TL_BAD_REQUEST, "its shape and type need %zu bytes, but it has %zu",
                    store_array_bytes(array), bytes));
}

static bool read_tensor(checkpoint *self, const char *key, const json_t *entry)
{
    store_range range = {0};
    store_array array;
    if (!read_range(self, entry, &range))
        return false;
    member *added = describe(self->request->cx, entry, range.end - range.start, &array)
                        ? checkpoint_add(self, key, &array)
                        : checkpoint_skip(self, key);
    if (added) {
        added->start = range.start;
        added->end = range.end;
    }
    return added != NULL;
}

static bool read_entry(checkpoint *self, cursor *header)
{
    api_request *request = self->request;
    tl_context *cx = request->cx;
    ARENA_FOR_SCOPE(cx, request->service->memory);
    const json_t *quoted = take_value(cx, header);
    const char *key = json_string_value(quoted);
    if (key && strlen(key) != json_string_length(quoted))
        return tl_fail(cx, TL_BAD_REQUEST, "a name cannot hold the control character U+0000");
    json_t *entry = key && take(header, ':') ? take_value(cx, header) : NULL;
    if (!entry)
        return fail_on_header(cx, "expected a key and a colon");
    if (strcmp(key, SAFETENSORS_METADATA_KEY) != 0)
        return read_tensor(self, key, entry) || checkpoint_fail_in(self, key);
    return json_is_null(entry) || (self->metadata = metadata_print(request, entry)) ||
           tl_fail_in(cx, SAFETENSORS_METADATA_KEY);
}

static bool read_entries(checkpoint *self, cursor *header)
{
    tl_context *cx = self->request->cx;
    if (!take(header, '{'))
        return fail_on_header(cx, "it is not a JSON object");
    if (take(header, '}'))
        return true;
    do {
        if (!read_entry(self, header))
            return false;
    } while (take(header, ','));
    return take(header, '}') || fail_on_header(cx, "expected ',' or '}'");
}

static int compare_ranges(const void *a, const void *b)
{
    const member *first = a, *second = b;
    return first->start != second->start
               ? (first->start > second->start) - (first->start < second->start)
               : (first->end > second->end) - (first->end < second->end);
}

static bool check_ranges(tl_context *cx, text *members)
{
    members_sort(members, compare_ranges);
    size_t position = 0;
    for (size_t i = 0; i < members_count(members); i++) {
        const member *each = members_at(members, i);
        if (each->start != position)
            return tl_fail(cx, TL_BAD_REQUEST,
                           "the .safetensors header is damaged: \"%.512s\" starts at byte %zu, but "
                           "what comes before it ends at %zu",
                           each->name, each->start, position);
        position = each->end;
    }
    return true;
}

bool safetensors_read_header(checkpoint *self, cursor header)
{
    tl_context *cx = self->request->cx;
    if (!read_entries(self, &header))
        return false;
    cursor_peek(&header);
    return (header.at >= header.end || fail_on_header(cx, "there is text after its end")) &&
           check_ranges(cx, &self->members);
}
