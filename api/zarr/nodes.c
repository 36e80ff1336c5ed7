/* Writes zarr.json. A group's has all that lies below it, because a client cannot list keys. */
#include "api/groups/groups.h"
#include "api/groups/metadata.h"
#include "api/json/write.h"
#include "api/members.h"
#include "api/reply.h"
#include "api/zarr/zarr.h"

#include <fnmatch.h>

static const char *zero_of(tl_dtype dtype)
{
    tl_kind kind = tl_dtype_kind(dtype);
    return kind == TL_KIND_BOOL      ? "false"
           : kind == TL_KIND_FLOAT   ? "0.0"
           : kind == TL_KIND_COMPLEX ? "[0.0,0.0]"
                                     : "0";
}

static void write_array_members(text *out, const store_array *array, const zarr_axes *axes)
{
    tl_size chunk[TL_MAX_RANK];
    zarr_chunk_shape(array, chunk);
    text_put(out, "\"zarr_format\":3,\"node_type\":\"array\"");
    write_sizes(out, "shape", tl_layout_shape(&array->layout));
    write_word(out, "data_type", tl_dtype_name(zarr_dtype(array->dtype)));
    write_raw(out, "chunk_grid", "{\"name\":\"regular\",\"configuration\":{");
    write_sizes(out, "chunk_shape", (tl_sizes){chunk, (size_t)array->layout.rank});
    text_put(out, "}}");
    write_raw(out, "chunk_key_encoding",
              "{\"name\":\"default\",\"configuration\":{\"separator\":\"/\"}}");
    write_raw(out, "fill_value", zero_of(array->dtype));
    write_raw(out, "codecs", "[{\"name\":\"bytes\",\"configuration\":{\"endian\":\"little\"}}]");
    zarr_write_axes(out, axes, &array->layout);
    write_open(out, "attributes", '{');
    if (zarr_dtype(array->dtype) != array->dtype)
        write_word(out, "tensord_dtype", tl_dtype_name(array->dtype));
    write_close(out, '}');
}

bool zarr_describe_array(api_request *request, const store_array *array)
{
    zarr_axes axes;
    if (!zarr_choose_axes(request, json_object(), "", array, &axes))
        return false;
    write_array_members(reply_json(request, 200, '{'), array, &axes);
    return true;
}

typedef struct tree {
    api_request *request;
    text members, omitted;
    json_t *sizes;
    const char *path;     /* of the node that is asked for */
    const char *previous; /* the last array that was written, from that node */
    bool is_array;
} tree;

static bool collect(void *closure, const char *name, const store_array *array)
{
    tree *self = closure;
    arena *lasting = &self->request->arena;
    store_array kept = *array;
    kept.traits.dims = array->traits.dims ? arena_print(lasting, "%s", array->traits.dims) : NULL;
    name = arena_print(lasting, "%s", name);
    return name && members_add(self->request->cx, &self->members, name, &kept);
}

/*
 * Zarr has no name for some keys, and nothing can lie below an array. Clients would take a
 * backslash for a slash, and %41 for A, and so read another member.
 */
static bool has_a_node(api_request *request, const char *name, const store_array *array)
{
    char copy[STORE_LONGEST_NAME + 1];
    snprintf(copy, sizeof copy, "%s", name);
    char *parts = strchr(copy, ':') + 1;
    store_array above;
    if (array->traits.is_unbound || fnmatch("*\\\\*", parts, 0) == 0 ||
        fnmatch("*%[[:xdigit:]][[:xdigit:]]*", parts, 0) == 0 ||
        zarr_split_at_array(request, copy, &above))
        return false;
    for (const char *part; (part = strsep(&parts, "/"));)
        if (!part[strspn(part, ".")] || strcmp(part, "zarr.json") == 0)
            return false;
    return true;
}

static void open_group(text *out)
{
    text_put(out, "\"zarr_format\":3,\"node_type\":\"group\",\"consolidated_metadata\":"
                  "{\"kind\":\"inline\",\"must_understand\":false,\"metadata\":{");
}

static void open_node(text *out, const char *path)
{
    write_string(out, NULL, path);
    text_put(out, ":{");
}

/* Names come in order, so the members of a subgroup come together. */
static void write_new_subgroups(const tree *self, const char *path)
{
    text *out = &self->request->out;
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        int length = (int)(slash - path);
        if (self->previous && strncmp(self->previous, path, (size_t)length + 1) == 0)
            continue;
        char subgroup[STORE_LONGEST_NAME];
        snprintf(subgroup, sizeof subgroup, "%.*s", length, path);
        open_node(out, subgroup);
        open_group(out);
        text_put(out, "}},\"attributes\":{}}");
    }
}

/* The key as seen from a group's path, or NULL if it is not below that. */
static const char *below(const char *path, const char *key)
{
    size_t length = strlen(path);
    return !length                                                 ? key
           : strncmp(key, path, length) == 0 && key[length] == '/' ? key + length + 1
                                                                   : NULL;
}

static void write_descendant(tree *self, const char *path, const store_array *array,
                             const zarr_axes *axes)
{
    text *out = &self->request->out;
    if (!self->previous)
        open_group(out);
    write_new_subgroups(self, path);
    open_node(out, path);
    write_array_members(out, array, axes);
    write_close(out, '}');
    self->previous = path;
}

static bool add_member(tree *self, const member *each)
{
    const char *key = group_key_of(each->name);
    store_array array;
    zarr_axes axes;
    store_record_read(each->record, &array);
    if (!has_a_node(self->request, each->name, &array)) {
        write_string(&self->omitted, NULL, key);
        return true;
    }
    if (!zarr_choose_axes(self->request, self->sizes, each->name, &array, &axes))
        return false;
    self->is_array = strcmp(key, self->path) == 0;
    if (self->is_array)
        write_array_members(&self->request->out, &array, &axes);
    else if (below(self->path, key))
        write_descendant(self, below(self->path, key), &array, &axes);
    return true;
}

static void write_root_attributes(text *out, const char *metadata, const text *omitted)
{
    text_append(out, metadata, strlen(metadata) - strlen("}"));
    if (omitted->length) {
        write_open(out, "tensord_omitted", '[');
        text_append(out, omitted->bytes, omitted->length);
        write_close(out, ']');
    }
    write_close(out, '}');
}

static bool write_tree(tree *self, const char *metadata)
{
    text *out = reply_json(self->request, 200, '{');
    for (size_t i = 0; i < members_count(&self->members) && !self->is_array; i++)
        if (!add_member(self, members_at(&self->members, i)))
            return false;
    if (self->is_array)
        return true;
    if (!self->previous && *self->path)
        return zarr_fail_on_key(self->request);
    if (!self->previous)
        open_group(out);
    text_put(out, "}},\"attributes\":");
    if (*self->path)
        text_put(out, "{}");
    else
        write_root_attributes(out, metadata ? metadata : METADATA_NONE, &self->omitted);
    return text_require_whole(self->request->cx, &self->omitted);
}

bool zarr_describe_path(api_request *request, const char *path, const char *metadata)
{
    store_memory *memory = request->service->memory;
    tree job = {request, {.memory = memory}, {.memory = memory}, json_object(), .path = path};
    bool is_written = group_visit(request, collect, &job) && write_tree(&job, metadata);
    members_free(&job.members);
    text_free(&job.omitted);
    return is_written;
}
