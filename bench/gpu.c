/*
 * Times copies that stay on a device, beside the driver's own copy of as many bytes.
 *
 * Usage: gpu cuda|opencl [FAMILY...]
 */
#include "bench/copy.h"

#include <tensorlayout/device.h>

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 7, NOISE_BYTES = 1 << 20 };

static tl_context cx;
static tl_device_buffer *source, *destination;

static void require(bool succeeded)
{
    if (!succeeded)
        errx(EXIT_FAILURE, "%s", cx.message);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static tl_view byte_rows(int64_t rows, int64_t length, int64_t pitch)
{
    return (tl_view){
        NULL, TL_UINT8, {2, tl_int(0), {tl_int(rows), tl_int(length)}, {tl_int(pitch), tl_int(1)}}};
}

/* Zeros can move faster than real data does. */
static void fill_source(void)
{
    static long noise[NOISE_BYTES / sizeof(long)];
    for (size_t i = 0; i < sizeof noise / sizeof *noise; i++)
        noise[i] = (long)((unsigned long)mrand48() << 32) ^ mrand48();
    int64_t rows = MOST_ARRAY_SIZE / NOISE_BYTES;
    tl_placed_view to = {source, byte_rows(rows, NOISE_BYTES, NOISE_BYTES)};
    tl_placed_view from = {NULL, byte_rows(rows, NOISE_BYTES, 0)};
    from.view.data = noise;
    require(tl_device_copy(&cx, NULL, &to, &from));
}

static double best_seconds(const tl_placed_view *to, const tl_placed_view *from)
{
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_now();
        require(tl_device_copy(&cx, NULL, to, from));
        best = fmin(best, seconds_now() - start);
    }
    return best;
}

/* Prints a row, and returns the speed as a share of the plain copy's. */
static double run_case(const struct bench_case *bench_case)
{
    tl_placed_view to = {destination, bench_case->to}, from = {source, bench_case->from};
    size_t sizes = tl_dtype_size(to.view.dtype) + tl_dtype_size(from.view.dtype);
    int64_t bytes = tl_layout_count(&cx, &to.view.layout).constant * (int64_t)sizes / 2;
    tl_view plain = byte_rows(1, bytes, bytes);
    double seconds = best_seconds(&to, &from);
    double ratio =
        best_seconds(&(tl_placed_view){destination, plain}, &(tl_placed_view){source, plain}) /
        seconds;
    printf("%5.2f %8.1f GB/s  %-13s %s\n", ratio, 2e-9 * (double)bytes / seconds,
           tl_device_kernel(&cx, &to, &from), bench_case->name);
    return ratio;
}

static void run_family(const struct family *family)
{
    static struct case_list list;
    double logarithms = 0, lowest = INFINITY;
    list.count = 0;
    family->draw(&list);
    for (int i = 0; i < list.count; i++) {
        double ratio = run_case(&list.cases[i]);
        logarithms += log(ratio);
        lowest = fmin(lowest, ratio);
    }
    printf("%s: geometric mean %.2f of the device's copy, lowest %.2f\n\n", family->name,
           exp(logarithms / list.count), lowest);
}

static const struct family *family_named(const char *name)
{
    for (const struct family *family = families; family->name; family++)
        if (strcmp(family->name, name) == 0)
            return family;
    errx(EXIT_FAILURE, "there is no family of cases named %s", name);
}

int main(int argc, char **argv)
{
    static char *usual[] = {"published", "short-axes", "random", "convert", "strided", NULL};
    if (argc < 2 || (strcmp(argv[1], "cuda") != 0 && strcmp(argv[1], "opencl") != 0))
        errx(EXIT_FAILURE, "usage: %s cuda|opencl [FAMILY...]", argv[0]);
    tl_context_init(&cx);
    tl_device_kind kind = strcmp(argv[1], "cuda") == 0 ? TL_DEVICE_CUDA : TL_DEVICE_OPENCL_ANY;
    tl_device *device = tl_device_open(&cx, kind, 0, 0, NULL);
    require(device != NULL);
    source = tl_device_buffer_new(&cx, device, MOST_ARRAY_SIZE);
    destination = tl_device_buffer_new(&cx, device, MOST_ARRAY_SIZE);
    require(source && destination);
    fill_source();
    printf("%s\n", tl_device_describe(device).model);
    for (char **name = argc > 2 ? argv + 2 : usual; *name; name++)
        run_family(family_named(*name));
    tl_device_buffer_free(source);
    tl_device_buffer_free(destination);
    tl_device_close(device);
    return EXIT_SUCCESS;
}
