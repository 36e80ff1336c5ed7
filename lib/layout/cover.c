/*
 * Views cover a layout exactly once if each is injective, no two overlap, and their counts add up.
 * If only the counts fall short, bisecting on the number of elements below an address finds a gap.
 */
#include "lib/expr/work.h"
#include "lib/layout/part.h"
#include "lib/layout/witness.h"

#include <inttypes.h>
#include <stdlib.h>

/* Checking n parts is allowed this much work for each, beyond the context's budget. */
enum { WORK_PER_PART = 4000 };

typedef struct cover {
    tl_context *cx;
    const tl_layout *whole;
    int64_t origin; /* the lowest address of the whole */
    part all, *parts;
    size_t count;
    part_axis *spare_axes;
} cover;

static void insert_axis(part_axis *axes, int count, part_axis next)
{
    for (; count > 0 && axes[count - 1].step < next.step; count--)
        axes[count] = axes[count - 1];
    axes[count] = next;
}

static part make_part(cover *c, const tl_layout *layout, size_t number)
{
    part made = {layout, number,        (uint64_t)layout->offset.constant - (uint64_t)c->origin,
                 0,      c->spare_axes, 0,
                 0};
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t stride = layout->strides[axis].constant;
        part_axis next = {magnitude(stride), (uint64_t)layout->shape[axis].constant - 1};
        if (stride < 0)
            made.lowest -= next.step * next.last;
        if (next.last > 0)
            insert_axis(c->spare_axes, made.rank++, next);
    }
    c->spare_axes += made.rank;
    return made;
}

static shown show_address(const cover *c, tl_size address)
{
    tl_size index[TL_MAX_RANK];
    bool found;
    if (!tl_layout_locate(c->cx, c->whole, address, index, &found) || !found)
        tl_set_error(c->cx, TL_OUT_OF_BOUNDS, "address %" PRId64 " of a part is not in the whole",
                     address.constant);
    return show_sizes((tl_sizes){index, tl_ok(c->cx) ? (size_t)c->whole->rank : 0});
}

static shown show_element(const cover *c, const tl_layout *view, const int64_t *index)
{
    int64_t address = view->offset.constant;
    for (int axis = 0; axis < view->rank; axis++)
        address += index[axis] * view->strides[axis].constant;
    return show_address(c, tl_int(address));
}

static bool give_up(tl_context *cx)
{
    return tl_fail(cx, TL_TOO_COMPLEX,
                   "a bounded search cannot tell whether each element is hit once");
}

static bool add_part(cover *c, const tl_layout *layout, size_t number)
{
    tl_witness witness;
    tl_truth collides = tl_layout_find_collision(c->cx, layout, &witness);
    if (collides == TL_TRUE)
        return tl_fail(c->cx, TL_NOT_COVERED,
                       "index %s is hit twice by view %zu; each must be hit once",
                       show_element(c, layout, witness.first).text, number);
    if (!layout_is_empty(layout))
        c->parts[c->count++] = make_part(c, layout, number);
    return collides == TL_FALSE || give_up(c->cx);
}

static bool check_disjoint(const cover *c)
{
    clash found;
    tl_truth clashes = parts_find_clash(c->cx, &c->all, c->parts, c->count, &found);
    if (clashes != TL_TRUE)
        return clashes == TL_FALSE || give_up(c->cx);
    size_t a = found.first.number, b = found.second.number;
    return tl_fail(c->cx, TL_NOT_COVERED,
                   "index %s is hit twice, by views %zu and %zu; each must be hit once",
                   show_element(c, found.first.layout, found.witness.first).text, a < b ? a : b,
                   a < b ? b : a);
}

/* Only the rows that straddle the limit are opened, and where axes nest there is just one. */
static wide count_below(tl_context *cx, const part_axis *axes, int rank, wide limit)
{
    if (limit <= 0 || rank == 0 || !work_take(cx, 1 + rank))
        return limit > 0;
    wide inner_reach = 0, inner_count = 1;
    for (int axis = 1; axis < rank; axis++) {
        inner_reach += (wide)axes[axis].step * axes[axis].last;
        inner_count *= axes[axis].last + 1;
    }
    wide row = wide_min(wide_max(floor_divide(limit - inner_reach - 1, axes->step) + 1, 0),
                        axes->last + 1);
    wide count = row * inner_count;
    for (; row <= axes->last && row * axes->step < limit && cx->work_left > 0; row++)
        count += count_below(cx, axes + 1, rank - 1, limit - row * axes->step);
    return count;
}

static wide missing_below(const cover *c, wide limit)
{
    wide missing = count_below(c->cx, c->all.axes, c->all.rank, limit);
    for (const part *p = c->parts; p < c->parts + c->count; p++)
        missing -= count_below(c->cx, p->axes, p->rank, limit - p->lowest);
    return missing;
}

static bool check_complete(const cover *c, wide extent)
{
    wide complete = 0, lacking = missing_below(c, extent) > 0 ? extent : 0;
    while (lacking - complete > 1) {
        wide middle = (complete + lacking) / 2;
        *(missing_below(c, middle) > 0 ? &lacking : &complete) = middle;
    }
    if (!work_take(c->cx, 1))
        return give_up(c->cx);
    return lacking == 0 ||
           tl_fail(c->cx, TL_NOT_COVERED, "index %s is missed; each must be hit once",
                   show_address(c, tl_int(c->origin + (int64_t)complete)).text);
}

static bool check_cover(cover *c, const tl_layout *const *layouts, size_t count, wide extent)
{
    c->all = make_part(c, c->whole, 0);
    for (size_t i = 0; i < count; i++)
        if (!add_part(c, layouts[i], i))
            return false;
    return check_disjoint(c) && check_complete(c, extent);
}

/* Counts the axes of all the layouts. */
static bool check_concrete(tl_context *cx, const tl_layout *const *layouts, size_t count,
                           size_t *axes)
{
    for (size_t i = 0; i < count; i++) {
        if (!tl_layout_is_concrete(layouts[i]))
            return tl_fail(cx, TL_UNBOUND_SYMBOL, "a cover check needs layouts of integers");
        *axes += (size_t)layouts[i]->rank;
    }
    return true;
}

bool tl_layout_require_cover(tl_context *cx, const tl_layout *whole, const tl_layout *const *parts,
                             size_t count)
{
    size_t axes = 0;
    tl_size lowest, highest;
    if (!check_concrete(cx, &whole, 1, &axes) || !check_concrete(cx, parts, count, &axes) ||
        !tl_layout_require_injective(cx, whole) || !tl_layout_bounds(cx, whole, &lowest, &highest))
        return tl_ok(cx);
    part *memory = malloc((count + 1) * sizeof(part) + axes * sizeof(part_axis));
    if (!memory)
        return tl_fail(cx, TL_OUT_OF_MEMORY, "no memory to check %zu views", count);
    int64_t budget = cx->work_left;
    cx->work_left = (int64_t)wide_min(budget + (wide)count * WORK_PER_PART, INT64_MAX);
    cover c = {cx, whole, lowest.constant, .parts = memory,
               .spare_axes = (part_axis *)(memory + count)};
    bool covered = check_cover(&c, parts, count, (wide)highest.constant - lowest.constant + 1);
    cx->work_left = cx->work_left < budget ? cx->work_left : budget;
    free(memory);
    return covered;
}
