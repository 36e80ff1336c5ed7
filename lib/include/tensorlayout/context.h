/*
 * Errors, and the state of one job.
 *
 * A call that can fail takes a context first and returns false or NULL, with the cause in the
 * context. The library never prints, exits or keeps global settings.
 */
#ifndef TENSORLAYOUT_CONTEXT_H
#define TENSORLAYOUT_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define TL_BEGIN_DECLS extern "C" {
#define TL_END_DECLS }
#else
#define TL_BEGIN_DECLS
#define TL_END_DECLS
#endif

TL_BEGIN_DECLS

typedef enum tl_status {
    TL_OK,
    TL_BAD_REQUEST, /* malformed text or a damaged file */
    TL_SHAPE_MISMATCH,
    TL_BAD_AXIS,
    TL_BAD_VALUE,
    TL_OVERFLOW,
    TL_OUT_OF_BOUNDS,
    TL_NOT_A_VIEW,
    TL_NOT_INJECTIVE,
    TL_NOT_COVERED,
    TL_UNBOUND_SYMBOL,
    TL_TOO_COMPLEX,
    TL_UNSUPPORTED,
    TL_OUT_OF_MEMORY,
    TL_TOO_LARGE,
    TL_FORBIDDEN,
    TL_NOT_FOUND,
    TL_GONE,
    TL_IMMUTABLE,
    TL_PRECONDITION_FAILED,
    TL_BUSY,
    TL_DEVICE_FAILED,
    TL_STORAGE_FAILED,
} tl_status;

enum { TL_MESSAGE_SIZE = 1024 };

/* A unit of work takes roughly 10 ns. */
enum { TL_DEFAULT_WORK = 4000000 };

/*
 * Use a context from one thread at a time. The first error sticks until tl_recover, so a chain
 * of arithmetic needs one check at its end.
 *
 * Symbolic arithmetic and searches draw on `work_left`, which the caller may set at any time.
 * When it runs out, the first fails with TL_TOO_COMPLEX and the second answers TL_UNKNOWN. Answers
 * given while `out_of_work` is false would be the same with any larger budget.
 */
typedef struct tl_context {
    tl_status status;
    bool out_of_work;
    int64_t work_left;
    struct tl_scope *scope;        /* symbols and what is known of them; see scope.h */
    char message[TL_MESSAGE_SIZE]; /* may quote the caller's input, valid UTF-8 or not */
} tl_context;

/* Never allocates. The budget starts at TL_DEFAULT_WORK. */
void tl_context_init(tl_context *cx);

/* Frees what the context holds, and with it every symbolic size that it made. */
void tl_context_destroy(tl_context *cx);

/* Records an error, unless one is recorded already. */
void tl_set_error(tl_context *cx, tl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* Puts "where: " before the recorded message. */
void tl_prefix_error(tl_context *cx, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Forgets the recorded error. */
void tl_recover(tl_context *cx);

/* The status as a stable word, such as "out_of_bounds". */
const char *tl_status_name(tl_status status);

static inline bool tl_ok(const tl_context *cx)
{
    return cx->status == TL_OK;
}

/* For `return tl_fail(...)`. As macros, they let compilers and analysers see the false. */
#define tl_fail(cx, status, ...) (tl_set_error(cx, status, __VA_ARGS__), false)
#define tl_fail_in(cx, ...) (tl_prefix_error(cx, __VA_ARGS__), false)

TL_END_DECLS

#endif
