/* What the targets for a group's file formats share. */
#ifndef TESTS_FUZZ_CHECKPOINTS_H
#define TESTS_FUZZ_CHECKPOINTS_H

#include "tests/api/driver.h"
#include "tests/fuzz/fuzz.h"

/* Compares a file that the service took as the group g with what another reader finds in it. */
typedef void checkpoint_oracle(api *service, api_bytes file);

/*
 * Uploads the file whole and in chunks, which must come to the same. A refusal must leave nothing
 * behind, and what is accepted must survive an export.
 */
void checkpoints_try(api_bytes file, checkpoint_oracle *check);

/* The raw form of a member of g. */
driver_reply checkpoints_read(api *service, const char *key);

/* The key of a member that is skipped need not be a name. */
static inline bool checkpoints_was_skipped(const driver_reply *read)
{
    return read->status == 404 || read->status == 400;
}

#endif
