/* Chooses a method, and deals the axes out to the cell, the columns, the rows and the rest. */
#include "lib/copy/cpu/plan.h"

#include "lib/array/formats.h"

#include <stdlib.h>

enum {
    MOST_CELL = 256,     /* a longer run that both sides share is a row */
    LONG_ROW = 4096,     /* a row that is read at full speed wherever it lies */
    ENOUGH_WORK = 16384, /* bytes in a matrix that make the step to the next one negligible */
    /* A line read in two visits is still in the cache. One written in two must be read first. */
    WRITE_WEIGHT = 2,
    NEAR_STRIDE = 2048, /* neighbours mostly share a page */
    FAIR_RUN = 512,     /* a run of the source that gains little from being longer */

    /* Rough cycles. They only have to rank the methods. */
    WHOLE_TILE_COST = 2,  /* for each vector */
    MASKED_TILE_COST = 4, /* likewise */
    THIN_TILE_COST = 20,  /* besides its loads and stores */
    PART_COST = 2,        /* a load or store of part of a vector */
    UNMASKED_PART_COST = 10,
    FAST_ENOUGH_COST = 3, /* for each vector: a shuffle would gain nothing */
    COMPILE_STEP_COST = 150,
    COMPILE_LANE_COST = 8,
};

/* The problem's axes with their strides in bytes, and which of them have been dealt out. */
struct deck {
    int rank;
    uint64_t dealt;
    struct copy_axis axes[TL_MAX_RANK];
};

static bool is_free(const struct deck *deck, int axis)
{
    return axis >= 0 && axis < deck->rank && !(deck->dealt >> axis & 1);
}

static void deal(struct deck *deck, int axis, struct axis_group *group)
{
    deck->dealt |= UINT64_C(1) << axis;
    group->axes[group->rank++] = deck->axes[axis];
    group->count *= deck->axes[axis].size;
}

/* The free axis with the shortest source stride that is at least `least`, or -1. */
static int nearest_in_source(const struct deck *deck, int64_t least)
{
    int nearest = -1;
    for (int i = 0; i < deck->rank; i++) {
        int64_t stride = llabs(deck->axes[i].from);
        if (is_free(deck, i) && stride >= least &&
            (nearest < 0 || stride < llabs(deck->axes[nearest].from)))
            nearest = i;
    }
    return nearest;
}

/* Starts afresh with a cell of the first `cell_rank` axes, and the next axis as the columns. */
static void deal_cell(struct plan *plan, struct deck *deck, int cell_rank)
{
    plan->cell.rank = plan->columns.rank = plan->rows.rank = plan->outer.rank = 0;
    plan->cell.count = plan->columns.count = plan->rows.count = plan->outer.count = 1;
    plan->row_run = 1;
    deck->dealt = 0;
    for (int i = 0; i < cell_rank; i++)
        deal(deck, i, &plan->cell);
    plan->to_cell = plan->cell.count * element_size_of(plan->to_type);
    plan->from_cell = plan->cell.count * element_size_of(plan->from_type);
    deal(deck, cell_rank, &plan->columns);
    plan->scatters = plan->columns.axes[0].to != plan->to_cell;
}

/* Whether an axis carries a row on in the destination. */
static bool continues_columns(const struct plan *plan, struct copy_axis axis)
{
    return axis.to == plan->columns.count * plan->columns.axes[0].to;
}

/* Whether the source's runs are short, and those of the next step along an axis lie close by. */
static bool is_needed_by_source(const struct plan *plan, struct copy_axis axis)
{
    return plan->prefetches && plan->rows.rank > 0 && axis.from != 0 &&
           plan->rows.count * plan->from_cell < FAIR_RUN && llabs(axis.from) < NEAR_STRIDE &&
           2 * plan->row_run <= MOST_PANEL_ROWS;
}

static bool extend_columns(struct plan *plan, struct deck *deck)
{
    int axis = plan->cell.rank + plan->columns.rank;
    if (!is_free(deck, axis) || !continues_columns(plan, deck->axes[axis]))
        return false;
    if (plan->columns.count * plan->to_cell > LONG_ROW &&
        is_needed_by_source(plan, deck->axes[axis]))
        return false;
    deal(deck, axis, &plan->columns);
    return true;
}

/* Rows are read forwards. The table of their places in the destination can run either way. */
static void deal_row_forwards(struct plan *plan, struct deck *deck, int axis)
{
    deal(deck, axis, &plan->rows);
    struct copy_axis *row = &plan->rows.axes[plan->rows.rank - 1];
    if (row->from < 0)
        *row = copy_axis_turn_round(*row, &plan->to_offset, &plan->from_offset);
    plan->row_run = plan->rows.count;
}

/*
 * Whether an axis carries on a short stretch of the destination that is made of several rows and
 * ends within a line. As an outer axis it would complete that line; as rows it would not.
 */
static bool completes_lines(const struct plan *plan, struct copy_axis axis)
{
    int64_t stretch = plan->columns.count * plan->to_cell;
    int i = 0;
    for (; i < plan->rows.rank && plan->rows.axes[i].to == stretch; i++)
        stretch *= plan->rows.axes[i].size;
    return i < plan->rows.rank && axis.to == stretch && stretch < LONG_ROW &&
           stretch % LINE_SIZE != 0;
}

static bool extend_rows(struct plan *plan, struct deck *deck)
{
    int64_t stride = plan->rows.count * plan->rows.axes[0].from;
    int axis = nearest_in_source(deck, stride);
    if (axis < 0 || llabs(deck->axes[axis].from) != stride)
        return false;
    if (plan->streams && stride >= FAIR_RUN && completes_lines(plan, deck->axes[axis]))
        return false;
    deal_row_forwards(plan, deck, axis);
    return true;
}

/* An axis that would lengthen the runs on either side goes to the side that needs it more. */
static void deal_matrix(struct plan *plan, struct deck *deck)
{
    int nearest = nearest_in_source(deck, 1);
    int64_t column_stride = llabs(plan->columns.axes[0].from);
    bool rows_grow = nearest >= 0 && llabs(deck->axes[nearest].from) < column_stride;
    if (rows_grow)
        deal_row_forwards(plan, deck, nearest);
    for (bool columns_grow = true; rows_grow || columns_grow;) {
        bool rows_need_it =
            plan->rows.count * plan->from_cell * WRITE_WEIGHT < plan->columns.count * plan->to_cell;
        if (rows_grow && (rows_need_it || !columns_grow))
            rows_grow = extend_rows(plan, deck);
        else
            columns_grow = extend_columns(plan, deck);
    }
}

static bool can_transpose(const struct plan *plan)
{
    return plan->rows.rank > 0 && plan->rows.axes[0].from == plan->from_cell &&
           plan->from_cell <= 16 && powerof2(plan->from_cell);
}

/* Costs are for each vector of the copy. */
static int64_t cost_of_pieces(const struct plan *plan, int64_t piece_size)
{
    int64_t vector_size = plan->kernels->vector_size;
    return piece_size >= vector_size ? 1
                                     : (powerof2(piece_size) ? 1 : 2) * vector_size / piece_size;
}

static int64_t cost_of_transpose(const struct plan *plan)
{
    int64_t side = plan->kernels->vector_size / plan->from_cell, lane = LANE_SIZE / plan->from_cell;
    int64_t rows = MIN(plan->row_run, side), columns = MIN(plan->columns.count, side);
    bool is_wide = columns == side;
    if (is_wide && rows == side)
        return WHOLE_TILE_COST;
    if (plan->kernels->has_masks && suits_masked_tile(rows, columns, plan->from_cell))
        return MASKED_TILE_COST * side * side / (rows * columns);
    bool has_whole_lanes = is_wide ? rows >= lane : columns >= lane && rows == side;
    int64_t part_cost =
        has_whole_lanes || plan->kernels->has_masks ? PART_COST : UNMASKED_PART_COST;
    int64_t tile_cost = THIN_TILE_COST + (is_wide ? side : rows + lane) * part_cost;
    return howmany(is_wide ? rows : columns, lane) * tile_cost * side / (rows * columns);
}

/* Chooses among the methods that need no compiling, and returns the cost. */
static int64_t choose_plain_method(struct plan *plan, struct deck *deck, int cell_rank)
{
    deal_cell(plan, deck, cell_rank);
    struct copy_axis row = plan->columns.axes[0];
    if (row.from == plan->from_cell || row.from == 0) {
        plan->method = row.from == plan->from_cell ? METHOD_RUNS : METHOD_REPEAT;
        return 2 * cost_of_pieces(plan, row.size * plan->from_cell);
    }
    deal_matrix(plan, deck);
    int64_t gather = cost_of_pieces(plan, plan->from_cell);
    int64_t transpose = can_transpose(plan) ? cost_of_transpose(plan) : INT64_MAX;
    plan->method = transpose <= gather ? METHOD_TRANSPOSE : METHOD_GATHER;
    return MIN(transpose, gather);
}

/* A shuffle's cell takes the short axes that lie packed in the destination. */
static int shuffle_cell_rank(const struct plan *plan, const struct deck *deck)
{
    int64_t to_size = element_size_of(plan->to_type), elements = 1;
    int64_t most = SHUFFLE_MOST_CELL / MAX(to_size, element_size_of(plan->from_type));
    int rank = 0;
    for (; rank + 1 < deck->rank && deck->axes[0].to == to_size; rank++) {
        elements *= deck->axes[rank].size;
        if (elements > most || deck->axes[rank + 1].to != elements * to_size)
            break;
    }
    return rank;
}

static bool try_shuffle(struct plan *plan, struct deck *deck, int cell_rank, int64_t cost_to_beat,
                        int64_t count)
{
    int64_t element_size = element_size_of(plan->from_type);
    int64_t lanes = plan->kernels->vector_size / element_size;
    int64_t whole_cost = MIN(count / lanes, INT32_MAX) * cost_to_beat;
    struct shuffle_budget budget = {
        /* A step takes a cycle and a half, and twice that if it reads far from the last. */
        .steps_per_vector = cost_to_beat * (axis_is_far(deck->axes[cell_rank]) ? 1 : 2) / 3,
        .steps = whole_cost / (COMPILE_STEP_COST + COMPILE_LANE_COST * lanes),
    };
    if (budget.steps == 0 || !shuffle_compile(&plan->shuffle, plan->kernels, deck->axes, cell_rank,
                                              element_size, budget))
        return false;
    plan->method = METHOD_SHUFFLE;
    plan->to_offset = plan->from_offset = 0;
    deal_cell(plan, deck, cell_rank);
    return true;
}

/* If a whole cell is too much to compile, a flip or a step along its first axis may not be. */
static void try_shuffles(struct plan *plan, struct deck *deck, int64_t cost_to_beat, int64_t count)
{
    int cell_rank = shuffle_cell_rank(plan, deck);
    if (!try_shuffle(plan, deck, cell_rank, cost_to_beat, count) && cell_rank > 0 &&
        llabs(deck->axes[0].from) < LANE_SIZE)
        try_shuffle(plan, deck, 0, cost_to_beat, count);
}

/* Whether to make an axis part of the rows, which it would lengthen unevenly. */
static bool wants_as_rows(const struct plan *plan, struct copy_axis axis)
{
    int64_t row_size = plan->columns.count * plan_wider_cell(plan);
    if (!plan_has_column_table(plan) && axis.from != 0 &&
        llabs(axis.from) < llabs(plan->columns.axes[0].from))
        return true; /* these rows share cache lines of the source */
    if (plan_has_column_table(plan) && is_needed_by_source(plan, axis))
        return true;
    if (row_size > LONG_ROW || 2 * plan->row_run > MOST_PANEL_ROWS)
        return false;
    /* As the first outer axis instead, it completes the partial lines at the ends of rows. */
    bool is_better_outside = plan->rows.rank > 0 && continues_columns(plan, axis);
    return plan->rows.count * row_size < (is_better_outside ? LONG_ROW : ENOUGH_WORK);
}

static void deal_the_rest(struct plan *plan, struct deck *deck)
{
    int axis;
    while ((axis = nearest_in_source(deck, 0)) >= 0 && wants_as_rows(plan, deck->axes[axis]))
        deal(deck, axis, &plan->rows);
    for (axis = 0; axis < deck->rank; axis++)
        if (is_free(deck, axis))
            deal(deck, axis, &plan->outer);
}

static bool starts_with_short_run(const struct plan *plan, const struct copy_problem *problem)
{
    struct copy_axis first = problem->axes[0];
    int64_t size = MAX(element_size_of(plan->to_type), element_size_of(plan->from_type));
    return problem->rank > 1 && first.to == 1 && first.from == 1 && first.size * size <= MOST_CELL;
}

/* A problem in normal form has at least one axis. */
static void deck_init(struct deck *deck, const struct copy_problem *problem)
{
    int64_t to_size = element_size_of(problem->to_type);
    int64_t from_size = element_size_of(problem->from_type);
    deck->rank = 0;
    do {
        struct copy_axis axis = problem->axes[deck->rank];
        deck->axes[deck->rank] =
            (struct copy_axis){axis.size, axis.to * to_size, axis.from * from_size};
    } while (++deck->rank < problem->rank);
}

void plan_init(struct plan *plan, const struct copy_problem *problem)
{
    struct deck deck;
    deck_init(&deck, problem);
    plan->to_type = problem->to_type;
    plan->from_type = problem->from_type;
    plan->to_offset = plan->from_offset = 0;

    int64_t cost = choose_plain_method(plan, &deck, starts_with_short_run(plan, problem));
    if (cost > FAST_ENOUGH_COST && plan->kernels->window_size)
        try_shuffles(plan, &deck, cost, problem->count);
    deal_the_rest(plan, &deck);
    plan->to_offset += problem->to_offset * element_size_of(plan->to_type);
    plan->from_offset += problem->from_offset * element_size_of(plan->from_type);
    plan->streams = plan->streams && !plan->scatters;
    plan_cut(plan);
}
