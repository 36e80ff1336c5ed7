#include "bench/copy.h"

#include "lib/array/formats.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>

enum {
    ROUNDS = 4,
    LEAST_TIMED = 8 << 20, /* a smaller copy is repeated */
    HUGE_PAGE = 2 << 20,
    MOST_PIECE_SIZE = 24 << 20, /* as in a download */
    READ_BLOCK = 256 << 10,
    CHECKED_ELEMENTS = 50000,
};

static char *source, *destination;
static clockid_t timer;

static char *allocate(size_t size)
{
    char *memory = aligned_alloc(HUGE_PAGE, size);
    if (!memory)
        err(EXIT_FAILURE, "cannot allocate %zu bytes", size);
    madvise(memory, size, MADV_HUGEPAGE);
    return memset(memory, 0, size);
}

/* Without the top exponent bit, the bytes are finite as any float. */
static void prepare_memory(void)
{
    source = allocate(MOST_ARRAY_SIZE);
    destination = allocate(MOST_ARRAY_SIZE);
    uint64_t word = 1;
    for (size_t at = 0; at < MOST_ARRAY_SIZE; at += sizeof word) {
        word = word * UINT64_C(6364136223846793005) + 1;
        uint64_t finite = (word ^ word >> 32) & UINT64_C(0xbfffbfffbfffbfff);
        memcpy(source + at, &finite, sizeof finite);
    }
}

static double now(void)
{
    struct timespec time;
    clock_gettime(timer, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int64_t count_of(const tl_view *view)
{
    int64_t count = 1;
    for (int i = 0; i < view->layout.rank; i++)
        count *= view->layout.shape[i].constant;
    return count;
}

static const char *element_at(const tl_view *view, int64_t position)
{
    int64_t address = view->layout.offset.constant;
    for (int i = view->layout.rank - 1; i >= 0; i--) {
        address += position % view->layout.shape[i].constant * view->layout.strides[i].constant;
        position /= view->layout.shape[i].constant;
    }
    return (const char *)view->data + address * element_size_of(view->dtype);
}

static bool is_right(const tl_view *to, const tl_view *from, int64_t position)
{
    const char *original = element_at(from, position);
    uint64_t bits = 0;
    if (to->dtype != from->dtype) {
        memcpy(&bits, original, tl_dtype_size(from->dtype));
        bits = element_convert(bits, element_format_of(from->dtype), element_format_of(to->dtype));
        original = (const char *)&bits;
    }
    return memcmp(element_at(to, position), original, tl_dtype_size(to->dtype)) == 0;
}

static void check(const struct bench_case *run)
{
    int64_t count = count_of(&run->to);
    for (int64_t i = 0; i < MIN(count, CHECKED_ELEMENTS); i++) {
        int64_t position = i == 0 ? count - 1 : i * 2654435761 % count;
        if (!is_right(&run->to, &run->from, position))
            errx(EXIT_FAILURE, "%s: element %lld is wrong", run->name, (long long)position);
    }
}

/* Reading a piece into a small block stands for sending it. With `keeps`, it is read into place. */
static void copy_in_pieces(tl_engine *engine, const struct bench_case *run, bool keeps)
{
    int64_t size = element_size_of(run->to.dtype), count = count_of(&run->to);
    int64_t length = tl_piece_length(&run->from, MOST_PIECE_SIZE / size);
    char *memory = destination + MOST_ARRAY_SIZE - MOST_PIECE_SIZE;
    for (int64_t first = 0; first < count; first += length) {
        tl_piece piece = {memory, run->to.dtype, first, MIN(length, count - first)};
        tl_pack(engine, &piece, &run->from);
        for (int64_t at = 0; at < piece.count * size; at += READ_BLOCK)
            memcpy(destination + (keeps ? first * size + at : 0), memory + at,
                   (size_t)MIN(READ_BLOCK, piece.count * size - at));
    }
}

static double time_copy(tl_context *cx, tl_engine *engine, const struct bench_case *run,
                        int64_t repeats)
{
    double start = now();
    for (int64_t i = 0; i < repeats; i++) {
        if (run->in_pieces)
            copy_in_pieces(engine, run, false);
        else
            tl_copy(cx, engine, &run->to, &run->from);
    }
    return (now() - start) / (double)repeats;
}

static double time_memcpy(int64_t bytes, int64_t repeats)
{
    void *(*volatile copy)(void *, const void *, size_t) = memcpy;
    double start = now();
    for (int64_t i = 0; i < repeats; i++)
        copy(destination, source, (size_t)bytes);
    return (now() - start) / (double)repeats;
}

static const char *kernel_of(tl_context *cx, tl_engine *engine, const struct bench_case *run)
{
    tl_plan *plan = tl_plan_new(cx, engine, &run->to, &run->from);
    if (!plan)
        errx(EXIT_FAILURE, "%s: %s", run->name, cx->message);
    const char *kernel = tl_plan_kernel(plan);
    tl_plan_free(plan);
    return kernel;
}

struct timing time_case(tl_engine *engine, const struct bench_case *bench_case,
                        struct method method)
{
    if (!source)
        prepare_memory();
    timer = method.has_helpers ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
    struct bench_case run = *bench_case;
    run.to.data = destination;
    run.from.data = source;

    tl_context cx;
    tl_context_init(&cx);
    int64_t pair = element_size_of(run.to.dtype) + element_size_of(run.from.dtype);
    struct timing best = {INFINITY, INFINITY, count_of(&run.to) * pair / 2,
                          kernel_of(&cx, engine, &run)};
    int64_t repeats = howmany(LEAST_TIMED, best.bytes);
    for (int round = 0; round < ROUNDS; round++) {
        double seconds = method.is_relative ? time_copy(&cx, NULL, &run, repeats)
                                            : time_memcpy(best.bytes, repeats);
        best.baseline_seconds = fmin(best.baseline_seconds, seconds);
        best.seconds = fmin(best.seconds, time_copy(&cx, engine, &run, repeats));
    }
    tl_context_destroy(&cx);
    if (run.in_pieces)
        copy_in_pieces(engine, &run, true);
    check(&run);
    return best;
}
