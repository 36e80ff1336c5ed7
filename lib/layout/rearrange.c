/* An einops pattern, lowered to a reshape that splits, a transpose, and a reshape that merges. */
#include "lib/layout/pattern.h"
#include "lib/layout/view.h"

#include <string.h>

typedef struct lowering {
    parsed_pattern parsed;
    int spread; /* how many axes the ellipsis stands for */
    /* By the name's place on the left: */
    const tl_size *given[PATTERN_MAX_ITEMS];
    int first_axis[PATTERN_MAX_ITEMS];
    /* The shape once the axes are split. */
    int rank;
    tl_size shape[2 * PATTERN_MAX_ITEMS];
} lowering;

static bool read_given_sizes(tl_context *cx, lowering *l, tl_named_sizes sizes)
{
    memset(l->given, 0, sizeof l->given);
    for (size_t i = 0; i < sizes.count; i++) {
        const tl_named_size *size = &sizes.items[i];
        pattern_name name = {size->name, (int)strlen(size->name)};
        int place = name.length ? pattern_find(&l->parsed.left, name) : -1;
        if (place < 0 || l->given[place])
            return tl_fail(cx, TL_BAD_REQUEST, "sizes names \"%.200s\", which %s", size->name,
                           place < 0 ? "is not an axis of the pattern" : "it has named before");
        if (!assume_size(cx, size->value))
            return tl_fail(cx, TL_BAD_VALUE, "size %s of \"%.200s\" is negative",
                           show_size(size->value).text, size->name);
        l->given[place] = &size->value;
    }
    return true;
}

/* Sets `*open` to the name in the group that has no given size, or -1. */
static bool find_open_name(tl_context *cx, const lowering *l, pattern_group group, int *open)
{
    const pattern_name *names = l->parsed.left.names;
    *open = -1;
    for (int i = group.first; i < group.first + group.count; i++) {
        if (!l->given[i] && *open >= 0)
            return tl_fail(cx, TL_BAD_REQUEST,
                           "\"%.*s\" and \"%.*s\" share an axis, so sizes must give one of them",
                           names[*open].length, names[*open].text, names[i].length, names[i].text);
        *open = l->given[i] ? *open : i;
    }
    return true;
}

static bool check_pattern_suits(tl_context *cx, lowering *l, const tl_layout *layout)
{
    const pattern_side *left = &l->parsed.left;
    int open, named = 0;
    for (int i = 0; i < left->group_count; i++) {
        if (!find_open_name(cx, l, left->groups[i], &open))
            return false;
        named += !left->groups[i].spreads;
    }
    bool has_ellipsis = named < left->group_count;
    l->spread = layout->rank - named;
    return l->spread == 0 || (l->spread > 0 && has_ellipsis) ||
           tl_fail(cx, TL_SHAPE_MISMATCH, "the pattern takes %s%d axes, but shape %s has %d",
                   has_ellipsis ? "at least " : "", named, show_sizes(tl_layout_shape(layout)).text,
                   layout->rank);
}

static bool split_axis(tl_context *cx, lowering *l, pattern_group group, int axis, tl_size size)
{
    int open;
    find_open_name(cx, l, group, &open);
    tl_sizes parts = {&l->shape[l->rank], (size_t)group.count};
    for (int i = group.first; i < group.first + group.count; i++) {
        l->first_axis[i] = l->rank;
        l->shape[l->rank++] = l->given[i] ? *l->given[i] : tl_int(1);
    }
    tl_size known = sizes_product(cx, parts);
    if (open >= 0 ? divide_by_sizes(cx, size, parts, &l->shape[l->first_axis[open]])
                  : always_equal(cx, known, size))
        return tl_ok(cx);
    return tl_fail(cx, TL_SHAPE_MISMATCH, "axis %d has size %s, but the pattern needs %s%s", axis,
                   show_size(size).text, open >= 0 ? "a multiple of " : "", show_size(known).text);
}

static bool split_axes(tl_context *cx, lowering *l, const tl_layout *layout)
{
    const pattern_side *left = &l->parsed.left;
    l->rank = 0;
    for (int i = 0, axis = 0; i < left->group_count; i++) {
        pattern_group group = left->groups[i];
        if (group.spreads) {
            l->first_axis[group.first] = l->rank;
            for (int k = 0; k < l->spread; k++)
                l->shape[l->rank++] = layout->shape[axis++];
        } else if (split_axis(cx, l, group, axis, tl_layout_size(cx, layout, axis))) {
            axis++;
        } else {
            return false;
        }
    }
    return true;
}

/* Lists the split axes in the order of the right side. */
static void order_axes(const lowering *l, int64_t *axes)
{
    const pattern_side *right = &l->parsed.right;
    for (const pattern_name *name = right->names; name < right->names + right->name_count; name++) {
        int first = l->first_axis[pattern_find(&l->parsed.left, *name)];
        for (int k = 0; k < (name->length ? 1 : l->spread); k++)
            *axes++ = first + k;
    }
}

static size_t axes_in_group(const lowering *l, pattern_group group)
{
    size_t count = 0;
    for (int i = group.first; i < group.first + group.count; i++)
        count += l->parsed.right.names[i].length ? 1 : (size_t)l->spread;
    return count;
}

static bool merge_axes(tl_context *cx, const lowering *l, const tl_size *sizes, tl_size *shape,
                       int *rank)
{
    const pattern_side *right = &l->parsed.right;
    *rank = 0;
    for (const pattern_group *group = right->groups; group < right->groups + right->group_count;
         group++) {
        size_t width = group->spreads ? 1 : axes_in_group(l, *group);
        for (int k = 0; k < (group->spreads ? l->spread : 1); k++, sizes += width) {
            if (!check_rank(cx, (size_t)*rank + 1))
                return false;
            shape[(*rank)++] = sizes_product(cx, (tl_sizes){sizes, width});
        }
    }
    return tl_ok(cx);
}

bool tl_layout_rearrange_unmerged(tl_context *cx, tl_layout *layout, const char *pattern,
                                  tl_named_sizes sizes, tl_size shape[TL_MAX_RANK], int *rank)
{
    lowering l;
    tl_layout view;
    int64_t axes[TL_MAX_RANK];
    layout_copy(&view, layout);
    if (!pattern_parse(cx, pattern, &l.parsed) || !read_given_sizes(cx, &l, sizes) ||
        !check_pattern_suits(cx, &l, layout) || !split_axes(cx, &l, layout) ||
        !tl_layout_reshape(cx, &view, (tl_sizes){l.shape, (size_t)l.rank}))
        return false;
    order_axes(&l, axes);
    return tl_layout_transpose(cx, &view, axes, (size_t)l.rank) &&
           merge_axes(cx, &l, view.shape, shape, rank) && view_commit(cx, layout, &view);
}

bool tl_layout_rearrange(tl_context *cx, tl_layout *layout, const char *pattern,
                         tl_named_sizes sizes)
{
    tl_layout view;
    tl_size shape[TL_MAX_RANK];
    int rank;
    layout_copy(&view, layout);
    return tl_layout_rearrange_unmerged(cx, &view, pattern, sizes, shape, &rank) &&
           tl_layout_reshape(cx, &view, (tl_sizes){shape, (size_t)rank}) &&
           view_commit(cx, layout, &view);
}
