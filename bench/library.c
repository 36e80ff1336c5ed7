/*
 * Times each function of the library beside a baseline. library.py runs it.
 *
 *     bench/library SEED
 *
 * A line has, between tabs: the input, a call, its nanoseconds, a baseline, and its nanoseconds.
 */
#include "bench/library.h"

#include "bench/clock.h"

#include <err.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 9 };
static const double LEAST_BATCH_SECONDS = 1e-4;

static tl_context context;
tl_context *const cx = &context;
volatile int64_t answer;
static char input[64];

bool stopwatch_next(struct stopwatch *watch)
{
    double seconds = now() - watch->start;
    if (!tl_ok(cx) || cx->out_of_work)
        errx(EXIT_FAILURE, "%s: %s", input, tl_ok(cx) ? "a search gave up" : cx->message);
    if (watch->batch == 0) {
        *watch = (struct stopwatch){.batch = 1, .best = INFINITY};
    } else if (seconds < LEAST_BATCH_SECONDS) {
        watch->batch *= 2;
    } else {
        watch->best = fmin(watch->best, seconds / (double)watch->batch);
        watch->rounds++;
    }
    watch->start = now();
    return watch->rounds < ROUNDS;
}

void announce(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(input, sizeof input, format, arguments);
    va_end(arguments);
}

void report(struct figure baseline, struct figure work)
{
    printf("%s\t%s\t%.2f\t%s\t%.2f\n", input, work.name, work.seconds * 1e9, baseline.name,
           baseline.seconds * 1e9);
}

int64_t draw(int64_t least, int64_t most)
{
    return least + (int64_t)(drand48() * (double)(most - least + 1));
}

void draw_layout(tl_layout *whole, int rank, int64_t most)
{
    tl_size shape[TL_MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = tl_int(2 * draw(most / 4, most / 2));
    tl_layout_dense(cx, whole, (tl_sizes){shape, (size_t)rank}, TL_ROW_MAJOR, tl_int(0));
}

int main(int argc, char **argv)
{
    static const tl_dtype dtypes[] = {TL_FLOAT64, TL_FLOAT32, TL_FLOAT16, TL_INT64};
    if (argc != 2)
        errx(2, "usage: %s SEED", argv[0]);
    srand48(strtol(argv[1], NULL, 10));
    tl_context_init(cx);
    for (int large = 0; large <= 1; large++) {
        time_layouts(large ? 16 : 3);
        time_searches(large ? 6 : 3, large ? 12 : 8);
        time_expressions(large ? 8 : 2);
        time_headers(large ? 16 : 3);
        time_elements(large ? 2048 : 8);
        for (size_t i = 0; i < sizeof dtypes / sizeof *dtypes; i++)
            time_literals(dtypes[i], large ? 100000 : 16);
    }
    tl_context_destroy(cx);
    return 0;
}
