/* A whole program that uses the installed library. It is both C and C++. */
#include <stdio.h>
#include <string.h>
#include <tensorlayout.h>

static bool view_matrix(tl_context *cx, tl_view *view, int32_t *data, int rows, int columns)
{
    tl_size sizes[] = {tl_int(rows), tl_int(columns)};
    tl_sizes shape = {sizes, 2};
    view->data = data;
    view->dtype = TL_INT32;
    return tl_layout_dense(cx, &view->layout, shape, TL_ROW_MAJOR, tl_int(0));
}

int main(void)
{
    int32_t source[] = {0, 1, 2, 3, 4, 5}, expected[] = {0, 3, 1, 4, 2, 5}, result[6] = {0};
    int64_t axes[] = {1, 0};
    tl_view from, to;
    tl_context cx;
    tl_context_init(&cx);
    bool copied = view_matrix(&cx, &from, source, 2, 3) && view_matrix(&cx, &to, result, 3, 2) &&
                  tl_layout_transpose(&cx, &from.layout, axes, 2) && tl_copy(&cx, NULL, &to, &from);
    if (!copied)
        fprintf(stderr, "%s\n", cx.message);
    tl_context_destroy(&cx);
    return !copied || memcmp(result, expected, sizeof result) != 0;
}
