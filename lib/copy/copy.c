#include "lib/array/formats.h"
#include "lib/copy/stretch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct tl_engine {
    const char *isa;
};

struct tl_plan {
    struct copy_problem problem;
    char *to;
    const char *from;
};

tl_engine *tl_engine_new(tl_context *cx, int threads, const char *isa)
{
    if (threads < 1) {
        tl_set_error(cx, TL_BAD_VALUE, "threads is %d; it must be at least 1", threads);
        return NULL;
    }
    if (isa && strcmp(isa, "portable") != 0) {
        tl_set_error(cx, TL_UNSUPPORTED, "there are no \"%.64s\" kernels for this processor", isa);
        return NULL;
    }
    tl_engine *engine = malloc(sizeof *engine);
    if (engine)
        engine->isa = "portable";
    else
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for a copy engine");
    return engine;
}

void tl_engine_free(tl_engine *engine)
{
    free(engine);
}

const char *tl_engine_isa(const tl_engine *engine)
{
    return engine ? engine->isa : "portable";
}

static void convert_element(char *to, tl_dtype to_type, const char *from, tl_dtype from_type)
{
    struct element_format target = element_format_of(to_type),
                          source = element_format_of(from_type);
    size_t to_size = (size_t)target.bits / 8, from_size = (size_t)source.bits / 8;
    for (int part = 0; part < element_parts(to_type); part++) {
        uint64_t bits = 0;
        if (part < element_parts(from_type))
            memcpy(&bits, from + (size_t)part * from_size, from_size);
        bits = element_convert(bits, source, target);
        memcpy(to + (size_t)part * to_size, &bits, to_size);
    }
}

static void walk(const struct copy_problem *problem, int depth, char *to, const char *from)
{
    struct copy_axis axis = problem->axes[depth];
    int64_t to_size = (int64_t)tl_dtype_size(problem->to_type);
    int64_t from_size = (int64_t)tl_dtype_size(problem->from_type);
    if (depth == 0 && problem->to_type == problem->from_type && axis.to == 1 && axis.from == 1) {
        memcpy(to, from, (size_t)(axis.size * to_size));
        return;
    }
    for (int64_t i = 0; i < axis.size; i++) {
        char *target = to + i * axis.to * to_size;
        const char *source = from + i * axis.from * from_size;
        if (depth > 0)
            walk(problem, depth - 1, target, source);
        else
            convert_element(target, problem->to_type, source, problem->from_type);
    }
}

static void run(const struct copy_problem *problem, char *to, const char *from)
{
    if (problem->count > 0)
        walk(problem, problem->rank - 1,
             to + problem->to_offset * (int64_t)tl_dtype_size(problem->to_type),
             from + problem->from_offset * (int64_t)tl_dtype_size(problem->from_type));
}

bool tl_copy(tl_context *cx, tl_engine *engine, const tl_view *to, const tl_view *from)
{
    (void)engine;
    struct copy_problem problem;
    if (!copy_problem_init(cx, &problem, to, from))
        return false;
    run(&problem, to->data, from->data);
    return true;
}

tl_plan *tl_plan_new(tl_context *cx, tl_engine *engine, const tl_view *to, const tl_view *from)
{
    (void)engine;
    tl_plan plan = {.to = to->data, .from = from->data};
    if (!copy_problem_init(cx, &plan.problem, to, from))
        return NULL;
    tl_plan *kept = malloc(sizeof plan);
    if (kept)
        *kept = plan;
    else
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for a copy plan");
    return kept;
}

void tl_plan_run(const tl_plan *plan)
{
    run(&plan->problem, plan->to, plan->from);
}

void tl_plan_free(tl_plan *plan)
{
    free(plan);
}

const char *tl_plan_kernel(const tl_plan *plan)
{
    (void)plan;
    return "strided";
}

void tl_pack(tl_engine *engine, const tl_piece *to, const tl_view *from)
{
    (void)engine;
    struct copy_stretch stretch;
    struct copy_problem box;
    copy_stretch_init(&stretch, from, to, COPY_PACK);
    while (copy_stretch_next(&stretch, &box))
        run(&box, to->data, from->data);
}

void tl_unpack(tl_engine *engine, const tl_view *to, const tl_piece *from)
{
    (void)engine;
    struct copy_stretch stretch;
    struct copy_problem box;
    copy_stretch_init(&stretch, to, from, COPY_UNPACK);
    while (copy_stretch_next(&stretch, &box))
        run(&box, to->data, from->data);
}

int64_t tl_piece_length(const tl_view *view, int64_t most)
{
    return MAX(1, MIN(most, (256 << 10) / (int64_t)tl_dtype_size(view->dtype)));
}
