/* Layouts of integers, beside unchecked loops over their axes and searches by brute force. */
#include "bench/library.h"

#include <stdio.h>
#include <string.h>

enum { TEXT_SIZE = 1024, MOST_PARTS = 144, MOST_ADDRESSES = 3 << 20 };

static tl_layout whole, view;

/* A view operation works in place, so it is given this, and pays for the baseline too. */
static tl_layout *fresh(void)
{
    view.rank = whole.rank;
    view.offset = whole.offset;
    memcpy(view.shape, whole.shape, (size_t)whole.rank * sizeof *view.shape);
    memcpy(view.strides, whole.strides, (size_t)whole.rank * sizeof *view.strides);
    return &view;
}

static void index_formula(const tl_size *index)
{
    int64_t address = whole.offset.constant;
    for (int axis = 0; axis < whole.rank; axis++)
        address += index[axis].constant * whole.strides[axis].constant;
    answer = address;
}

static void time_views(void)
{
    static const tl_size flat = {-1, NULL}, zeros[TL_MAX_RANK];
    static const tl_named_size half = {"h", {2, NULL}};
    const tl_named_sizes halves = {&half, 1};
    const char *pattern = "(h a) b ... -> a ... b h";
    tl_sizes shape = tl_layout_shape(&whole), strides = {whole.strides, shape.count};
    tl_sizes origin = {zeros, shape.count};
    tl_size sizes[TL_MAX_RANK], count = tl_layout_count(cx, &whole);
    int rank;
    struct figure copy = TIMED("memcpy of the axes", fresh());
    LINE(copy, tl_layout_dense, cx, &view, shape, TL_COLUMN_MAJOR, tl_int(0));
    LINE(copy, tl_layout_default, cx, &view, shape, tl_int(0));
    LINE(copy, tl_layout_strided, cx, &view, shape, strides, tl_int(0));
    LINE(copy, tl_shape_infer, cx, count, shape, sizes);
    LINE(copy, tl_layout_transpose, cx, fresh(), NULL, 0);
    LINE(copy, tl_layout_flip, cx, fresh(), 1);
    LINE(copy, tl_layout_unsqueeze, cx, fresh(), 1);
    LINE(copy, tl_layout_reshape, cx, fresh(), (tl_sizes){&flat, 1});
    LINE(copy, tl_layout_broadcast, cx, fresh(), shape);
    LINE(copy, tl_layout_subview, cx, fresh(), origin, shape, (tl_sizes){0});
    LINE(copy, tl_layout_as_strided, cx, fresh(), shape, strides, tl_int(0));
    LINE(copy, tl_layout_coalesce, cx, fresh());
    LINE(copy, tl_layout_slice, cx, fresh(), "1:, ::-2, ..., 0");
    LINE(copy, tl_layout_rearrange, cx, fresh(), pattern, halves);
    LINE(copy, tl_layout_rearrange_unmerged, cx, fresh(), pattern, halves, sizes, &rank);
    tl_layout_unsqueeze(cx, &whole, 0);
    LINE(copy, tl_layout_squeeze, cx, fresh(), 0);
    LINE(copy, tl_layout_squeeze_all, fresh());
}

static void time_facts(void)
{
    tl_size index[TL_MAX_RANK] = {0}, address, lowest, highest, count = tl_layout_count(cx, &whole);
    tl_facts facts;
    tl_description description;
    for (int axis = 0; axis < whole.rank; axis++)
        index[axis] = tl_int(draw(0, whole.shape[axis].constant - 1));
    fresh();
    struct figure formula = TIMED("the index formula", index_formula(index));
    LINE(formula, tl_layout_resolve, cx, &whole, (tl_sizes){index, (size_t)whole.rank}, false,
         &address);
    LINE(formula, tl_layout_count, cx, &whole);
    LINE(formula, tl_layout_bounds, cx, &whole, &lowest, &highest);
    LINE(formula, tl_layout_equal, cx, &whole, &view);
    LINE(formula, tl_layout_is_contiguous, cx, &whole, TL_ROW_MAJOR);
    LINE(formula, tl_layout_require_within, cx, &whole, count);
    LINE(formula, tl_layout_facts, cx, &whole, &facts);
    LINE(formula, tl_layout_describe, cx, &whole, NULL, &description);
    view.offset = address;
    LINE(formula, tl_layout_partition_offset, cx, &view, index);
    tl_layout_slice(cx, fresh(), "1, 1, ...");
    LINE(formula, tl_layout_require_uint32, cx, &view);
}

void time_layouts(int rank)
{
    announce("rank %d", rank);
    draw_layout(&whole, rank, rank < 8 ? 64 : 4);
    time_facts();
    time_views();
}

static unsigned char hits[MOST_ADDRESSES];

static void mark(const tl_layout *layout, int axis, int64_t address)
{
    for (int64_t i = 0; i < layout->shape[axis].constant; i++) {
        if (axis + 1 < layout->rank)
            mark(layout, axis + 1, address);
        else
            hits[address]++;
        address += layout->strides[axis].constant;
    }
}

static void time_cover(struct figure brute_force)
{
    static tl_layout parts[MOST_PARTS];
    const tl_layout *list[MOST_PARTS];
    int64_t columns = whole.shape[1].constant, count = whole.shape[0].constant * columns;
    for (int64_t i = 0; i < count; i++) {
        char index[TEXT_SIZE];
        snprintf(index, sizeof index, "%d, %d", (int)(i / columns), (int)(i % columns));
        parts[i] = whole;
        tl_layout_slice(cx, &parts[i], index);
        list[i] = &parts[i];
    }
    LINE(brute_force, tl_layout_require_cover, cx, &whole, list, (size_t)count);
}

/* The strides of `view` are drawn at random, so that its axes interleave and need the solver. */
void time_searches(int rank, int64_t most)
{
    draw_layout(&whole, rank, most);
    int64_t count = tl_layout_count(cx, &whole).constant;
    announce("%d elements", (int)count);
    tl_layout even = whole, odd = whole;
    tl_layout_slice(cx, &even, "::-1, ..., ::2");
    tl_layout_slice(cx, &odd, "..., 1::2");
    fresh();
    for (int axis = 0; axis < rank; axis++)
        view.strides[axis] = tl_int(draw(count / 2, count));
    tl_size index[TL_MAX_RANK], address = tl_int(draw(count, 2 * count));
    tl_witness witness;
    bool found;
    struct figure brute_force = TIMED("marking each address", mark(&whole, 0, 0));
    LINE(brute_force, tl_layout_is_injective, cx, &view);
    LINE(brute_force, tl_layout_is_gapless, cx, &view);
    LINE(brute_force, tl_layout_find_collision, cx, &view, &witness);
    LINE(brute_force, tl_layout_locate, cx, &view, address, index, &found);
    LINE(brute_force, tl_layout_find_shared, cx, &view, &odd, &witness);
    LINE(brute_force, tl_layout_overlap, cx, &even, &odd);
    LINE(brute_force, tl_layout_require_injective, cx, &even);
    time_cover(brute_force);
}
