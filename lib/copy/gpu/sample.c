#include "lib/copy/gpu/sample.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { NOISE_BYTES = 4093 }; /* a prime, so that rows differ; making more would take long */

static void fill_randomly(unsigned char *bytes, size_t count, tl_dtype dtype)
{
    unsigned short state[3] = {1, 2, 3};
    for (size_t i = 0; i < MIN(count, NOISE_BYTES); i++)
        bytes[i] = (unsigned char)(nrand48(state) >> (dtype == TL_BOOL ? 30 : 23));
    for (size_t done = NOISE_BYTES; done < count; done += NOISE_BYTES)
        memcpy(bytes + done, bytes, MIN(NOISE_BYTES, count - done));
}

bool gpu_sample_init(tl_context *cx, struct gpu_sample *sample, const struct gpu_sample_form *form)
{
    int64_t rows = form->rows, columns = form->columns;
    int64_t down = form->move == GPU_FLIP_ROWS   ? -columns
                   : form->move == GPU_TRANSPOSE ? 1
                                                 : columns;
    int64_t across = form->move == GPU_FLIP_COLUMNS ? -1 : form->move == GPU_TRANSPOSE ? rows : 1;
    struct copy_problem problem = {
        .to_type = form->to,
        .from_type = form->from,
        .from_offset = (rows - 1) * MAX(-down, 0) + (columns - 1) * MAX(-across, 0),
        .rank = 2,
        .axes = {{columns, 1, across}, {rows, columns, down}},
    };
    *sample =
        (struct gpu_sample){.to_bytes = (size_t)(rows * columns) * tl_dtype_size(form->to),
                            .from_bytes = (size_t)(rows * columns) * tl_dtype_size(form->from)};
    gpu_view_of(&sample->to.view, &problem, GPU_TO, calloc(1, sample->to_bytes));
    gpu_view_of(&sample->from.view, &problem, GPU_FROM, malloc(sample->from_bytes));
    if (!sample->to.view.data || !sample->from.view.data)
        return tl_fail(cx, TL_OUT_OF_MEMORY, "no memory for a sample copy");
    fill_randomly(sample->from.view.data, sample->from_bytes, form->from);
    return true;
}

void gpu_sample_destroy(struct gpu_sample *sample)
{
    free(sample->to.view.data);
    free(sample->from.view.data);
}
