/* Whether `backend: auto` chooses well, and what its first choice of each kind costs. */
#include "bench/gpu.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 4096, COLUMNS = 2048, MOST_BYTES = sizeof(double) * ROWS * COLUMNS, ROUNDS = 3 };

static const tl_dtype types[] = {TL_UINT8, TL_INT64, TL_BFLOAT16, TL_FLOAT32, TL_FLOAT64};
enum { TYPES = sizeof types / sizeof *types };

/* In seconds. */
struct outcome {
    double deciding, on_host, on_device;
    bool is_offloaded;
};

static struct outcome time_both_ways(tl_device *device, tl_engine *engine, const tl_placed_view *to,
                                     const tl_placed_view *from)
{
    struct outcome outcome = {.on_host = INFINITY, .on_device = INFINITY};
    double start = seconds_now();
    outcome.is_offloaded = tl_device_is_faster(device, &to->view, &from->view);
    outcome.deciding = seconds_now() - start;
    for (int round = 0; round < ROUNDS; round++) {
        start = seconds_now();
        require(tl_copy(&cx, engine, &to->view, &from->view));
        double middle = seconds_now();
        require(tl_device_copy(&cx, device, to, from));
        outcome.on_device = fmin(outcome.on_device, seconds_now() - middle);
        outcome.on_host = fmin(outcome.on_host, middle - start);
    }
    return outcome;
}

void run_choices(tl_device *device, tl_engine *engine)
{
    char *memory = malloc(2 * (size_t)MOST_BYTES);
    if (!memory)
        err(EXIT_FAILURE, "no memory for the host's arrays");
    fill_with_noise(memory, 2 * (size_t)MOST_BYTES);
    double lowest = INFINITY, longest = 0;
    puts("choice    host ms  device ms  deciding ms");
    for (int i = 0; i < 2 * TYPES * TYPES; i++) {
        tl_dtype from_type = types[i / 2 / TYPES], to_type = types[i / 2 % TYPES];
        bool transposes = i % 2;
        tl_placed_view to = {NULL, matrix(to_type, ROWS, COLUMNS, COLUMNS, 1)};
        tl_placed_view from = {NULL, transposes ? matrix(from_type, ROWS, COLUMNS, 1, ROWS)
                                                : matrix(from_type, ROWS, COLUMNS, COLUMNS, 1)};
        to.view.data = memory;
        from.view.data = memory + MOST_BYTES;
        struct outcome found = time_both_ways(device, engine, &to, &from);
        printf("%-6s %10.1f %10.1f %12.1f  %s to %s%s\n", found.is_offloaded ? "device" : "host",
               1e3 * found.on_host, 1e3 * found.on_device, 1e3 * found.deciding,
               tl_dtype_name(from_type), tl_dtype_name(to_type), transposes ? ", transposed" : "");
        lowest = fmin(lowest, found.is_offloaded ? found.on_host / found.on_device : 1);
        longest = fmax(longest, found.deciding);
    }
    printf("choices: at worst %.2f of the host's speed, after at most %.1f ms of deciding\n\n",
           lowest, 1e3 * longest);
    free(memory);
}
