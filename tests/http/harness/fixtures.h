/* Data to send, and the steps that many tests share. Memory lasts until the test ends. */
#ifndef TESTS_HTTP_HARNESS_FIXTURES_H
#define TESTS_HTTP_HARNESS_FIXTURES_H

#include "tests/http/harness/client.h"

#define MIB ((size_t)1 << 20)
#define BINARY "Content-Type: application/octet-stream"

struct bytes {
    char *data;
    size_t size;
};

/* The numbers from 0 up, so that each element tells where it came from. */
uint32_t *counting(size_t count);

/* A version 1 .npy file with this header, whether or not it tells the truth about the data. */
struct bytes npy_file(const char *header, const void *data, size_t size);

/* `count` copies of `item` with `separator` between them. */
const char *repeated(const char *item, const char *separator, size_t count);

/* Creates an array from a JSON body, and returns its ETag. */
const char *create(const char *name, const char *json);

/* Uploads a uint32 matrix that counts up in row-major order. */
const struct reply *put_counting(const char *name, size_t rows, size_t columns);

/* Whether a raw reply is the transpose of that matrix. */
bool is_transposed_counting(const struct reply *reply, size_t rows, size_t columns);

const char *etag_of(const char *name);

#define CHECK_DATA(name, nested)                                  \
    CHECK_JSON(GET(test_format("/v1/arrays/%s/data", name)), 200, \
               test_format("{'data': %s}", nested))

/* The body that creates so many bytes of zeros. */
const char *zeros(size_t bytes);

/* An empty folder, which is removed with what it holds when the test ends. */
const char *temporary_folder(void);

/* Runs so many threads at once, each of which takes the step in every round. */
void run_clients(int count, void (*step)(int number, int round), int rounds);

int64_t memory_used(void);

/* A sample from /metrics, named without "tensord_" but with its labels. One that is absent is 0. */
int64_t metric(const char *sample);

/*
 * Whether the figure comes to lie in this range within a generous time. The daemon learns only
 * in its own time that a client has sent something, or left.
 */
bool metric_reaches(const char *sample, int64_t lowest, int64_t highest);
bool memory_used_reaches(int64_t lowest, int64_t highest);

#endif
