/*
 * The body of a group's upload, made into arrays that have no names yet. A .safetensors file
 * streams into them. A .npz file has its directory at the end, so it is gathered in request->body
 * first.
 */
#ifndef API_GROUPS_CHECKPOINT_H
#define API_GROUPS_CHECKPOINT_H

#include "api/filler.h"
#include "api/members.h"
#include "api/request.h"

typedef struct checkpoint {
    api_request *request;
    const char *prefix;
    const tl_dtype *floats_as, *unstated; /* each is NULL, or points into `dtypes` */
    tl_dtype dtypes[2];
    bool skips_unsupported;
    store_array model; /* has the traits and the device for every member */

    text members;
    size_t kept_count; /* of those that are not skipped */
    const char *metadata;
    bool is_open; /* every member has been found */

    filler filler;          /* for the member that is being read */
    size_t place, received; /* in a stream: that member, and the bytes of elements so far */
} checkpoint;

checkpoint *checkpoint_new(api_request *request);
void checkpoint_free(checkpoint *self);

/* Acts on the bytes in request->body. After TL_BUSY it may be called again. */
bool checkpoint_advance(checkpoint *self, bool patient);

/* From then on, the body goes to checkpoint_feed. */
static inline bool checkpoint_is_streaming(const checkpoint *self)
{
    return self->is_open;
}

bool checkpoint_feed(checkpoint *self, const char *bytes, size_t length);

/* It may be called again. */
bool checkpoint_finish(checkpoint *self);

bool checkpoint_fail_on_taken_name(tl_context *cx, const char *name);

/* The rest is between checkpoint.c and the readers of the two formats. */

/* `array` has the file's type and a dense layout, and is given its own type and a buffer. */
member *checkpoint_add(checkpoint *self, const char *key, store_array *array);

/* Takes a failure with TL_UNSUPPORTED as a member to skip, if the query allows it. Else NULL. */
member *checkpoint_skip(checkpoint *self, const char *key);

/* Names the member in the error, and counts nonsense in its description as damage. */
bool checkpoint_fail_in(checkpoint *self, const char *key);

bool safetensors_read_header(checkpoint *self, cursor header);
bool npz_read(checkpoint *self, const text *file);

#endif
