#include "lib/store/clock.h"
#include "lib/store/state/manifest.h"
#include "lib/store/state/snapshot.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <xxhash.h>

/* Small buffers share a file, which spares syncs. A large one has its own, which goes with it. */
enum { FULL_FILE = 8 << 20, SMALL_FILE = 1 << 20, WRITEBACK_STEP = 8 << 20 };

typedef struct saving {
    tl_context *cx;
    snapshot_ends *ends;
    bool compacts;
    FILE *manifest, *data; /* the data file is the folder's last */
    uint32_t buffer_count;
    XXH3_state_t *hash;
    char *staging; /* for buffers on a device */
} saving;

static data_file *current_file(const saving *self)
{
    const folder *home = &self->ends->folder;
    return &home->files[home->count - 1];
}

static bool close_data(saving *self)
{
    FILE *data = self->data;
    self->data = NULL;
    return !data ||
           folder_sync_and_close(self->cx, data, folder_file_name(current_file(self)->number).text);
}

static bool open_data_for(saving *self, size_t bytes)
{
    if (self->data && current_file(self)->size + bytes > FULL_FILE && !close_data(self))
        return false;
    return self->data || (self->data = folder_create_data(self->cx, &self->ends->folder));
}

static bool write_chunk(saving *self, const char *bytes, size_t length)
{
    data_file *file = current_file(self);
    XXH3_64bits_update(self->hash, bytes, length);
    if (fwrite(bytes, 1, length, self->data) != length)
        return folder_fail(self->cx, "write", folder_file_name(file->number).text);
    /* The disk works while the rest is being copied, instead of all at once at the sync. */
    if ((file->size + length) / WRITEBACK_STEP > file->size / WRITEBACK_STEP)
        sync_file_range(fileno(self->data), 0, 0, SYNC_FILE_RANGE_WRITE);
    file->size += length;
    self->ends->bytes_written += length;
    return true;
}

static bool write_buffer(saving *self, store_buffer *buffer, store_range range)
{
    store_saved *saved = &buffer->saved;
    *saved = (store_saved){.start = range.start};
    XXH3_64bits_reset(self->hash);
    if (range.end > range.start) {
        if (!open_data_for(self, range.end - range.start))
            return false;
        saved->file = current_file(self)->number;
        saved->position = (uint32_t)current_file(self)->size;
    }
    for (size_t at = range.start; at < range.end; at += SNAPSHOT_CHUNK) {
        store_range chunk = {at, MIN(at + SNAPSHOT_CHUNK, range.end)};
        const char *bytes = store_buffer_fetch(self->cx, buffer, chunk, self->staging);
        if (!bytes || !write_chunk(self, bytes, chunk.end - chunk.start))
            return false;
    }
    saved->checksum = XXH3_64bits_digest(self->hash);
    return true;
}

static bool may_stay(const saving *self, const store_buffer *buffer, size_t bytes)
{
    const data_file *file = folder_find(&self->ends->folder, buffer->saved.file);
    return file && buffer->saved.position + bytes <= file->size &&
           (!self->compacts || (file->size >= SMALL_FILE && file->live >= file->size / 2));
}

static bool save_buffer(saving *self, const store_array *array)
{
    store_buffer *buffer = array->buffer;
    store_saved *saved = &buffer->saved;
    store_contents_mark mark = store_mark_contents(self->ends->store, buffer);
    size_t bytes = mark.reach.end - mark.reach.start;
    if ((mark.has_changed || !may_stay(self, buffer, bytes)) &&
        !write_buffer(self, buffer, mark.reach))
        return false;
    if (bytes)
        folder_find(&self->ends->folder, saved->file)->wanted += bytes;
    saved->round = self->ends->round;
    saved->number = self->buffer_count++;
    saved->last_version = mark.last_version;
    manifest_print_buffer(self->manifest,
                          &(manifest_buffer){saved->file, saved->position, bytes, saved->checksum,
                                             store_device_name(array->device)});
    return true;
}

/* Arrays that share a buffer share its line, so that they take no more memory after a restart. */
static bool save_array(void *closure, const char *name, const store_array *array)
{
    saving *self = closure;
    const store_saved *saved = &array->buffer->saved;
    bool has_line = saved->round == self->ends->round && array->version <= saved->last_version;
    if (!has_line && !save_buffer(self, array))
        return tl_fail_in(self->cx, "the array \"%s\"", name);
    manifest_array entry = {.name = name, .buffer = saved->number, .array = *array};
    entry.array.first_address += (int64_t)(saved->start / tl_dtype_size(array->dtype));
    if (array->expires_at)
        entry.expiry_date = array->expires_at - store_now() + store_date();
    manifest_print_array(self->manifest, &entry);
    return !ferror(self->manifest) || folder_fail(self->cx, "write", FOLDER_MANIFEST);
}

static bool save_metadata(void *closure, const char *group, const char *metadata)
{
    const saving *self = closure;
    manifest_print_metadata(self->manifest, group, metadata);
    return true;
}

typedef struct group_lines {
    FILE *out;
    int64_t version_at_cut;
} group_lines;

static bool print_group(void *closure, const store_group *group)
{
    const group_lines *self = closure;
    if (group->version <= self->version_at_cut)
        manifest_print_group(self->out, group);
    return true;
}

/* The lines gather in memory, because the index is locked while they are made. */
static bool save_versions(saving *self)
{
    store *arrays = self->ends->store;
    char *text = NULL;
    size_t length = 0;
    group_lines lines = {open_memstream(&text, &length), store_version_at_cut(arrays)};
    if (!lines.out)
        return store_fail_on_memory(self->cx);
    manifest_print_last_version(lines.out, store_last_version(arrays));
    store_list_groups(arrays, "", "", print_group, &lines);
    bool is_whole = !ferror(lines.out);
    is_whole = fclose(lines.out) == 0 && is_whole && text;
    if (is_whole)
        fwrite(text, 1, length, self->manifest);
    free(text);
    return is_whole || store_fail_on_memory(self->cx);
}

static bool write_files(saving *self)
{
    tl_context *cx = self->cx;
    self->manifest = folder_create(cx, &self->ends->folder, FOLDER_NEW_MANIFEST);
    if (!self->manifest)
        return false;
    manifest_print_head(self->manifest);
    static const store_cut_visitor visit = {save_metadata, save_array};
    if (store_visit_cut(cx, self->ends->store, &visit, self) && save_versions(self))
        manifest_finish(cx, self->manifest);
    close_data(self);
    return folder_sync_and_close(cx, self->manifest, FOLDER_MANIFEST);
}

bool snapshot_save(tl_context *cx, snapshot_ends *ends, bool compacts)
{
    saving job = {cx, ends, compacts, .hash = XXH3_createState(),
                  .staging = malloc(SNAPSHOT_CHUNK)};
    ends->round++;
    bool saved = ((job.hash && job.staging) || store_fail_on_memory(cx)) && write_files(&job) &&
                 folder_commit(cx, &ends->folder);
    if (!saved)
        folder_abort(&ends->folder);
    XXH3_freeState(job.hash);
    free(job.staging);
    return saved;
}
