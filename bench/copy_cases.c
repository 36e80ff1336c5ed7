/* The benchmark's cases. All but the published ones are drawn afresh for each seed. */
#include "bench/copy.h"

#include <err.h>
#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MIB = 1 << 20, MOST_AXES = 8 };

static const tl_dtype one_of_each_size[] = {TL_UINT8, TL_FLOAT16, TL_FLOAT32, TL_FLOAT64,
                                            TL_COMPLEX128};

/* The copy source.transpose(order) of a row-major source. */
struct permutation {
    int rank;
    int64_t shape[MOST_AXES], order[MOST_AXES];
};

static int64_t between(int64_t lowest, int64_t highest)
{
    return lowest + (int64_t)(drand48() * (double)(highest - lowest + 1));
}

/* Evenly on a logarithmic scale. */
static int64_t elements_between(double least_bytes, double most_bytes, tl_dtype type)
{
    return (int64_t)(least_bytes * pow(most_bytes / least_bytes, drand48())) /
           (int64_t)tl_dtype_size(type);
}

static int64_t large_count(tl_dtype type)
{
    return elements_between(64 * MIB, 160 * MIB, type);
}

static void require(tl_context *cx)
{
    if (!tl_ok(cx))
        errx(EXIT_FAILURE, "%s", cx->message);
    tl_context_destroy(cx);
}

static void make_dense(tl_context *cx, tl_layout *layout, tl_sizes shape)
{
    tl_layout_dense(cx, layout, shape, TL_ROW_MAJOR, tl_int(0));
}

static struct bench_case *add(struct case_list *list, const char *title, tl_dtype type,
                              struct permutation permutation)
{
    struct bench_case *added = &list->cases[list->count++];
    *added = (struct bench_case){.to.dtype = type, .from.dtype = type};
    tl_size shape[MOST_AXES], order[MOST_AXES];
    for (int i = 0; i < permutation.rank; i++) {
        shape[i] = tl_int(permutation.shape[i]);
        order[i] = tl_int(permutation.order[i]);
    }
    size_t rank = (size_t)permutation.rank;
    char shape_text[64], order_text[32];
    tl_sizes_print((tl_sizes){shape, rank}, shape_text, sizeof shape_text);
    tl_sizes_print((tl_sizes){order, rank}, order_text, sizeof order_text);
    snprintf(added->name, sizeof added->name, "%s %s %s %s", tl_dtype_name(type), shape_text,
             order_text, title);

    tl_context cx;
    tl_context_init(&cx);
    make_dense(&cx, &added->from.layout, (tl_sizes){shape, rank});
    tl_layout_transpose(&cx, &added->from.layout, permutation.order, rank);
    make_dense(&cx, &added->to.layout, tl_layout_shape(&added->from.layout));
    require(&cx);
    return added;
}

#define ADD(list, title, type, ...) \
    add(list, title, type, (struct permutation){.rank = __VA_ARGS__})

/* The float32 benchmark of the TTC and HPTT papers, by Springer and others, written row-major. */
static void published(struct case_list *list)
{
    json_error_t error;
    json_t *cases = json_load_file(PUBLISHED_CASES, 0, &error), *entry, *size;
    if (!cases)
        errx(EXIT_FAILURE, "%s", error.text);
    size_t index, axis;
    json_array_foreach (cases, index, entry) {
        struct permutation permutation = {0};
        json_array_foreach (json_object_get(entry, "shape"), axis, size) {
            json_t *source_axis = json_array_get(json_object_get(entry, "perm"), axis);
            permutation.shape[axis] = json_integer_value(size);
            permutation.order[permutation.rank++] = json_integer_value(source_axis);
        }
        add(list, "", TL_FLOAT32, permutation);
    }
    json_decref(cases);
}

static bool is_identity(const struct permutation *permutation)
{
    int i = 0;
    while (i < permutation->rank && permutation->order[i] == i)
        i++;
    return i == permutation->rank;
}

/* The sizes are all odd or all powers of two. Their product is from `count` to twice that. */
static struct permutation random_permutation(int rank, int64_t count, bool is_odd)
{
    struct permutation result = {.rank = rank};
    double left = (double)count;
    for (int i = 0; i < rank; i++) {
        double share = i == rank - 1 ? 1 : (0.5 + drand48()) / (rank - i);
        double size = fmax(2, pow(left, share));
        result.shape[i] = is_odd ? (int64_t)ceil(size) | 1 : (int64_t)exp2(ceil(log2(size)));
        left /= (double)result.shape[i];
    }
    do {
        for (int i = 0; i < rank; i++) {
            int64_t other = between(0, i);
            result.order[i] = result.order[other];
            result.order[other] = i;
        }
    } while (is_identity(&result));
    return result;
}

static int64_t elements_in(const struct permutation *permutation)
{
    int64_t count = 1;
    for (int i = 0; i < permutation->rank; i++)
        count *= permutation->shape[i];
    return count;
}

static void random_ranks(struct case_list *list)
{
    while (list->count < 7 * 5) {
        tl_dtype type = one_of_each_size[list->count % 5];
        int64_t count = elements_between(64 * MIB, MOST_ARRAY_SIZE, type);
        struct permutation drawn = random_permutation(2 + list->count / 5, count, between(0, 1));
        if (elements_in(&drawn) * (int64_t)tl_dtype_size(type) <= MOST_ARRAY_SIZE)
            add(list, "", type, drawn);
    }
}

static void short_axes(struct case_list *list)
{
    for (int i = 0; i < 3; i++) {
        tl_dtype type = one_of_each_size[i];
        int64_t height = 16 * between(12, 48), width = 16 * between(12, 48);
        int64_t planes = large_count(type) / (height * width), tokens = between(200, 2000);
        for (int64_t c = 2; c <= 4; c++) {
            ADD(list, "to NCHW", type, 4, {planes / c, height, width, c}, {0, 3, 1, 2});
            ADD(list, "to NHWC", type, 4, {planes / c, c, height, width}, {0, 2, 3, 1});
        }
        int64_t heads = between(8, 32), depth = 32 * between(2, 4), r = between(2, 4);
        int64_t batch = howmany(large_count(type), tokens * heads * depth);
        ADD(list, "heads", type, 4, {batch, tokens, heads, depth}, {0, 2, 1, 3});
        ADD(list, "keys", type, 4, {batch, tokens, heads, depth}, {0, 2, 3, 1});
        ADD(list, "pixel shuffle", type, 5, {planes / r / r, r, r, height, width}, {0, 3, 1, 4, 2});
        ADD(list, "patches of NCHW", type, 6, {planes / 3, 3, height / 16, 16, width / 16, 16},
            {0, 2, 4, 1, 3, 5});
        ADD(list, "patches of NHWC", type, 6, {planes / 3, height / 16, 16, width / 16, 16, 3},
            {0, 1, 3, 2, 4, 5});
    }
}

static void conversions(struct case_list *list)
{
    static const tl_dtype pairs[][2] = {
        {TL_UINT8, TL_FLOAT32},         {TL_FLOAT32, TL_BFLOAT16},
        {TL_BFLOAT16, TL_FLOAT32},      {TL_FLOAT32, TL_FLOAT16},
        {TL_FLOAT16, TL_FLOAT32},       {TL_FLOAT32, TL_FLOAT8_E4M3FN},
        {TL_FLOAT8_E4M3FN, TL_FLOAT32}, {TL_BFLOAT16, TL_FLOAT8_E5M2},
        {TL_FLOAT8_E5M2, TL_FLOAT16},
    };
    for (size_t i = 0; i < 2 * sizeof pairs / sizeof *pairs; i++) {
        tl_dtype from = pairs[i / 2][0], to = pairs[i / 2][1];
        int64_t count = large_count(tl_dtype_size(to) > tl_dtype_size(from) ? to : from);
        add(list, tl_dtype_name(to), from, random_permutation(2, count, i % 2))->to.dtype = to;
    }
    int64_t pixels = between(40000, 400000), images = large_count(TL_FLOAT32) / pixels / 3;
    ADD(list, "float32", TL_UINT8, 3, {images, pixels, 3}, {0, 2, 1})->to.dtype = TL_FLOAT32;
}

/* Each side's strides are those of a row-major matrix, times a factor for each axis. */
static const struct striding {
    const char *title;
    int64_t to[2], from[2];
} stridings[] = {
    {"flip rows", {1, 1}, {-1, 1}},
    {"flip columns", {1, 1}, {1, -1}},
    {"step 2", {1, 1}, {2, 2}},
    {"step 3", {1, 1}, {3, 3}},
    {"broadcast a row", {1, 1}, {0, 1}},
    {"broadcast a column", {1, 1}, {1, 0}},
    {"fill", {1, 1}, {0, 0}},
    {"into every other row", {2, 1}, {1, 1}},
    {"into step 2", {2, 2}, {1, 1}},
    {"into step 3", {3, 3}, {1, 1}},
};

static void scale_strides(tl_layout *layout, const int64_t *factors)
{
    for (int i = 0; i < layout->rank; i++) {
        int64_t stride = layout->strides[i].constant *= factors[i];
        layout->offset.constant -= MIN(0, stride * (layout->shape[i].constant - 1));
    }
}

static void add_strided(struct case_list *list, const struct striding *how, tl_dtype type,
                        int64_t count)
{
    int64_t columns = (int64_t)(sqrt((double)count) * (0.5 + drand48()));
    struct bench_case *added = ADD(list, how->title, type, 2, {count / columns, columns}, {0, 1});
    scale_strides(&added->to.layout, how->to);
    scale_strides(&added->from.layout, how->from);
}

static void strided(struct case_list *list)
{
    for (size_t i = 0; i < 3 * sizeof stridings / sizeof *stridings; i++) {
        tl_dtype type = (tl_dtype[]){TL_UINT8, TL_FLOAT32, TL_FLOAT64}[i % 3];
        add_strided(list, &stridings[i / 3], type, large_count(type));
    }
}

static void in_cache(struct case_list *list)
{
    for (int i = 0; i < 40; i++) {
        tl_dtype type = one_of_each_size[i % 5];
        int64_t count = elements_between(1024, MIB / 2.0, type);
        if (i < 30)
            add(list, "", type, random_permutation(2 + i / 10, count, between(0, 1)));
        else
            add_strided(list, &stridings[i - 30], type, count);
    }
}

static void pieces(struct case_list *list)
{
    ADD(list, "plain", TL_FLOAT32, 2, {8192, 8192}, {0, 1})->in_pieces = true;
    ADD(list, "", TL_FLOAT32, 2, {8192, 8192}, {1, 0})->in_pieces = true;
    for (int i = 0; i < 8; i++) {
        tl_dtype type = one_of_each_size[i % 4];
        struct permutation drawn = random_permutation(2 + i / 4, large_count(type), between(0, 1));
        add(list, "", type, drawn)->in_pieces = true;
    }
}

const struct family families[] = {
    {"published", published},   {"random", random_ranks},
    {"short-axes", short_axes}, {"convert", conversions},
    {"strided", strided},       {"in-cache", in_cache},
    {"pieces", pieces},         {NULL, NULL},
};
