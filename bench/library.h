/* What the tables of bench/library share: a line of a table is one call beside its baseline. */
#ifndef BENCH_LIBRARY_H
#define BENCH_LIBRARY_H

#include <tensorlayout.h>

struct figure {
    const char *name;
    double seconds;
};

/* Doubles a batch of calls until the clock can tell its length, and keeps the best batch. */
struct stopwatch {
    int64_t batch;
    int rounds;
    double start, best;
};

bool stopwatch_next(struct stopwatch *watch);

/* Every table uses this context. An error in it ends the run. */
extern tl_context *const cx;

/* The barrier keeps the compiler from dropping a baseline, or from lifting it out of the loop. */
#define TIMED(name, ...)                                         \
    ({                                                           \
        struct stopwatch watch = {0};                            \
        while (stopwatch_next(&watch))                           \
            for (int64_t left = watch.batch; left > 0; left--) { \
                cx->work_left = TL_DEFAULT_WORK;                 \
                __VA_ARGS__;                                     \
                __asm__ volatile("" ::: "memory");               \
            }                                                    \
        (struct figure){name, watch.best};                       \
    })

void report(struct figure baseline, struct figure work);

/* A line of a table. The call's name is that of the function. */
#define LINE(baseline, function, ...) report(baseline, TIMED(#function, function(__VA_ARGS__)))

/* Says what the lines that follow are given. */
void announce(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A baseline leaves its answer here. */
extern volatile int64_t answer;

/* From `least` to `most`, out of the seed. */
int64_t draw(int64_t least, int64_t most);

/* Fills `whole` densely with sizes up to `most`. Each is even, so that it can be split. */
void draw_layout(tl_layout *whole, int rank, int64_t most);

void time_layouts(int rank);
void time_searches(int rank, int64_t most);
void time_expressions(int factors);
void time_literals(tl_dtype dtype, size_t count);
void time_elements(int64_t most);
void time_headers(int rank);

#endif
