/* Engines, plans, refusals and threads. */
#include "tests/unit/copy/fixtures.h"

#include <pthread.h>
#include <string.h>

/* It has the best kernels and two threads, and shares out every copy. */
static tl_engine *last_engine(void)
{
    tl_engine *const *engine = test_engines();
    while (engine[1])
        engine++;
    return *engine;
}

static void check_refusal(tl_context *cx, bool succeeded, tl_status status, const char *words)
{
    CHECK(!succeeded);
    CHECK_INT(cx->status, status);
    CHECK_THAT(strstr(cx->message, words), "'%s' lacks '%s'", cx->message, words);
    tl_recover(cx);
}

TEST(an_engine_needs_threads_and_a_known_instruction_set)
{
    tl_context cx;
    tl_context_init(&cx);
    check_refusal(&cx, tl_engine_new(&cx, 0, NULL), TL_BAD_VALUE, "threads is 0");
    check_refusal(&cx, tl_engine_new(&cx, 1, "mmx"), TL_UNSUPPORTED, "\"mmx\"");
    tl_engine *best = tl_engine_new(&cx, 3, NULL);
    CHECK_TEXT(tl_engine_isa(best), tl_engine_isa(NULL));
    tl_engine_free(best);
    tl_engine_free(NULL);
    tl_context_destroy(&cx);
}

TEST(the_default_is_the_best_that_the_processor_has)
{
#if defined(__aarch64__)
    CHECK_TEXT(tl_engine_isa(NULL), "neon");
#endif
    CHECK_TEXT(tl_engine_isa(NULL), tl_engine_isa(last_engine()));
}

TEST(views_must_agree)
{
    tl_context cx;
    tl_context_init(&cx);
    tl_view three = {NULL, TL_INT8, {1, tl_int(0), {tl_int(3)}, {tl_int(1)}}}, other = three;
    other.layout.shape[0] = tl_int(4);
    check_refusal(&cx, tl_copy(&cx, NULL, &three, &other), TL_SHAPE_MISMATCH, "axis 0 has size 3");
    other.layout.rank = 0;
    check_refusal(&cx, tl_plan_new(&cx, NULL, &three, &other), TL_SHAPE_MISMATCH, "rank 0");
    other = three;
    other.dtype = TL_COMPLEX64;
    check_refusal(&cx, tl_copy(&cx, NULL, &three, &other), TL_UNSUPPORTED, "complex64");
    tl_context_destroy(&cx);
}

struct caller {
    struct array to, from;
    tl_plan *plan;
    pthread_t thread;
    int wrong;
};

static void *run_with_new_values(void *argument)
{
    struct caller *caller = argument;
    for (int round = 0; round < test_rounds(200, 5000); round++) {
        memset(caller->from.begin, round, caller->from.size);
        tl_plan_run(caller->plan);
        caller->wrong += memcmp(caller->to.begin, caller->from.begin, caller->to.size) != 0;
    }
    return NULL;
}

TEST(several_callers_run_plans_on_one_engine)
{
    tl_context cx;
    tl_context_init(&cx);
    struct caller callers[4] = {0};
    for (struct caller *caller = callers; caller < callers + COUNT_OF(callers); caller++) {
        const int64_t shape[] = {50, 700}, transposed[] = {1, 50};
        caller->to = array_new(TL_INT32, 2, shape, NULL);
        caller->from = array_new(TL_INT32, 2, shape, transposed);
        caller->plan = tl_plan_new(&cx, last_engine(), &caller->to.view, &caller->from.view);
        REQUIRE(pthread_create(&caller->thread, NULL, run_with_new_values, caller) == 0);
    }
    for (struct caller *caller = callers; caller < callers + COUNT_OF(callers); caller++) {
        pthread_join(caller->thread, NULL);
        CHECK_INT(caller->wrong, 0);
        tl_plan_free(caller->plan);
        array_free(&caller->to);
        array_free(&caller->from);
    }
    tl_context_destroy(&cx);
}
