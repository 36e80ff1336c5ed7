/*
 * Times the library's share of a validate, and prints validations a second. layout.py runs it.
 *
 *     bench/layout given|viewed SIZE SIZE SIZE SIZE
 *
 * "given" validates the dense layout with two axes swapped, from its shape and strides. "viewed"
 * makes the dense layout, transposes it and slices it first. A size may be an expression.
 */
#include "bench/clock.h"

#include <tensorlayout.h>

#include <stdio.h>
#include <string.h>

enum { RANK = 4, BATCH = 1000 };

typedef bool maker(tl_context *cx, const tl_size *sizes, tl_layout *layout);

static bool make_given(tl_context *cx, const tl_size *sizes, tl_layout *layout)
{
    tl_size plane = tl_size_mul(cx, sizes[2], sizes[3]);
    tl_size shape[] = {sizes[0], sizes[2], sizes[1], sizes[3]};
    tl_size strides[] = {tl_size_mul(cx, sizes[1], plane), sizes[3], plane, tl_int(1)};
    return tl_layout_strided(cx, layout, (tl_sizes){shape, RANK}, (tl_sizes){strides, RANK},
                             tl_int(0));
}

static bool make_viewed(tl_context *cx, const tl_size *sizes, tl_layout *layout)
{
    return tl_layout_dense(cx, layout, (tl_sizes){sizes, RANK}, TL_ROW_MAJOR, tl_int(0)) &&
           tl_layout_transpose(cx, layout, (const int64_t[]){0, 2, 1, 3}, RANK) &&
           tl_layout_slice(cx, layout, ":,1:,:,::2");
}

static bool validate(tl_context *cx, maker *make, const tl_size *sizes)
{
    tl_layout layout;
    tl_description found;
    return make(cx, sizes, &layout) && tl_layout_describe(cx, &layout, NULL, &found) &&
           found.is_injective == TL_TRUE;
}

/* Symbols die with their scope, so they are read anew each time. Integers are read once. */
static bool run_batch(tl_context *cx, maker *make, char **texts)
{
    tl_size sizes[RANK];
    for (int i = 0; i < BATCH; i++) {
        cx->work_left = TL_DEFAULT_WORK;
        for (int axis = 0; axis < RANK; axis++)
            if (i == 0 || !tl_size_is_constant(sizes[axis]))
                tl_size_parse(cx, texts[axis], &sizes[axis]);
        if (!validate(cx, make, sizes))
            return false;
        tl_scope_clear(cx);
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2 + RANK) {
        fprintf(stderr, "usage: %s given|viewed SIZE SIZE SIZE SIZE\n", argv[0]);
        return 2;
    }
    maker *make = strcmp(argv[1], "viewed") == 0 ? make_viewed : make_given;
    tl_context cx;
    tl_context_init(&cx);
    double best = 0, end = now() + 0.1;
    while (now() < end) {
        double start = now();
        if (!run_batch(&cx, make, argv + 2)) {
            fprintf(stderr, "%s\n", tl_ok(&cx) ? "the layout is not injective" : cx.message);
            tl_context_destroy(&cx);
            return 1;
        }
        double rate = BATCH / (now() - start);
        best = rate > best ? rate : best;
    }
    printf("%.0f\n", best);
    return 0;
}
