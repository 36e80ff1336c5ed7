/* The public ways to copy. Each makes normal problems, and has the engine solve them. */
#include "lib/array/formats.h"
#include "lib/copy/cpu/plan.h"
#include "lib/copy/engine.h"
#include "lib/copy/pool.h"
#include "lib/copy/stretch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    TASKS_PER_THREAD = 8, /* so that a thread that starts late or runs slowly holds nobody up */
    PIECE_SIZE = 256 << 10,
    PIECE_RUN = 4 * LINE_SIZE,
};

/* Where a copy is made. A side's size is that of the whole job, of which this may be a piece. */
struct setting {
    const tl_engine *engine;
    char *to;
    const char *from;
    int64_t to_size, from_size;
};

/* Planning is cheap and cannot fail, so only its input is kept. */
struct tl_plan {
    struct setting setting;
    struct copy_problem problem;
};

struct shared_copy {
    const struct setting *setting;
    const struct plan *plan;
};

/* A broadcast can have more bytes than int64 counts. */
static int64_t size_of(int64_t count, tl_dtype type)
{
    return MIN(count, INT64_MAX / TL_MAX_ELEMENT_SIZE) * element_size_of(type);
}

static void make_plan(struct plan *plan, const struct setting *setting,
                      const struct copy_problem *problem)
{
    plan->kernels = setting->engine->kernels;
    plan->prefetches = setting->from_size > setting->engine->prefetch_above;
    plan->streams = setting->to_size > setting->engine->stream_above;
    plan_init(plan, problem);
}

static void run_share(const void *argument, int64_t index, int64_t count)
{
    const struct shared_copy *copy = argument;
    int64_t panels = plan_panel_count(copy->plan);
    plan_run(copy->plan, copy->setting->to, copy->setting->from, panels * index / count,
             panels * (index + 1) / count);
}

static int64_t count_shares(const tl_engine *engine, const struct copy_problem *problem)
{
    int64_t size =
        MAX(size_of(problem->count, problem->to_type), size_of(problem->count, problem->from_type));
    if (!engine->pool || size <= engine->share_above)
        return 1;
    return MIN(4 * (size / engine->share_above), (int64_t)engine->threads * TASKS_PER_THREAD);
}

static bool is_one_run(const struct copy_problem *problem)
{
    return problem->rank == 1 && problem->axes[0].to == 1 && problem->axes[0].from == 1 &&
           problem->to_type == problem->from_type;
}

static void solve(const struct setting *setting, const struct copy_problem *problem)
{
    if (problem->count == 0)
        return;
    int64_t shares = count_shares(setting->engine, problem);
    if (shares == 1 && is_one_run(problem) && setting->to_size <= setting->engine->stream_above) {
        int64_t size = element_size_of(problem->to_type);
        memcpy(setting->to + problem->to_offset * size, setting->from + problem->from_offset * size,
               (size_t)(problem->count * size));
        return;
    }
    struct plan plan;
    make_plan(&plan, setting, problem);
    shares = MIN(shares, plan_panel_count(&plan));
    if (shares > 1)
        pool_run(setting->engine->pool, run_share, &(struct shared_copy){setting, &plan}, shares);
    else
        plan_run(&plan, setting->to, setting->from, 0, plan_panel_count(&plan));
}

static bool prepare(tl_context *cx, tl_plan *plan, const tl_engine *engine, const tl_view *to,
                    const tl_view *from)
{
    if (!copy_problem_init(cx, &plan->problem, to, from))
        return false;
    int64_t count = plan->problem.count;
    plan->setting = (struct setting){engine_or_default(engine), to->data, from->data,
                                     size_of(count, to->dtype), size_of(count, from->dtype)};
    return true;
}

bool tl_copy(tl_context *cx, tl_engine *engine, const tl_view *to, const tl_view *from)
{
    tl_plan plan;
    if (!prepare(cx, &plan, engine, to, from))
        return false;
    tl_plan_run(&plan);
    return true;
}

tl_plan *tl_plan_new(tl_context *cx, tl_engine *engine, const tl_view *to, const tl_view *from)
{
    tl_plan *plan = malloc(sizeof *plan);
    if (!plan)
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for a copy plan");
    else if (prepare(cx, plan, engine, to, from))
        return plan;
    free(plan);
    return NULL;
}

void tl_plan_run(const tl_plan *plan)
{
    solve(&plan->setting, &plan->problem);
}

void tl_plan_free(tl_plan *plan)
{
    free(plan);
}

const char *tl_plan_kernel(const tl_plan *plan)
{
    static const char *const names[METHOD_COUNT] = {
        [METHOD_RUNS] = "runs",           [METHOD_REPEAT] = "repeat", [METHOD_SHUFFLE] = "shuffle",
        [METHOD_TRANSPOSE] = "transpose", [METHOD_GATHER] = "gather",
    };
    if (plan->problem.count == 0)
        return names[METHOD_RUNS];
    struct plan details;
    make_plan(&details, &plan->setting, &plan->problem);
    return names[details.method];
}

static void solve_stretch(const struct setting *setting, struct copy_stretch *stretch)
{
    struct copy_problem box;
    while (copy_stretch_next(stretch, &box))
        solve(setting, &box);
}

/* A piece is streamed or prefetched only if it is itself too large for the cache. */
void tl_pack(tl_engine *engine, const tl_piece *to, const tl_view *from)
{
    struct copy_stretch stretch;
    copy_stretch_init(&stretch, from, to, COPY_PACK);
    struct setting setting = {engine_or_default(engine), to->data, from->data,
                              size_of(to->count, to->dtype),
                              size_of(stretch.whole.count, from->dtype)};
    solve_stretch(&setting, &stretch);
}

void tl_unpack(tl_engine *engine, const tl_view *to, const tl_piece *from)
{
    struct copy_stretch stretch;
    copy_stretch_init(&stretch, to, from, COPY_UNPACK);
    struct setting setting = {engine_or_default(engine), to->data, from->data,
                              size_of(stretch.whole.count, to->dtype),
                              size_of(from->count, from->dtype)};
    solve_stretch(&setting, &stretch);
}

int64_t tl_piece_length(const tl_view *view, int64_t most)
{
    int64_t size = element_size_of(view->dtype);
    return copy_stretch_length(view, PIECE_RUN / size, PIECE_SIZE / size, MAX(most, 1));
}
