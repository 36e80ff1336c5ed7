/*
 * A bounded linear Diophantine equation, solved by one rule.
 *
 * Cut the unknowns into two groups, whose weights have greatest common divisors g and h. The first
 * group's share s of the target t must satisfy s = 0 (mod g) and s = t (mod h), which fixes s
 * modulo lcm(g, h), and each group's reach bounds it. For each s that is left, the groups are two
 * independent equations. A group of one unknown is solved by any share that got this far.
 *
 * The cut is chosen to leave the fewest shares to try. Between two axes of a real array it leaves
 * one or two, so views of one buffer are decided in about as many steps as they have axes. The
 * general problem is NP-complete, which is why the search has a budget.
 *
 * Beforehand, an unknown absorbs any other whose weight is a multiple that it can bridge:
 * together they reach every multiple of the smaller weight.
 */
#include "lib/layout/solver.h"

#include "lib/expr/work.h"

/* Small searches are free, and the smallest stay so once the budget is used up. */
enum { FREE_WORK = 2000, LAST_FREE_WORK = 100, SHARE_WORK = 4, PLAN_WORK_PER_UNKNOWN = 8 };

typedef struct unknown {
    wide reach; /* weight * most */
    uint64_t weight;
    int item;
} unknown;

/* A run of the unknowns. Its cut is planned on the first visit, and kept. */
typedef struct group {
    wide reach;
    unknown *members;
    int count;
    uint64_t divisor;
    struct group *halves; /* NULL until planned */
    uint64_t period, inverse;
} group;

typedef struct solver {
    tl_context *cx;
    int free_work;
    bool gave_up;
    wide *sums; /* weight * x, by item */
    int group_count;
    group groups[2 * MOST_UNKNOWNS];
} solver;

static bool pay(solver *s, int work)
{
    if (s->free_work >= work)
        s->free_work -= work;
    else if (!work_take(s->cx, work))
        s->gave_up = true;
    return !s->gave_up;
}

/* The y with a * y = 1 (mod m), for a and m with no common divisor. */
static uint64_t modular_inverse(uint64_t a, uint64_t m)
{
    wide y = 1, next_y = 0;
    for (uint64_t next = m; next != 0;) {
        uint64_t rest = a % next;
        wide following = y - (wide)(a / next) * next_y;
        a = next, next = rest;
        y = next_y, next_y = following;
    }
    return (uint64_t)(y < 0 ? y + m : y);
}

static group join(group g, const unknown *member)
{
    g.count++;
    g.divisor = gcd(member->weight, g.divisor);
    g.reach += member->reach;
    return g;
}

static group group_of(unknown *members, int count)
{
    group g = {.members = members};
    while (g.count < count)
        g = join(g, &members[g.count]);
    return g;
}

/* About how many shares a cut leaves. `divisor` is that of both groups together. */
static double shares_left(const group *a, const group *b, uint64_t divisor)
{
    return (double)wide_min(a->reach, b->reach) * (double)divisor /
           ((double)a->divisor * (double)b->divisor);
}

static void move_to_front(unknown *members, int chosen)
{
    unknown moved = members[chosen];
    for (int i = chosen; i > 0; i--)
        members[i] = members[i - 1];
    members[0] = moved;
}

/* Weighs cutting off the lightest few, and each single one. Returns the first half's length. */
static int choose_cut(group *whole)
{
    group from[MOST_UNKNOWNS + 1], before = {0};
    from[whole->count] = before;
    for (int i = whole->count - 1; i > 0; i--)
        from[i] = join(from[i + 1], &whole->members[i]);
    double fewest = -1;
    int length = 1, single = 0;
    for (int i = 1; i < whole->count; i++) {
        before = join(before, &whole->members[i - 1]);
        group one = join((group){0}, &whole->members[i]);
        group others = {.divisor = gcd(from[i + 1].divisor, before.divisor),
                        .reach = whole->reach - one.reach};
        double by_run = shares_left(&before, &from[i], whole->divisor);
        double by_single = shares_left(&one, &others, whole->divisor);
        if (fewest < 0 || by_run < fewest)
            fewest = by_run, length = i, single = 0;
        if (by_single < fewest)
            fewest = by_single, length = 1, single = i;
    }
    move_to_front(whole->members, single);
    return length;
}

static void plan(solver *s, group *whole)
{
    int length = whole->count == 2 ? 1 : choose_cut(whole);
    group *halves = whole->halves = &s->groups[s->group_count];
    s->group_count += 2;
    halves[0] = group_of(whole->members, length);
    halves[1] = group_of(whole->members + length, whole->count - length);
    whole->period = halves[1].divisor / whole->divisor;
    whole->inverse = modular_inverse(halves[0].divisor / whole->divisor, whole->period);
}

static bool solve(solver *s, group *whole, wide target);

static bool try_share(solver *s, group *halves, wide share, wide target)
{
    if (!pay(s, SHARE_WORK))
        return false;
    /* The smaller half fails sooner. */
    if (halves[0].count <= halves[1].count)
        return solve(s, &halves[0], share) && solve(s, &halves[1], target - share);
    return solve(s, &halves[1], target - share) && solve(s, &halves[0], share);
}

/* The target is a multiple of the group's divisor, and within its reach. */
static bool solve(solver *s, group *whole, wide target)
{
    if (whole->count == 1) {
        s->sums[whole->members->item] = target;
        return true;
    }
    if (!pay(s, whole->halves ? SHARE_WORK : PLAN_WORK_PER_UNKNOWN * whole->count))
        return false;
    if (!whole->halves)
        plan(s, whole);
    group *halves = whole->halves;
    wide step = (wide)halves[0].divisor * whole->period;
    wide base = target / whole->divisor % whole->period * whole->inverse % whole->period *
                halves[0].divisor;
    wide low = wide_max(0, target - halves[1].reach), high = wide_min(target, halves[0].reach);
    /* Sums are densest far from both ends, so the search spreads out from the middle. */
    wide down = base + floor_divide((low + high) / 2 - base, step) * step, up = down + step;
    for (; (down >= low || up <= high) && !s->gave_up; down -= step, up += step)
        if ((down >= low && try_share(s, halves, down, target)) ||
            (up <= high && try_share(s, halves, up, target)))
            return true;
    return false;
}

static int sort_by_weight(const knapsack *problem, unknown *sorted)
{
    int count = 0;
    for (int item = 0; item < problem->count; item++) {
        unknown next = {problem->items[item].weight * problem->items[item].most,
                        problem->items[item].weight, item};
        if (next.reach == 0)
            continue;
        int place = count++;
        for (; place > 0 && sorted[place - 1].weight > next.weight; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = next;
    }
    return count;
}

typedef struct merger {
    unknown absorbed;
    int into;
} merger;

static unknown *find_absorber(unknown *kept, int count, uint64_t weight)
{
    for (int i = count - 1; i >= 0; i--)
        if (weight <= kept[i].reach + kept[i].weight && weight % kept[i].weight == 0)
            return &kept[i];
    return NULL;
}

/* Returns how many unknowns are kept. The others are in `mergers`, in order. */
static int absorb(unknown *unknowns, int count, merger *mergers)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        unknown *into = find_absorber(unknowns, kept, unknowns[i].weight);
        if (into) {
            into->reach += unknowns[i].reach;
            *mergers++ = (merger){unknowns[i], into->item};
        } else {
            unknowns[kept++] = unknowns[i];
        }
    }
    return kept;
}

static void split_mergers(const merger *mergers, int count, wide *sums)
{
    for (const merger *m = mergers + count; m-- > mergers;) {
        wide taken =
            wide_min(m->absorbed.reach, sums[m->into] - sums[m->into] % m->absorbed.weight);
        sums[m->absorbed.item] = taken;
        sums[m->into] -= taken;
    }
}

static tl_truth search(tl_context *cx, unknown *unknowns, int count, wide target, wide *sums)
{
    if (count == 0)
        return target == 0 ? TL_TRUE : TL_FALSE;
    group all = group_of(unknowns, count);
    if (target < 0 || target > all.reach || target % all.divisor != 0)
        return TL_FALSE;
    solver s;
    s.cx = cx, s.gave_up = false, s.sums = sums, s.group_count = 0;
    s.free_work = cx->work_left > 0 ? FREE_WORK : LAST_FREE_WORK;
    return solve(&s, &all, target) ? TL_TRUE : s.gave_up ? TL_UNKNOWN : TL_FALSE;
}

tl_truth knapsack_solve(tl_context *cx, const knapsack *problem, wide *x)
{
    unknown unknowns[MOST_UNKNOWNS];
    merger mergers[MOST_UNKNOWNS];
    int count = sort_by_weight(problem, unknowns), kept = absorb(unknowns, count, mergers);
    for (int item = 0; item < problem->count; item++)
        x[item] = 0;
    tl_truth found = search(cx, unknowns, kept, problem->target, x);
    if (found != TL_TRUE)
        return found;
    split_mergers(mergers, count - kept, x);
    for (int item = 0; item < problem->count; item++)
        x[item] = x[item] ? x[item] / problem->items[item].weight : 0;
    return TL_TRUE;
}
