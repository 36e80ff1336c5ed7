/*
 * The manifest: lines of tab-separated text that say what a snapshot holds, and in which data
 * files. docs/state.md specifies it. No name or JSON text has a tab or a line end in it.
 *
 * Reading is two passes. manifest_verify checks the format's version and the checksum, and
 * manifest_parse then takes one line at a time, from anywhere.
 */
#ifndef STORE_STATE_MANIFEST_H
#define STORE_STATE_MANIFEST_H

#include "lib/store/group.h"

#include <stdio.h>

enum { MANIFEST_FORMAT = 1 };

typedef enum manifest_kind {
    MANIFEST_HEAD,
    MANIFEST_METADATA,
    MANIFEST_BUFFER,
    MANIFEST_ARRAY,
    MANIFEST_LAST_VERSION,
    MANIFEST_GROUP,
    MANIFEST_END,
} manifest_kind;

/* Buffers are numbered from 0, in the order of their lines. An empty one is in no file. */
typedef struct manifest_buffer {
    uint32_t file, position;
    size_t bytes;
    uint64_t checksum;
    const char *device;
} manifest_buffer;

typedef struct manifest_array {
    const char *name;
    uint32_t buffer;
    int64_t expiry_date; /* by store_date, or 0 */
    store_array array;   /* with no buffer, device or expires_at */
} manifest_array;

typedef struct manifest_line {
    manifest_kind kind;
    union {
        manifest_buffer buffer;
        manifest_array array;
        store_group group; /* with its metadata, or with its count and version */
        int64_t last_version;
    };
} manifest_line;

/* Judges the names and JSON in a line, which mean nothing to the store. */
typedef bool manifest_checker(tl_context *cx, const manifest_line *line);

/* A failure to write shows in ferror. */
void manifest_print_head(FILE *out);
void manifest_print_metadata(FILE *out, const char *group, const char *metadata);
void manifest_print_buffer(FILE *out, const manifest_buffer *buffer);
void manifest_print_array(FILE *out, const manifest_array *entry);
void manifest_print_last_version(FILE *out, int64_t version);
void manifest_print_group(FILE *out, const store_group *group);

/* Adds the last line. The file must be open for reading too. */
bool manifest_finish(tl_context *cx, FILE *file);

/* Leaves the file at its start. */
bool manifest_verify(tl_context *cx, FILE *file);

/* `text` is one line, with or without its end. It is cut up, and the result points into it. */
bool manifest_parse(tl_context *cx, char *text, manifest_line *line);

#endif
