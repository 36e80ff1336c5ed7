#include "lib/store/clock.h"
#include "lib/store/restore.h"
#include "lib/store/state/manifest.h"
#include "lib/store/state/snapshot.h"
#include "lib/store/thread.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

enum { HOST_CHUNK = 4 << 20 };

typedef struct loading {
    tl_context *cx;
    snapshot_ends *ends;
    store_buffer **buffers; /* referenced */
    size_t buffer_count;
    FILE *data;
    uint32_t data_number;
    XXH3_state_t *hash;
    char *staging; /* for buffers on a device */
} loading;

static void close_data(loading *self)
{
    if (self->data)
        fclose(self->data);
    self->data = NULL;
}

/* This comes before the allocation, so that a file that is cut short claims no memory. */
static bool seek_data(loading *self, const manifest_buffer *line)
{
    file_name name = folder_file_name(line->file);
    data_file *file = folder_find(&self->ends->folder, line->file);
    if (!file || line->position + line->bytes > file->size)
        return tl_fail(self->cx, TL_STORAGE_FAILED, "the file %s is %s", name.text,
                       file ? "damaged: it is too short" : "missing");
    file->wanted += line->bytes;
    if (self->data_number != line->file)
        close_data(self);
    self->data_number = line->file;
    if (!self->data && !(self->data = folder_read(self->cx, &self->ends->folder, name.text)))
        return false;
    return ftello(self->data) == line->position ||
           fseeko(self->data, line->position, SEEK_SET) == 0 ||
           folder_fail(self->cx, "read", name.text);
}

static bool read_chunk(loading *self, char *room, size_t length)
{
    return fread(room, 1, length, self->data) == length ||
           folder_fail(self->cx, "read", folder_file_name(self->data_number).text);
}

typedef struct hashing {
    XXH3_state_t *hash;
    const char *bytes;
    size_t length;
} hashing;

static void *hash_chunk(void *argument)
{
    const hashing *chunk = argument;
    XXH3_64bits_update(chunk->hash, chunk->bytes, chunk->length);
    return NULL;
}

/* Hashing would add half again to the time, so a thread does it while the next chunk is read. */
static bool read_to_host(loading *self, char *data, size_t bytes)
{
    hashing last = {self->hash, data, 0};
    for (size_t at = 0; at < bytes; at += HOST_CHUNK) {
        pthread_t thread;
        if (at && !store_thread_start(self->cx, &thread, "checksum", hash_chunk, &last))
            return false;
        bool was_read = read_chunk(self, data + at, MIN(HOST_CHUNK, bytes - at));
        if (at)
            pthread_join(thread, NULL);
        if (!was_read)
            return false;
        last = (hashing){self->hash, data + at, MIN(HOST_CHUNK, bytes - at)};
    }
    hash_chunk(&last);
    return true;
}

static bool read_to_device(loading *self, store_buffer *buffer, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += SNAPSHOT_CHUNK) {
        store_range chunk = {at, MIN(at + SNAPSHOT_CHUNK, bytes)};
        if (!read_chunk(self, self->staging, chunk.end - at) ||
            !store_buffer_upload(self->cx, buffer, chunk, self->staging))
            return false;
        XXH3_64bits_update(self->hash, self->staging, chunk.end - at);
    }
    return true;
}

static bool read_data(loading *self, const manifest_buffer *line, store_buffer *buffer)
{
    XXH3_64bits_reset(self->hash);
    if (!(buffer->data ? read_to_host(self, buffer->data, line->bytes)
                       : read_to_device(self, buffer, line->bytes)))
        return false;
    return XXH3_64bits_digest(self->hash) == line->checksum ||
           tl_fail(self->cx, TL_STORAGE_FAILED, "the file %s is damaged: a checksum is wrong",
                   folder_file_name(line->file).text);
}

static store_buffer *allocate(loading *self, const manifest_buffer *line)
{
    tl_context *cx = self->cx;
    tl_device *device;
    store_buffer *buffer = NULL;
    if (store_devices_find(cx, self->ends->devices, line->device, &device) && device)
        buffer = store_buffer_new_on(cx, self->ends->memory, device, line->bytes, STORE_UNSET);
    tl_recover(cx);
    return buffer ? buffer : store_buffer_new(cx, self->ends->memory, line->bytes, STORE_UNSET);
}

static bool load_buffer(loading *self, const manifest_buffer *line)
{
    if (!store_make_room(self->cx, &self->buffers, self->buffer_count, sizeof(store_buffer *)) ||
        (line->bytes && !seek_data(self, line)))
        return false;
    store_buffer *buffer = allocate(self, line);
    if (!buffer)
        return false;
    self->buffers[self->buffer_count++] = buffer;
    buffer->reach = (store_range){0, line->bytes};
    buffer->saved =
        (store_saved){.file = line->file, .position = line->position, .checksum = line->checksum};
    return read_data(self, line, buffer);
}

static bool load_array(loading *self, manifest_array *line)
{
    store_array *array = &line->array;
    if (line->buffer >= self->buffer_count)
        return tl_fail(self->cx, TL_STORAGE_FAILED, "there is no buffer %" PRIu32, line->buffer);
    array->buffer = self->buffers[line->buffer];
    if (!store_array_fits_buffer(array))
        return tl_fail(self->cx, TL_STORAGE_FAILED, "the array reaches outside its buffer");
    store_restore_last_version(self->ends->store, array->version);
    if (line->expiry_date) {
        int64_t left = MIN(line->expiry_date - store_date(), array->traits.ttl);
        if (left <= 0)
            return true;
        array->expires_at = store_now() + left;
    }
    return store_restore(self->cx, self->ends->store, line->name, array);
}

static bool load_line(loading *self, char *text)
{
    manifest_line line;
    if (!manifest_parse(self->cx, text, &line) || !self->ends->check(self->cx, &line))
        return false;
    store *arrays = self->ends->store;
    switch (line.kind) {
    case MANIFEST_METADATA:
        return store_restore_metadata(self->cx, arrays, line.group.name, line.group.metadata);
    case MANIFEST_BUFFER:
        return load_buffer(self, &line.buffer);
    case MANIFEST_ARRAY:
        return load_array(self, &line.array);
    case MANIFEST_LAST_VERSION:
        store_restore_last_version(arrays, line.last_version);
        store_renew_groups(arrays);
        return true;
    case MANIFEST_GROUP:
        store_restore_group_version(arrays, &line.group);
        return true;
    default:
        return true;
    }
}

static bool load_lines(loading *self, FILE *manifest)
{
    char *text = NULL;
    size_t capacity = 0;
    for (size_t number = 1; tl_ok(self->cx) && getline(&text, &capacity, manifest) > 0; number++)
        if (!load_line(self, text))
            tl_prefix_error(self->cx, "line %zu of the manifest", number);
    free(text);
    return tl_ok(self->cx) && (feof(manifest) || folder_fail(self->cx, "read", FOLDER_MANIFEST));
}

bool snapshot_load(tl_context *cx, snapshot_ends *ends)
{
    FILE *manifest = folder_read(cx, &ends->folder, FOLDER_MANIFEST);
    if (!manifest)
        return false;
    loading job = {cx, ends, .hash = XXH3_createState(), .staging = malloc(SNAPSHOT_CHUNK)};
    bool loaded = ((job.hash && job.staging) || store_fail_on_memory(cx)) &&
                  manifest_verify(cx, manifest) && load_lines(&job, manifest);
    for (size_t i = 0; i < job.buffer_count; i++)
        store_buffer_unref(job.buffers[i]);
    free(job.buffers);
    close_data(&job);
    XXH3_freeState(job.hash);
    free(job.staging);
    fclose(manifest);
    return loaded;
}
