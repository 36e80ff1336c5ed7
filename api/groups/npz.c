/* Reads a .npz file: a zip of .npy files. */
#include "api/groups/checkpoint.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <zip.h>

enum {
    BLOCK_SIZE = 128 << 10,
    ENTRY_SIZE = 512, /* about what libzip holds for each member */
    BYTE_COST = 12,   /* and for each byte that describes it: a node for a field of four */
    LENGTHS_PLACE = 28,
};

typedef struct entry {
    checkpoint *into;
    tl_context *cx;
    zip_file_t *file;
    uint64_t size; /* as the directory declares it */
    text *block;
} entry;

static bool fail_in_zip(tl_context *cx, zip_error_t *error)
{
    int code = zip_error_code_zip(error);
    /* libzip reports some allocations that fail as damage, or as no error. */
    if (code == ZIP_ER_MEMORY || errno == ENOMEM)
        return store_fail_on_memory(cx);
    bool is_unsupported =
        code == ZIP_ER_COMPNOTSUPP || code == ZIP_ER_ENCRNOTSUPP || code == ZIP_ER_NOPASSWD;
    return tl_fail(cx, is_unsupported ? TL_UNSUPPORTED : TL_BAD_REQUEST, "the .npz file %s: %s",
                   is_unsupported ? "cannot be read" : "is damaged or cut short",
                   zip_error_strerror(error));
}

/* Reads on until the block has `length` bytes, or the member ends. */
static bool read_up_to(const entry *self, size_t length)
{
    size_t wanted = length - MIN(length, self->block->length);
    char *room = text_room(self->block, wanted);
    if (!room)
        return text_require_whole(self->cx, self->block);
    zip_int64_t got = zip_fread(self->file, room, wanted);
    text_advance(self->block, (size_t)MAX(got, 0));
    return got >= 0 || fail_in_zip(self->cx, zip_file_get_error(self->file));
}

/* from_dtype speaks only for the members whose header does not say. */
static bool parse_header(const entry *self, tl_npy_header *header)
{
    const text *block = self->block;
    if (tl_npy_read(self->cx, block->bytes, block->length, NULL, header) || !self->into->unstated)
        return tl_ok(self->cx);
    tl_recover(self->cx);
    return tl_npy_read(self->cx, block->bytes, block->length, self->into->unstated, header);
}

static bool describe(const entry *self, tl_npy_header *header, store_array *array)
{
    tl_context *cx = self->cx;
    const text *block = self->block;
    size_t size = 0;
    if (!read_up_to(self, TL_NPY_PREFIX_SIZE))
        return false;
    if (!tl_npy_has_magic(block->bytes, block->length))
        return tl_fail(cx, TL_UNSUPPORTED, "it is not a .npy file");
    if (!tl_npy_header_size(cx, block->bytes, block->length, &size) || !read_up_to(self, size) ||
        !parse_header(self, header) ||
        !store_array_dense(cx, array, header->dtype, tl_layout_shape(&header->layout),
                           header->order))
        return false;
    return (self->size >= size && self->size - size == store_array_bytes(array)) ||
           tl_fail(cx, TL_BAD_REQUEST,
                   "it has %" PRIu64 " bytes, but its header of %zu promises %zu more", self->size,
                   size, store_array_bytes(array));
}

/* It asks for one byte past the declared size, and never more. The checksum is tested there. */
static bool read_elements(const entry *self, tl_decoder *decoder)
{
    for (;;) {
        size_t left = (size_t)tl_decoder_remaining(decoder);
        self->block->length = 0;
        if (!read_up_to(self, MIN(MAX(left, 1), (size_t)BLOCK_SIZE)))
            return false;
        if (left == 0 || self->block->length == 0)
            return left == self->block->length ||
                   tl_fail(self->cx, TL_BAD_REQUEST, "it %s its declared %" PRIu64 " bytes",
                           left ? "ends before" : "inflates past", self->size);
        tl_decoder_feed(decoder, self->block->bytes, self->block->length);
    }
}

static bool read_array(const entry *self, const char *key)
{
    checkpoint *into = self->into;
    tl_npy_header header;
    store_array array;
    self->block->length = 0;
    if (!describe(self, &header, &array))
        return checkpoint_skip(into, key) != NULL;
    bool is_read = checkpoint_add(into, key, &array) &&
                   filler_open_npy(self->cx, &into->filler, &array, &header) &&
                   read_elements(self, into->filler.decoder);
    filler_close(&into->filler);
    return is_read;
}

static bool ends_with(const char *string, const char *end)
{
    return strlen(string) >= strlen(end) && strcmp(strchr(string, '\0') - strlen(end), end) == 0;
}

/* What zipping a folder adds to its files. */
static bool is_clutter(const char *path)
{
    return ends_with(path, "/") || ends_with(path, ".DS_Store") ||
           strstr(path, "__MACOSX/") == path;
}

static bool read_entry(checkpoint *into, zip_t *archive, zip_uint64_t index, text *block)
{
    tl_context *cx = into->request->cx;
    zip_stat_t stat;
    if (zip_stat_index(archive, index, 0, &stat) != 0)
        return fail_in_zip(cx, zip_get_error(archive));
    if (is_clutter(stat.name))
        return true;
    if (ends_with(stat.name, "/data.pkl"))
        return tl_fail(cx, TL_UNSUPPORTED,
                       "the body is a PyTorch pickle, which only Python can read; save the model "
                       "with safetensors");
    size_t key_length = strlen(stat.name) - (ends_with(stat.name, ".npy") ? strlen(".npy") : 0);
    const char *key = arena_print(&into->request->arena, "%.*s", (int)key_length, stat.name);
    if (!key)
        return false;
    entry self = {into, cx, zip_fopen_index(archive, index, 0), stat.size, block};
    if (!self.file)
        return fail_in_zip(cx, zip_get_error(archive));
    bool is_read = read_array(&self, key);
    zip_fclose(self.file);
    return is_read || checkpoint_fail_in(into, key);
}

static bool read_archive(checkpoint *self, const text *file)
{
    tl_context *cx = self->request->cx;
    TEXT_FOR_SCOPE(block, file->memory);
    zip_error_t error;
    zip_error_init(&error);
    errno = 0;
    zip_source_t *source = zip_source_buffer_create(file->bytes, file->length, false, &error);
    zip_t *archive = source ? zip_open_from_source(source, ZIP_RDONLY, &error) : NULL;
    if (archive) {
        for (zip_int64_t i = 0; tl_ok(cx) && i < zip_get_num_entries(archive, 0); i++)
            read_entry(self, archive, (zip_uint64_t)i, &block);
        zip_discard(archive);
    } else {
        fail_in_zip(cx, &error);
        zip_source_free(source);
    }
    zip_error_fini(&error);
    return tl_ok(cx);
}

/* A bound on what libzip holds for the directory, each of whose entries starts with this mark. */
static size_t directory_size(const text *file)
{
    static const char mark[] = "PK\1\2";
    size_t size = 0;
    const char *end = file->bytes + file->length;
    for (const char *at = file->bytes; (at = memmem(at, (size_t)(end - at), mark, strlen(mark)));
         at++) {
        uint16_t lengths[3] = {0}; /* of the name, the extra fields and the comment */
        if (end - at >= LENGTHS_PLACE + (ptrdiff_t)sizeof lengths)
            memcpy(lengths, at + LENGTHS_PLACE, sizeof lengths);
        size += ENTRY_SIZE + BYTE_COST * ((size_t)lengths[0] + lengths[1] + lengths[2]);
    }
    return size;
}

bool npz_read(checkpoint *self, const text *file)
{
    size_t directory = directory_size(file);
    if (!store_memory_reserve(self->request->cx, file->memory, directory))
        return false;
    bool is_read = read_archive(self, file);
    store_memory_release(file->memory, directory);
    return is_read;
}
