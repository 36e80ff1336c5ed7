/* Arrays and streams of float32, beside memcpy. bench/copy has the many kinds of copy. */
#include "bench/library.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CHUNK = 64 << 10 };

static void decode(const tl_view *to, const char *bytes, size_t size, bool big_endian)
{
    tl_decoder *decoder = tl_decoder_new(cx, to, TL_FLOAT32, big_endian);
    for (size_t at = 0; decoder && at < size;)
        at += tl_decoder_feed(decoder, bytes + at, MIN(CHUNK, size - at));
    tl_decoder_free(decoder);
}

static void time_streams(const tl_view *to, const tl_view *from, size_t size)
{
    tl_view turned = *to;
    tl_layout_dense(cx, &turned.layout, tl_layout_shape(&to->layout), TL_COLUMN_MAJOR, tl_int(0));
    int64_t count = tl_layout_count(cx, &to->layout).constant;
    tl_plan *plan = tl_plan_new(cx, NULL, to, from);
    struct figure copy = TIMED("memcpy", memcpy(to->data, from->data, size));
    LINE(copy, tl_copy, cx, NULL, to, from);
    LINE(copy, tl_plan_run, plan);
    report(copy, TIMED("tl_plan_new", tl_plan_free(tl_plan_new(cx, NULL, &turned, from))));
    LINE(copy, tl_piece_length, &turned, count);
    LINE(copy, tl_pack, NULL, &(tl_piece){to->data, TL_FLOAT32, 0, count}, from);
    LINE(copy, tl_unpack, NULL, to, &(tl_piece){from->data, TL_FLOAT32, 0, count});
    report(copy, TIMED("tl_decoder_feed", decode(to, from->data, size, false)));
    report(copy, TIMED("tl_decoder_feed, big-endian", decode(to, from->data, size, true)));
    report(copy, TIMED("tl_decoder_feed, transposed", decode(&turned, from->data, size, false)));
    tl_plan_free(plan);
}

static void duplicate(const void *bytes, size_t size)
{
    void (*volatile release)(void *) = free; /* or the compiler drops the copy */
    void *copy = malloc(size);
    if (!copy)
        err(EXIT_FAILURE, "cannot allocate %zu bytes", size);
    memcpy(copy, bytes, size);
    release(copy);
}

static void time_arrays(tl_array *array, const tl_view *from, size_t size)
{
    const tl_layout *layout = &from->layout;
    tl_array made;
    tl_view view;
    struct figure copy = TIMED("malloc and memcpy", duplicate(from->data, size));
    report(copy, TIMED("tl_array_zeros", tl_array_zeros(cx, &made, TL_FLOAT32, layout),
                       tl_array_release(&made)));
    report(copy, TIMED("tl_array_from", tl_array_from(cx, &made, TL_FLOAT32, layout, from),
                       tl_array_release(&made)));
    report(copy, TIMED("tl_array_share", tl_array_share(&made, array), tl_array_release(&made)));
    LINE(copy, tl_array_view, array, &view);

    int64_t width = layout->shape[1].constant;
    tl_size at[] = {tl_int(draw(0, layout->shape[0].constant - 1)), tl_int(draw(0, width - 1))};
    float element;
    struct figure formula =
        TIMED("the index formula",
              answer = ((const int32_t *)from->data)[at[0].constant * width + at[1].constant]);
    LINE(formula, tl_array_extract, cx, array, (tl_sizes){at, 2}, &element);
    LINE(formula, tl_array_insert, cx, array, (tl_sizes){at, 2}, &element);
}

void time_elements(int64_t most)
{
    tl_layout layout;
    tl_array source, destination;
    tl_view to, from;
    draw_layout(&layout, 2, most);
    size_t size = (size_t)tl_layout_count(cx, &layout).constant * sizeof(float);
    announce("%zu bytes", size);
    if (!tl_array_zeros(cx, &source, TL_FLOAT32, &layout) ||
        !tl_array_zeros(cx, &destination, TL_FLOAT32, &layout))
        errx(EXIT_FAILURE, "%s", cx->message);
    tl_array_view(&source, &from);
    tl_array_view(&destination, &to);
    for (size_t i = 0; i < size / sizeof(float); i++)
        ((float *)from.data)[i] = (float)drand48();
    time_streams(&to, &from, size);
    time_arrays(&destination, &from, size);
    tl_array_release(&source);
    tl_array_release(&destination);
}
