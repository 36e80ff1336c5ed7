/* The copy engine's benchmark: what its cases, its timing and its report share. */
#ifndef BENCH_COPY_H
#define BENCH_COPY_H

#include <tensorlayout/copy.h>

enum { MOST_CASES = 64, MOST_ARRAY_SIZE = 512 << 20 };

/* The views have no data. Their addresses start at 0 and stay within MOST_ARRAY_SIZE. */
struct bench_case {
    char name[160];
    tl_view to, from;
    bool in_pieces; /* the destination is one reused piece, which is read after each tl_pack */
};

struct case_list {
    int count;
    struct bench_case cases[MOST_CASES];
};

/* A row of the table. Its cases are drawn with drand48. */
struct family {
    const char *name;
    void (*draw)(struct case_list *list);
};

extern const struct family families[]; /* ends with a NULL name */

struct method {
    bool is_relative; /* the baseline is the default engine, in place of memcpy */
    bool has_helpers; /* so the wall clock counts, in place of the calling thread's */
};

struct timing {
    double seconds;
    double baseline_seconds;
    int64_t bytes; /* the mean of those read and written */
    const char *kernel;
};

/* The best of several runs. It exits if the result is wrong. */
struct timing time_case(tl_engine *engine, const struct bench_case *bench_case,
                        struct method method);

int64_t count_of(const tl_view *view);

#endif
