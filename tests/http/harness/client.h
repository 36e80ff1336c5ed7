/* Requests to the current daemon through libcurl, each on a connection of its own. */
#ifndef TESTS_HTTP_HARNESS_CLIENT_H
#define TESTS_HTTP_HARNESS_CLIENT_H

#include "tests/http/harness/reply.h"

struct request {
    const char *method, *path;
    const void *body;
    size_t size; /* 0 means that the body is text, with ' for " */
    const char *headers[4];
    void (*midway)(void); /* runs once the reply's body has begun, while the rest waits */
};

const struct reply *client_send(const struct request *request);

/* For example PUT("/v1/arrays/a", "[1, 2]", .headers = {"If-None-Match: *"}). */
#define SEND(verb, ...) client_send(&(struct request){.method = verb, .path = __VA_ARGS__})
#define GET(...) SEND("GET", __VA_ARGS__)
#define HEAD(...) SEND("HEAD", __VA_ARGS__)
#define PUT(...) SEND("PUT", __VA_ARGS__)
#define POST(...) SEND("POST", __VA_ARGS__)
#define DELETE(...) SEND("DELETE", __VA_ARGS__)

#endif
