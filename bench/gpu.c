/*
 * Times copies that stay on a device, beside the driver's own copy of as many bytes.
 *
 * Usage: gpu cuda|opencl [ROW...]
 * A row is "matrices", "choices", or a family of the copy engine's benchmark.
 */
#include "bench/gpu.h"

#include "bench/copy.h"

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 7, NOISE_BYTES = 1 << 20 };

tl_context cx;
static tl_device_buffer *source, *destination;

void require(bool succeeded)
{
    if (!succeeded)
        errx(EXIT_FAILURE, "%s", cx.message);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

tl_view matrix(tl_dtype type, int64_t rows, int64_t columns, int64_t down, int64_t across)
{
    return (tl_view){
        NULL,
        type,
        {2, tl_int(0), {tl_int(rows), tl_int(columns)}, {tl_int(down), tl_int(across)}}};
}

void fill_with_noise(void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof(int32_t); i++)
        ((int32_t *)data)[i] = (int32_t)mrand48();
}

static void fill_source(void)
{
    static int32_t noise[NOISE_BYTES / sizeof(int32_t)];
    fill_with_noise(noise, sizeof noise);
    int64_t rows = MOST_ARRAY_SIZE / NOISE_BYTES;
    tl_placed_view to = {source, matrix(TL_UINT8, rows, NOISE_BYTES, NOISE_BYTES, 1)};
    tl_placed_view from = {NULL, matrix(TL_UINT8, rows, NOISE_BYTES, 0, 1)};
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
    tl_view plain = matrix(TL_UINT8, 1, bytes, bytes, 1);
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

/* Transposes of 1 and 2-byte elements, with rows that are aligned to 16 bytes and to none. */
static void small_elements(struct case_list *list)
{
    static const int64_t shapes[][2] = {{16384, 8192}, {10000, 12016}, {1040, 120000},
                                        {9999, 12001}, {50257, 768},   {1001, 100003}};
    for (size_t i = 0; i < 2 * sizeof shapes / sizeof *shapes; i++) {
        tl_dtype type = i % 2 ? TL_FLOAT16 : TL_UINT8;
        int64_t rows = shapes[i / 2][0], columns = shapes[i / 2][1];
        struct bench_case *added = &list->cases[list->count++];
        added->to = matrix(type, columns, rows, rows, 1);
        added->from = matrix(type, columns, rows, 1, columns);
        snprintf(added->name, sizeof added->name, "%s [%d, %d] [1, 0]", tl_dtype_name(type),
                 (int)rows, (int)columns);
    }
}

static const struct family *family_named(const char *name)
{
    static const struct family matrices = {"matrices", small_elements};
    if (strcmp(name, matrices.name) == 0)
        return &matrices;
    for (const struct family *family = families; family->name; family++)
        if (strcmp(family->name, name) == 0)
            return family;
    errx(EXIT_FAILURE, "there is no family of cases named %s", name);
}

int main(int argc, char **argv)
{
    static char *usual[] = {"published", "matrices", "short-axes", "random",
                            "convert",   "strided",  "choices",    NULL};
    if (argc < 2 || (strcmp(argv[1], "cuda") != 0 && strcmp(argv[1], "opencl") != 0))
        errx(EXIT_FAILURE, "usage: %s cuda|opencl [ROW...]", argv[0]);
    setlinebuf(stdout);
    tl_context_init(&cx);
    tl_device_kind kind = strcmp(argv[1], "cuda") == 0 ? TL_DEVICE_CUDA : TL_DEVICE_OPENCL_ANY;
    tl_engine *engine = tl_engine_new(&cx, (int)sysconf(_SC_NPROCESSORS_ONLN), NULL);
    require(engine != NULL);
    tl_device *device = tl_device_open(&cx, kind, 0, 0, engine);
    require(device != NULL);
    source = tl_device_buffer_new(&cx, device, MOST_ARRAY_SIZE);
    destination = tl_device_buffer_new(&cx, device, MOST_ARRAY_SIZE);
    require(source && destination);
    fill_source();
    printf("%s\n", tl_device_describe(device).model);
    for (char **name = argc > 2 ? argv + 2 : usual; *name; name++)
        if (strcmp(*name, "choices") == 0)
            run_choices(device, engine);
        else
            run_family(family_named(*name));
    tl_device_buffer_free(source);
    tl_device_buffer_free(destination);
    tl_device_close(device);
    tl_engine_free(engine);
    return EXIT_SUCCESS;
}
