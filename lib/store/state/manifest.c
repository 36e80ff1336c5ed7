#include "lib/store/state/manifest.h"

#include "lib/store/state/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

#define HEAD_WORD "tensord-state"
#define END_FORMAT "end\t%016" PRIx64 "\n"

enum { END_LENGTH = 21, LINE_SIZE = 64, BLOCK_SIZE = 32 << 10 };

/* JSON clients are exact up to here. */
#define LAST_VERSION ((INT64_C(1) << 53) - 1)
#define LONGEST_TIME (INT64_MAX / 2)

void manifest_print_head(FILE *out)
{
    fprintf(out, HEAD_WORD "\t%d\n", MANIFEST_FORMAT);
}

void manifest_print_metadata(FILE *out, const char *group, const char *metadata)
{
    fprintf(out, "metadata\t%s\t%s\n", group, metadata);
}

void manifest_print_last_version(FILE *out, int64_t version)
{
    fprintf(out, "last-version\t%" PRId64 "\n", version);
}

void manifest_print_group(FILE *out, const store_group *group)
{
    fprintf(out, "group\t%s\t%zu\t%" PRId64 "\n", group->name, group->count, group->version);
}

void manifest_print_buffer(FILE *out, const manifest_buffer *buffer)
{
    fprintf(out, "buffer\t%" PRIu32 "\t%" PRIu32 "\t%zu\t%016" PRIx64 "\t%s\n", buffer->file,
            buffer->position, buffer->bytes, buffer->checksum, buffer->device);
}

static void print_sizes(FILE *out, const tl_size *sizes, int count)
{
    for (int i = 0; i < count; i++)
        fprintf(out, i ? ",%" PRId64 : "%" PRId64, sizes[i].constant);
    fputc('\t', out);
}

void manifest_print_array(FILE *out, const manifest_array *entry)
{
    const store_array *array = &entry->array;
    const store_traits *traits = &array->traits;
    fprintf(out, "array\t%s\t%s\t", entry->name, tl_dtype_name(array->dtype));
    print_sizes(out, array->layout.shape, array->layout.rank);
    print_sizes(out, array->layout.strides, array->layout.rank);
    fprintf(out, "%" PRId64 "\t%" PRIu32 "\t%" PRId64 "\t%" PRId64 "\t%s\t",
            array->layout.offset.constant, entry->buffer, array->first_address, array->version,
            store_role_name(traits->role));
    fprintf(out, "%" PRId64 "\t%" PRId64 "\t%d\t%d\t%s\t%s\n", traits->ttl, entry->expiry_date,
            traits->is_unbounded ? traits->unbounded_axis : -1, traits->is_unbound,
            traits->dims ? traits->dims : "", traits->declaration ? traits->declaration : "");
}

/* The last line, as it should be for the first `length` bytes. */
static bool make_end(tl_context *cx, FILE *file, off_t length, char *line)
{
    XXH3_state_t *hash = XXH3_createState();
    if (!hash)
        return store_fail_on_memory(cx);
    XXH3_64bits_reset(hash);
    rewind(file);
    char block[BLOCK_SIZE];
    for (size_t got; (got = fread(block, 1, MIN((size_t)length, sizeof block), file));) {
        XXH3_64bits_update(hash, block, got);
        length -= (off_t)got;
    }
    snprintf(line, LINE_SIZE, END_FORMAT, XXH3_64bits_digest(hash));
    XXH3_freeState(hash);
    return length == 0 || folder_fail(cx, "read", FOLDER_MANIFEST);
}

bool manifest_finish(tl_context *cx, FILE *file)
{
    char end[LINE_SIZE];
    if (fflush(file) != 0 || ferror(file))
        return folder_fail(cx, "write", FOLDER_MANIFEST);
    return make_end(cx, file, ftello(file), end) &&
           ((fseeko(file, 0, SEEK_END) == 0 && fputs(end, file) >= 0) ||
            folder_fail(cx, "write", FOLDER_MANIFEST));
}

static bool check_head(tl_context *cx, FILE *file)
{
    static const char start[] = HEAD_WORD "\t";
    char head[LINE_SIZE];
    if (!fgets(head, sizeof head, file) || strncmp(head, start, strlen(start)) != 0)
        return tl_fail(cx, TL_STORAGE_FAILED,
                       "the manifest is damaged: it does not start with \"" HEAD_WORD "\"");
    long format = strtol(head + strlen(start), NULL, 10);
    return format <= MANIFEST_FORMAT ||
           tl_fail(cx, TL_STORAGE_FAILED,
                   "it has format %ld, from a newer tensord; this one reads formats up to %d",
                   format, MANIFEST_FORMAT);
}

bool manifest_verify(tl_context *cx, FILE *file)
{
    char wanted[LINE_SIZE], found[LINE_SIZE] = "";
    if (!check_head(cx, file) || fseeko(file, 0, SEEK_END) != 0 ||
        !make_end(cx, file, MAX(ftello(file) - END_LENGTH, 0), wanted))
        return folder_fail(cx, "read", FOLDER_MANIFEST);
    bool is_whole = fgets(found, sizeof found, file) && strcmp(found, wanted) == 0;
    rewind(file);
    return is_whole ||
           tl_fail(cx, TL_STORAGE_FAILED, "the manifest is damaged: its checksum is wrong");
}

/* The first error sticks, so a line's fields are read in a row and checked once. */
typedef struct fields {
    tl_context *cx;
    char *rest;
} fields;

static char *next_text(fields *in)
{
    static char none[] = "";
    if (in->rest)
        return strsep(&in->rest, "\t");
    tl_set_error(in->cx, TL_STORAGE_FAILED, "it has too few fields");
    return none;
}

static const char *next_name(fields *in)
{
    const char *name = next_text(in);
    if ((unsigned char)*name >= ' ' && strlen(name) <= STORE_LONGEST_NAME)
        return name;
    tl_set_error(in->cx, TL_STORAGE_FAILED, "\"%.32s\" is not a name", name);
    return "";
}

static const char *next_json(fields *in, const char *brackets)
{
    const char *text = next_text(in);
    if (!*text)
        return NULL;
    if (text[0] != brackets[0] || text[strlen(text) - 1] != brackets[1])
        tl_set_error(in->cx, TL_STORAGE_FAILED, "\"%.32s\" is not JSON in %s", text, brackets);
    return text;
}

static int64_t parse_integer(tl_context *cx, const char *text, int64_t lowest, int64_t highest)
{
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (end != text && !*end && !errno && value >= lowest && value <= highest)
        return value;
    tl_set_error(cx, TL_STORAGE_FAILED, "\"%.32s\" is not a number from %" PRId64 " to %" PRId64,
                 text, lowest, highest);
    return lowest;
}

static int64_t next_integer(fields *in, int64_t lowest, int64_t highest)
{
    return parse_integer(in->cx, next_text(in), lowest, highest);
}

static tl_sizes next_sizes(fields *in, tl_size *room)
{
    char *list = next_text(in);
    size_t count = 0;
    while (list && *list && count < TL_MAX_RANK)
        room[count++] = tl_int(parse_integer(in->cx, strsep(&list, ","), INT64_MIN, INT64_MAX));
    if (list && *list)
        tl_set_error(in->cx, TL_STORAGE_FAILED, "it has more than %d axes", TL_MAX_RANK);
    return (tl_sizes){room, count};
}

static void parse_buffer(fields *in, manifest_buffer *buffer)
{
    buffer->file = (uint32_t)next_integer(in, 0, UINT32_MAX);
    buffer->position = (uint32_t)next_integer(in, 0, UINT32_MAX);
    buffer->bytes = (size_t)next_integer(in, 0, INT64_MAX / 2);
    buffer->checksum = strtoull(next_text(in), NULL, 16);
    buffer->device = next_text(in);
}

static void parse_layout(fields *in, tl_layout *layout)
{
    tl_size sizes[TL_MAX_RANK], steps[TL_MAX_RANK];
    tl_sizes shape = next_sizes(in, sizes), strides = next_sizes(in, steps);
    tl_size offset = tl_int(next_integer(in, INT64_MIN, INT64_MAX));
    if (tl_ok(in->cx))
        tl_layout_strided(in->cx, layout, shape, strides, offset);
}

static uint8_t next_role(fields *in)
{
    const char *name = next_text(in);
    for (store_role role = STORE_INPUT_OUTPUT; role < STORE_TEMP; role++)
        if (strcmp(name, store_role_name(role)) == 0)
            return (uint8_t)role;
    tl_set_error(in->cx, TL_STORAGE_FAILED, "\"%.32s\" is not a role that is saved", name);
    return STORE_INPUT_OUTPUT;
}

static void parse_traits(fields *in, manifest_array *entry)
{
    store_traits *traits = &entry->array.traits;
    traits->role = next_role(in);
    traits->ttl = next_integer(in, 0, LONGEST_TIME);
    entry->expiry_date = next_integer(in, 0, LONGEST_TIME);
    int64_t axis = next_integer(in, -1, entry->array.layout.rank - 1);
    traits->is_unbounded = axis >= 0;
    traits->unbounded_axis = (uint8_t)MAX(axis, 0);
    traits->is_unbound = next_integer(in, 0, 1);
    traits->dims = next_json(in, "[]");
    traits->declaration = next_json(in, "{}");
    if (traits->is_unbound && !traits->declaration)
        tl_set_error(in->cx, TL_STORAGE_FAILED, "an unbound output has no declaration");
}

static void parse_array(fields *in, manifest_array *entry)
{
    store_array *array = &entry->array;
    *entry = (manifest_array){.name = next_name(in)};
    tl_dtype_parse(in->cx, next_text(in), &array->dtype);
    parse_layout(in, &array->layout);
    entry->buffer = (uint32_t)next_integer(in, 0, UINT32_MAX);
    array->first_address = next_integer(in, INT64_MIN, INT64_MAX);
    array->version = next_integer(in, 1, LAST_VERSION);
    parse_traits(in, entry);
}

static void parse_fields(fields *in, manifest_line *line)
{
    switch (line->kind) {
    case MANIFEST_HEAD:
        next_integer(in, 1, MANIFEST_FORMAT);
        break;
    case MANIFEST_METADATA:
        line->group.name = next_name(in);
        line->group.metadata = next_json(in, "{}");
        break;
    case MANIFEST_BUFFER:
        parse_buffer(in, &line->buffer);
        break;
    case MANIFEST_ARRAY:
        parse_array(in, &line->array);
        break;
    case MANIFEST_LAST_VERSION:
        line->last_version = next_integer(in, 0, LAST_VERSION);
        break;
    case MANIFEST_GROUP:
        line->group.name = next_name(in);
        line->group.count = (size_t)next_integer(in, 0, INT64_MAX);
        line->group.version = next_integer(in, 1, LAST_VERSION);
        break;
    case MANIFEST_END:
        next_text(in);
    }
}

bool manifest_parse(tl_context *cx, char *text, manifest_line *line)
{
    static const char *const words[] = {
        [MANIFEST_HEAD] = HEAD_WORD,
        [MANIFEST_METADATA] = "metadata",
        [MANIFEST_BUFFER] = "buffer",
        [MANIFEST_ARRAY] = "array",
        [MANIFEST_LAST_VERSION] = "last-version",
        [MANIFEST_GROUP] = "group",
        [MANIFEST_END] = "end",
    };
    fields in = {cx, strsep(&text, "\n")};
    const char *word = next_text(&in);
    for (line->kind = MANIFEST_HEAD; strcmp(word, words[line->kind]) != 0; line->kind++)
        if (line->kind == MANIFEST_END)
            return tl_fail(cx, TL_STORAGE_FAILED, "no line starts with \"%.32s\"", word);
    parse_fields(&in, line);
    return tl_ok(cx) && (!in.rest || tl_fail(cx, TL_STORAGE_FAILED, "it has too many fields"));
}
