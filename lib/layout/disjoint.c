/*
 * Finds two views that overlap, among thousands, without asking the solver about every pair.
 *
 * A lens maps an address to its remainder by one stride, then by a smaller one, and so on. Through
 * it, each view lies within an interval, and views whose intervals are apart cannot overlap. No
 * lens at all parts blocks of rows, the row stride parts blocks of columns, and the step parts the
 * shards of a round robin. Groups are split for as long as some lens splits them.
 */
#include "lib/expr/arithmetic.h"
#include "lib/expr/work.h"
#include "lib/layout/part.h"

#include <stdlib.h>

enum {
    FEW_PARTS = 4,
    MODELS = 4,
    MOST_MODULI = 8,
    DEEPEST_CLEAN_SPLIT = 32,
    LOOK_WORK = 10,
    PAIR_WORK = 30
};

typedef struct lens {
    uint64_t origin;
    const part_axis *moduli;
    int count;
    uint64_t last_modulus; /* one more, unless it is 0 */
} lens;

typedef struct sweep {
    tl_context *cx;
    const part *whole;
    clash *found;
    int depth;
} sweep;

static const lens plain = {0};

static tl_truth find_in(sweep s, part *parts, size_t count);

static void look(const lens *through, part *p)
{
    uint64_t steps[TL_MAX_RANK], from = p->lowest - through->origin;
    wide to = from;
    for (int axis = 0; axis < p->rank; axis++) {
        steps[axis] = p->axes[axis].step;
        to += (wide)steps[axis] * p->axes[axis].last;
    }
    for (int i = 0; i < through->count + (through->last_modulus != 0); i++) {
        uint64_t modulus = i < through->count ? through->moduli[i].step : through->last_modulus;
        to = from %= modulus;
        for (int axis = 0; axis < p->rank; axis++)
            to += (wide)(steps[axis] %= modulus) * p->axes[axis].last;
        if (to >= modulus) { /* it wraps round, so it may be anywhere */
            from = 0, to = UINT64_MAX;
            break;
        }
    }
    p->from = from;
    p->to = (uint64_t)to;
}

static int by_start(const void *a, const void *b)
{
    uint64_t x = ((const part *)a)->from, y = ((const part *)b)->from;
    return (x > y) - (x < y);
}

static bool sort_through(sweep s, const lens *through, part *parts, size_t count)
{
    if (!work_take(s.cx, LOOK_WORK * (int64_t)count))
        return false;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        look(through, &parts[i]);
        sorted &= i == 0 || parts[i - 1].from <= parts[i].from;
    }
    if (!sorted)
        qsort(parts, count, sizeof *parts, by_start);
    return true;
}

/* How many of the sorted parts hang together with the first. */
static size_t cluster_length(const part *parts, size_t count)
{
    size_t length = 1;
    for (uint64_t end = parts[0].to; length < count && parts[length].from <= end; length++)
        end = parts[length].to > end ? parts[length].to : end;
    return length;
}

static tl_truth find_in_clusters(sweep s, part *parts, size_t count)
{
    tl_truth found = TL_FALSE;
    for (size_t length; count > 0 && found == TL_FALSE; parts += length, count -= length) {
        length = cluster_length(parts, count);
        found = find_in(s, parts, length);
    }
    return found;
}

/* Moves the parts that reach `cut` to the end, and returns how many there are. */
static size_t gather_reaching(const lens *through, uint64_t cut, part *parts, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        look(through, &parts[i]);
        if (parts[i].to < cut) {
            part short_one = parts[i];
            parts[i] = parts[kept];
            parts[kept++] = short_one;
        }
    }
    return count - kept;
}

/* Where no cut is clean, the few parts that cross the middle one are searched with both halves. */
static tl_truth find_in_halves(sweep s, const lens *through, part *parts, size_t count)
{
    size_t half = count / 2;
    uint64_t cut = parts[half].from;
    tl_truth found = find_in(s, parts, half);
    if (found != TL_FALSE)
        return found;
    size_t start = half - gather_reaching(through, cut, parts, half);
    return find_in(s, parts + start, count - start);
}

static tl_truth find_in_pairs(sweep s, part *parts, size_t count)
{
    if (!sort_through(s, &plain, parts, count))
        return TL_UNKNOWN;
    for (const part *a = parts; a < parts + count; a++)
        for (const part *b = a + 1; b < parts + count && b->from <= a->to; b++) {
            tl_truth shared =
                work_take(s.cx, PAIR_WORK)
                    ? tl_layout_find_shared(s.cx, a->layout, b->layout, &s.found->witness)
                    : TL_UNKNOWN;
            if (shared != TL_FALSE) {
                s.found->first = *a;
                s.found->second = *b;
                return shared;
            }
        }
    return TL_FALSE;
}

/* The step that all the parts share along one axis of the whole, or 0. */
static uint64_t common_step(const part *whole, int axis, const part *parts, size_t count)
{
    uint64_t common = 0, least = whole->axes[axis].step;
    uint64_t limit = axis ? whole->axes[axis - 1].step : UINT64_MAX;
    for (const part *p = parts; p < parts + count && common != least; p++)
        for (const part_axis *a = p->axes; a < p->axes + p->rank; a++)
            if (a->step >= least && a->step < limit)
                common = gcd(a->step, common);
    return common == least ? 0 : common;
}

/* Along each axis of the whole, parts may be blocks or take turns. */
static lens *list_lenses_of_whole(const part *whole, const part *parts, size_t count, lens *next)
{
    for (int axis = 0; axis < whole->rank && axis < MOST_MODULI; axis++) {
        uint64_t step = common_step(whole, axis, parts, count);
        if (axis > 0)
            *next++ = (lens){0, whole->axes, axis, 0};
        if (step != 0)
            *next++ = (lens){0, whole->axes, axis, step};
    }
    return next;
}

/* Parts that were cut from a reshape have strides that the whole lacks. */
static lens *list_lenses_of_models(const part *parts, size_t count, lens *next)
{
    uint64_t origin = UINT64_MAX;
    for (size_t i = 0; i < count; i++)
        origin = parts[i].lowest < origin ? parts[i].lowest : origin;
    for (size_t i = 0; i < MODELS; i++) {
        const part *model = &parts[i * (count - 1) / (MODELS - 1)];
        for (int axis = 0; axis < model->rank && axis < MOST_MODULI && model->axes[axis].step > 1;
             axis++)
            *next++ = (lens){origin, model->axes, axis + 1, 0};
    }
    return next;
}

static tl_truth find_in(sweep s, part *parts, size_t count)
{
    if (count < 2)
        return TL_FALSE;
    lens lenses[1 + (2 + MODELS) * MOST_MODULI], *end = lenses;
    *end++ = plain;
    if (count > FEW_PARTS)
        end = list_lenses_of_models(parts, count, list_lenses_of_whole(s.whole, parts, count, end));
    const lens *best = NULL;
    size_t fewest_crossing = count / 4;
    s.depth++;
    for (const lens *l = lenses; l < end; l++) {
        if (!sort_through(s, l, parts, count))
            return TL_UNKNOWN;
        if (s.depth < DEEPEST_CLEAN_SPLIT && cluster_length(parts, count) < count)
            return find_in_clusters(s, parts, count);
        size_t crossing = 0;
        for (size_t i = 0; i < count / 2; i++)
            crossing += parts[i].to >= parts[count / 2].from;
        if (crossing < fewest_crossing)
            fewest_crossing = crossing, best = l;
    }
    if (!best)
        return find_in_pairs(s, parts, count);
    return sort_through(s, best, parts, count) ? find_in_halves(s, best, parts, count) : TL_UNKNOWN;
}

tl_truth parts_find_clash(tl_context *cx, const part *whole, part *parts, size_t count,
                          clash *found)
{
    return find_in((sweep){cx, whole, found, 0}, parts, count);
}
