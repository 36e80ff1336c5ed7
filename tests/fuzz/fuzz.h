/*
 * A fuzz target gives one input to a parser, and aborts if a property of the result fails.
 * libFuzzer drives the targets through engine.c, and make check through replay.c.
 */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <tensorlayout.h>

/* The target may change its input. A NUL follows it, so a parser of text may ignore `length`. */
typedef void fuzz_target(char *input, size_t length);

/* Each has its source in NAME.c and its inputs in corpus/NAME.txt. */
#define FUZZ_TARGETS(X) \
    X(expression) X(slice) X(pattern) X(npy) X(safetensors) X(npz) X(query) X(request) X(manifest)

#define FUZZ_DECLARE(name) fuzz_target fuzz_##name;
FUZZ_TARGETS(FUZZ_DECLARE)

void fuzz_run(fuzz_target *target, const void *bytes, size_t length);

#define PROPERTY(condition, ...) \
    ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, __VA_ARGS__))

_Noreturn void fuzz_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A small budget finds more, because it spends less time on each input. */
enum { FUZZ_WORK = 100000 };

#define CONTEXT_FOR_SCOPE(name)                                   \
    __attribute__((cleanup(tl_context_destroy))) tl_context name; \
    tl_context_init(&(name));                                     \
    (name).work_left = FUZZ_WORK

/* Checks that a call failed if and only if it recorded a cause. Returns `succeeded`. */
bool fuzz_outcome(const tl_context *cx, bool succeeded);

#endif
