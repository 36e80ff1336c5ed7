/*
 * The .safetensors format: the length of a JSON header in eight bytes, that header, and then the
 * elements of each tensor, row-major and with no gaps.
 */
#ifndef API_GROUPS_SAFETENSORS_H
#define API_GROUPS_SAFETENSORS_H

#include "api/text.h"

#define SAFETENSORS_METADATA_KEY "__metadata__"

/* The format's own library reads no longer header. */
enum { SAFETENSORS_PREFIX_SIZE = 8, SAFETENSORS_LONGEST_HEADER = 100000000 };

/* Whether a file starts like one. That takes a byte more than the prefix. */
bool safetensors_has_prefix(const char *bytes, size_t length);

/* The number of bytes before the first element. */
size_t safetensors_header_size(const char *prefix);

/* Fails with TL_UNSUPPORTED for a type that we lack. */
bool safetensors_parse_dtype(tl_context *cx, const char *name, tl_dtype *dtype);

/* These write a header to an empty text. The metadata is a JSON object, or NULL. */
void safetensors_open_header(text *out, const char *metadata);

/* Adds a tensor that starts at *position, and moves that to its end. */
bool safetensors_add_tensor(tl_context *cx, text *out, const char *key, tl_dtype dtype,
                            tl_sizes shape, size_t *position);
bool safetensors_close_header(tl_context *cx, text *out);

#endif
