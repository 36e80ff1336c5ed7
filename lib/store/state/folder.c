#include "lib/store/state/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define DATA_PREFIX "data-"

bool folder_fail(tl_context *cx, const char *verb, const char *name)
{
    return tl_fail(cx, errno == ENOMEM ? TL_OUT_OF_MEMORY : TL_STORAGE_FAILED, "cannot %s %s: %s",
                   verb, name, strerror(errno));
}

file_name folder_file_name(uint32_t number)
{
    file_name name;
    snprintf(name.text, sizeof name.text, DATA_PREFIX "%" PRIu32, number);
    return name;
}

static bool add_file(tl_context *cx, folder *self, uint32_t number, size_t size)
{
    data_file *files = reallocarray(self->files, self->count + 1, sizeof *files);
    if (!files)
        return store_fail_on_memory(cx);
    self->files = files;
    files[self->count++] = (data_file){.number = number, .size = size};
    self->last_number = MAX(self->last_number, number);
    return true;
}

static bool note_entry(tl_context *cx, folder *self, const char *name)
{
    if (strncmp(name, DATA_PREFIX, strlen(DATA_PREFIX)) != 0)
        return true;
    uint32_t number = (uint32_t)strtoul(name + strlen(DATA_PREFIX), NULL, 10);
    if (strcmp(name, folder_file_name(number).text) != 0)
        return true;
    struct stat status;
    return fstatat(self->descriptor, name, &status, 0) == 0
               ? add_file(cx, self, number, (size_t)status.st_size)
               : folder_fail(cx, "read", name);
}

static bool list_files(tl_context *cx, folder *self)
{
    struct dirent **entries;
    int count = scandirat(self->descriptor, ".", &entries, NULL, versionsort);
    if (count < 0)
        return folder_fail(cx, "list", "it");
    for (int i = 0; i < count; i++) {
        if (tl_ok(cx))
            note_entry(cx, self, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return tl_ok(cx);
}

/* Its own name must be on the disk too, or a power cut could take all of it away. */
static bool sync_parent(tl_context *cx, const folder *self)
{
    int parent = openat(self->descriptor, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = (parent >= 0 && fsync(parent) == 0) || folder_fail(cx, "sync", "its parent");
    close(parent);
    return synced;
}

bool folder_open(tl_context *cx, folder *self, const char *path)
{
    *self = (folder){.descriptor = -1};
    bool is_new = mkdir(path, 0700) == 0;
    if (!is_new && errno != EEXIST)
        return folder_fail(cx, "create", "it");
    self->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (self->descriptor < 0)
        return folder_fail(cx, "open", "it");
    if (flock(self->descriptor, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? tl_fail(cx, TL_STORAGE_FAILED, "another tensord is using it")
                                    : folder_fail(cx, "lock", "it");
    if (faccessat(self->descriptor, ".", W_OK, AT_EACCESS) != 0)
        return folder_fail(cx, "write to", "it");
    return (!is_new || sync_parent(cx, self)) && list_files(cx, self);
}

void folder_close(folder *self)
{
    if (self->descriptor >= 0)
        close(self->descriptor);
    free(self->files);
}

static int compare_files(const void *a, const void *b)
{
    uint32_t first = ((const data_file *)a)->number, second = ((const data_file *)b)->number;
    return (first > second) - (first < second);
}

data_file *folder_find(const folder *self, uint32_t number)
{
    return self->count ? bsearch(&(data_file){.number = number}, self->files, self->count,
                                 sizeof *self->files, compare_files)
                       : NULL;
}

static FILE *open_stream(tl_context *cx, const folder *self, const char *name, bool creates)
{
    int flags = creates ? O_RDWR | O_CREAT | O_TRUNC : O_RDONLY;
    int descriptor = openat(self->descriptor, name, flags | O_CLOEXEC, 0600);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, creates ? "w+" : "r");
    if (!stream)
        folder_fail(cx, creates ? "create" : "read", name);
    if (!stream && descriptor >= 0)
        close(descriptor);
    return stream;
}

FILE *folder_read(tl_context *cx, const folder *self, const char *name)
{
    return open_stream(cx, self, name, false);
}

FILE *folder_create(tl_context *cx, const folder *self, const char *name)
{
    return open_stream(cx, self, name, true);
}

FILE *folder_create_data(tl_context *cx, folder *self)
{
    return add_file(cx, self, self->last_number + 1, 0)
               ? folder_create(cx, self, folder_file_name(self->last_number).text)
               : NULL;
}

bool folder_sync_and_close(tl_context *cx, FILE *file, const char *name)
{
    if (fflush(file) != 0 || fdatasync(fileno(file)) != 0)
        folder_fail(cx, "write", name);
    return (fclose(file) == 0 || folder_fail(cx, "write", name)) && tl_ok(cx);
}

bool folder_has_manifest(const folder *self)
{
    return faccessat(self->descriptor, FOLDER_MANIFEST, F_OK, 0) == 0 || errno != ENOENT;
}

bool folder_check_files(folder *self)
{
    bool are_whole = true;
    for (size_t i = 0; i < self->count; i++) {
        data_file *file = &self->files[i];
        struct stat status;
        if (fstatat(self->descriptor, folder_file_name(file->number).text, &status, 0) != 0 ||
            (size_t)status.st_size != file->size) {
            file->size = 0;
            are_whole = false;
        }
    }
    return are_whole;
}

static void delete_unused(folder *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        self->files[i].wanted = 0;
        if (self->files[i].live)
            self->files[kept++] = self->files[i];
        else
            unlinkat(self->descriptor, folder_file_name(self->files[i].number).text, 0);
    }
    self->count = kept;
    unlinkat(self->descriptor, FOLDER_NEW_MANIFEST, 0);
}

void folder_keep_wanted(folder *self)
{
    for (size_t i = 0; i < self->count; i++)
        self->files[i].live = self->files[i].wanted;
    delete_unused(self);
}

bool folder_commit(tl_context *cx, folder *self)
{
    if (fsync(self->descriptor) != 0 ||
        renameat(self->descriptor, FOLDER_NEW_MANIFEST, self->descriptor, FOLDER_MANIFEST) != 0)
        return folder_fail(cx, "replace", FOLDER_MANIFEST);
    if (fsync(self->descriptor) == 0) {
        folder_keep_wanted(self);
        return true;
    }
    /* After a crash either manifest might be found, so the files of both must stay. */
    for (size_t i = 0; i < self->count; i++)
        self->files[i].live = MAX(self->files[i].live, self->files[i].wanted);
    return folder_fail(cx, "sync", "the directory");
}

void folder_abort(folder *self)
{
    delete_unused(self);
}
