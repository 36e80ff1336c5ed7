/* A layout as the JSON object {"shape": [...], "strides": [...], "offset": ...}. */
#include "lib/format/layout_json.h"

#include <jansson.h>

void write_json_size(text_writer *out, tl_size size)
{
    text_write_if(out, !tl_size_is_constant(size), "\"");
    text_write_size(out, size);
    text_write_if(out, !tl_size_is_constant(size), "\"");
}

void write_json_sizes(text_writer *out, tl_sizes sizes)
{
    text_write(out, "[");
    for (size_t i = 0; i < sizes.count; i++) {
        text_write_if(out, i > 0, ",");
        write_json_size(out, sizes.items[i]);
    }
    text_write(out, "]");
}

void write_json_layout(text_writer *out, const tl_layout *layout)
{
    text_write(out, "{\"shape\":");
    write_json_sizes(out, tl_layout_shape(layout));
    text_write(out, ",\"strides\":");
    write_json_sizes(out, layout_strides(layout));
    text_write(out, ",\"offset\":");
    write_json_size(out, layout->offset);
    text_write(out, "}");
}

size_t tl_layout_print_json(const tl_layout *layout, char *text, size_t capacity)
{
    text_writer out = {text, capacity, 0};
    write_json_layout(&out, layout);
    return text_finish(&out);
}

static bool read_entry(tl_context *cx, const json_t *value, tl_size *size)
{
    if (json_is_string(value))
        return tl_size_parse(cx, json_string_value(value), size);
    *size = tl_int(json_integer_value(value));
    return !value || json_is_integer(value) ||
           tl_fail(cx, TL_BAD_REQUEST, "expected an integer or an expression");
}

static bool read_list(tl_context *cx, const char *key, const json_t *list, tl_size *sizes)
{
    if (list && !json_is_array(list))
        return tl_fail(cx, TL_BAD_REQUEST, "%s: expected a list", key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!check_rank(cx, i + 1) || !read_entry(cx, json_array_get(list, i), &sizes[i]))
            return tl_fail_in(cx, "%s[%zu]", key, i);
    return true;
}

bool tl_layout_parse_json(tl_context *cx, const char *text, tl_layout *layout)
{
    json_error_t error;
    json_auto_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    json_t *shape, *strides = NULL, *offset = NULL;
    if (!root || json_unpack_ex(root, &error, JSON_STRICT, "{so s?o s?o}", "shape", &shape,
                                "strides", &strides, "offset", &offset) != 0)
        return tl_fail(cx, TL_BAD_REQUEST, "not the JSON of a layout: %s", error.text);
    tl_layout read;
    if (!read_list(cx, "shape", shape, read.shape) ||
        !read_list(cx, "strides", strides, read.strides) ||
        !(read_entry(cx, offset, &read.offset) || tl_fail_in(cx, "offset")))
        return false;
    tl_sizes sizes = {read.shape, json_array_size(shape)};
    tl_sizes steps = {read.strides, json_array_size(strides)};
    return steps.count ? tl_layout_strided(cx, layout, sizes, steps, read.offset)
                       : tl_layout_default(cx, layout, sizes, read.offset);
}
