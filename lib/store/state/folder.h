/*
 * The state directory: a manifest, and numbered data files that are never changed once written.
 * A snapshot takes effect when its manifest is renamed in. Other files there are left alone.
 */
#ifndef STORE_STATE_FOLDER_H
#define STORE_STATE_FOLDER_H

#include "lib/store/memory.h"

#include <stdio.h>

#define FOLDER_MANIFEST "manifest"
#define FOLDER_NEW_MANIFEST "manifest.new"

typedef struct data_file {
    uint32_t number;
    size_t size;
    size_t live;   /* the bytes that the manifest in force refers to */
    size_t wanted; /* the same for the one that is being read or written */
} data_file;

typedef struct folder {
    int descriptor;   /* holds the lock */
    data_file *files; /* by number */
    size_t count;
    uint32_t last_number;
} folder;

typedef struct file_name {
    char text[24];
} file_name;

/* Makes the directory if need be, locks it, and lists its data files. Close it even on failure. */
bool folder_open(tl_context *cx, folder *self, const char *path);
void folder_close(folder *self);

/* Records errno as the cause, unless there is an error already. Returns false. */
bool folder_fail(tl_context *cx, const char *verb, const char *name);

file_name folder_file_name(uint32_t number);

/* The pointer lasts until the list changes. */
data_file *folder_find(const folder *self, uint32_t number);

FILE *folder_read(tl_context *cx, const folder *self, const char *name);
FILE *folder_create(tl_context *cx, const folder *self, const char *name);

/* Creates the next data file, which is then the last in the list. */
FILE *folder_create_data(tl_context *cx, folder *self);

/* Closes a file once all of it is on the disk. */
bool folder_sync_and_close(tl_context *cx, FILE *file, const char *name);

bool folder_has_manifest(const folder *self);

/* Forgets the data files that someone has removed or cut. Returns whether all were whole. */
bool folder_check_files(folder *self);

/* Makes `wanted` the new `live`, and deletes what has none. */
void folder_keep_wanted(folder *self);

/* Puts the new manifest in force, and then keeps only what it wants. */
bool folder_commit(tl_context *cx, folder *self);

/* Deletes what a snapshot that failed has written. */
void folder_abort(folder *self);

#endif
