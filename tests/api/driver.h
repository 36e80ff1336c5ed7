/*
 * Drives a service in this process, as the daemon would, but with no sockets.
 *
 * Link with $(stop_the_clock). Time then stands still unless a request waits, so a script gets the
 * same replies on every run, and its versions count from 1.
 */
#ifndef TESTS_API_DRIVER_H
#define TESTS_API_DRIVER_H

#include "api/json/arena.h"
#include "tests/api/script.h"

/* Little memory, so that inputs reach its limits and none takes long. */
extern const api_options driver_small_service;

/* Sets the clock back to 0. */
api *driver_start(tl_context *cx, const api_options *options);

/* Lets the request's +wait pass. */
void driver_wait(api *service, const script_request *request);

/* Returns the request once it has a reply, or NULL if it hung up or could not be opened. */
api_request *driver_send(api *service, const script_request *request);

typedef struct driver_reply {
    int status;      /* 0 for none */
    uint64_t digest; /* of the status, the headers and the body */
    uint64_t body_digest;
    int64_t stated_length;
    char media_type[64];
    api_bytes body; /* valid until the driver's next call */
} driver_reply;

/* Reads the reply and closes the request. Neither this nor driver_send allocates for itself. */
driver_reply driver_receive(api_request *sent);

/* What is wrong with the form of the reply, or NULL. */
const char *driver_find_flaw(const driver_reply *reply);

typedef struct driver_name {
    char text[STORE_LONGEST_NAME + 1];
} driver_name;

/* These step through the names, starting from "". */
bool driver_next_array(api *service, driver_name *name);
bool driver_next_group(api *service, driver_name *name);

/* Sends a request whose target is what follows /v1/COLLECTION/NAME. */
driver_reply driver_call_on(api *service, const char *collection, const char *name,
                            script_request request);

/* A digest of every array and group: their descriptions and elements. */
uint64_t driver_state(api *service);

size_t driver_memory_used(api *service);

/* Returns whether every DELETE worked, and no memory is in use afterwards. */
bool driver_delete_all(api *service);

typedef struct driver_arena {
    tl_context cx;
    arena trees;
} driver_arena;

arena *driver_enter_arena(driver_arena *self);
void driver_leave_arena(arena **self);

/* Lets a test call jansson itself, outside any service's budget. */
#define JANSSON_FOR_SCOPE                                                         \
    driver_arena test_arena_;                                                     \
    __attribute__((cleanup(driver_leave_arena), unused)) struct arena *entered_ = \
        driver_enter_arena(&test_arena_)

#endif
