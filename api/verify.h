/* A batch's "verify": proves that its copies write, and read, each element exactly once. */
#ifndef API_VERIFY_H
#define API_VERIFY_H

#include "api/reading.h"
#include "api/request.h"

typedef enum verify_mode { VERIFY_COVER, VERIFY_PARTITION, VERIFY_NOTHING } verify_mode;

/* The views that a batch touches, on one side. */
typedef struct footprint {
    struct touch *touches;
    size_t count;
} footprint;

typedef struct verifier {
    api_request *request;
    verify_mode mode;
    footprint reads, writes;
} verifier;

/* Reads the body's "verify", and makes room for `most` copies and created arrays. */
bool verify_start(verifier *self, api_request *request, size_t most);

/* The rest do nothing unless the batch is to be verified. */

/* `source` has been broadcast to its destination, and `trace` says how it was reached. */
bool verify_note_read(verifier *self, const char *name, const tl_layout *source,
                      const reading_trace *trace);

/* A NULL region stands for a copy that gives the name a new buffer, and fills it. */
bool verify_note_write(verifier *self, const char *name, const tl_layout *region);

/* An array that must be covered even if no copy names it. */
void verify_note_created(verifier *self, const char *name);

bool verify_finish(verifier *self);

#endif
