/* The check that a device must pass before it is used: every kernel, at every width of word. */
#include "lib/copy/gpu/sample.h"

#include <stdlib.h>
#include <string.h>

static const struct gpu_sample_form forms[] = {
    {TL_UINT8, TL_UINT8, 144, 48, GPU_TRANSPOSE},
    {TL_UINT8, TL_UINT8, 3, 160, GPU_TRANSPOSE},
    {TL_UINT8, TL_UINT8, 160, 3, GPU_TRANSPOSE},
    {TL_UINT8, TL_UINT8, 34, 20, GPU_TRANSPOSE},
    {TL_INT16, TL_INT16, 24, 72, GPU_TRANSPOSE},
    {TL_INT16, TL_INT16, 19, 22, GPU_TRANSPOSE},
    {TL_FLOAT32, TL_FLOAT32, 132, 36, GPU_TRANSPOSE},
    {TL_FLOAT32, TL_FLOAT32, 35, 33, GPU_TRANSPOSE},
    {TL_FLOAT64, TL_FLOAT64, 17, 18, GPU_TRANSPOSE},
    {TL_COMPLEX128, TL_COMPLEX128, 9, 11, GPU_TRANSPOSE},
    {TL_BFLOAT16, TL_FLOAT32, 40, 36, GPU_TRANSPOSE},
    {TL_COMPLEX64, TL_COMPLEX128, 9, 11, GPU_TRANSPOSE},
    {TL_UINT8, TL_UINT8, 99, 111, GPU_TRANSPOSE},
    {TL_INT16, TL_INT16, 61, 119, GPU_TRANSPOSE},
    {TL_FLOAT32, TL_FLOAT32, 61, 59, GPU_TRANSPOSE},
    {TL_UINT8, TL_UINT8, 5, 67, GPU_FLIP_ROWS},
    {TL_UINT8, TL_UINT8, 5, 67, GPU_FLIP_COLUMNS},
    {TL_INT16, TL_INT16, 5, 67, GPU_FLIP_COLUMNS},
    {TL_FLOAT16, TL_UINT8, 5, 33, GPU_FLIP_ROWS},
    {TL_UINT8, TL_UINT8, 5, 7, GPU_FLIP_ROWS},
    {TL_INT16, TL_INT16, 5, 7, GPU_FLIP_ROWS},
    {TL_INT16, TL_INT16, 5, 33, GPU_FLIP_ROWS},
    {TL_INT32, TL_INT32, 5, 33, GPU_FLIP_ROWS},
    {TL_INT64, TL_INT64, 5, 33, GPU_FLIP_ROWS},
    {TL_INT64, TL_INT64, 33, 64, GPU_FLIP_ROWS},
    {TL_FLOAT8_E4M3FN, TL_FLOAT16, 16, 64, GPU_FLIP_ROWS},
    {TL_INT32, TL_FLOAT32, 16, 33, GPU_FLIP_ROWS},
    {TL_FLOAT64, TL_INT64, 16, 33, GPU_FLIP_ROWS},
};

static bool require_same(tl_context *cx, const tl_device *device, const void *actual,
                         const void *expected, size_t bytes)
{
    return memcmp(actual, expected, bytes) == 0 ||
           tl_fail(cx, TL_DEVICE_FAILED, "%s gives other bits than the processor", device->name);
}

static bool compare_copies(tl_context *cx, tl_device *device, const struct gpu_sample *sample)
{
    tl_view expected = sample->to.view;
    expected.data = malloc(sample->to_bytes);
    bool same = (expected.data || tl_fail(cx, TL_OUT_OF_MEMORY, "no memory for a sample copy")) &&
                tl_copy(cx, NULL, &expected, &sample->from.view) &&
                tl_device_copy(cx, device, &sample->to, &sample->from) &&
                require_same(cx, device, sample->to.view.data, expected.data, sample->to_bytes);
    free(expected.data);
    return same;
}

static bool test_form(tl_context *cx, tl_device *device, const struct gpu_sample_form *form)
{
    struct gpu_sample sample;
    bool passed = gpu_sample_init(cx, &sample, form) && compare_copies(cx, device, &sample);
    gpu_sample_destroy(&sample);
    return passed ||
           tl_fail_in(cx, "self-test of %d x %d %s to %s", (int)form->rows, (int)form->columns,
                      tl_dtype_name(form->from), tl_dtype_name(form->to));
}

static bool test_lists(tl_context *cx, tl_device *device)
{
    static const int64_t written[] = {2, 0, 1, 2}, read[] = {0, 1, 2};
    int32_t values[] = {-7, 11, 13, 17}, found[3];
    tl_device_buffer *buffer = tl_device_buffer_new(cx, device, sizeof found);
    bool passed =
        buffer &&
        tl_device_scatter(cx, buffer, &(tl_element_list){values, TL_INT32, written, 4, 0}) &&
        tl_device_gather(cx, &(tl_element_list){found, TL_INT32, read, 3, 0}, buffer) &&
        require_same(cx, device, found, values + 1, sizeof found);
    tl_device_buffer_free(buffer);
    return passed || tl_fail_in(cx, "self-test of lists");
}

bool gpu_self_test(tl_context *cx, tl_device *device)
{
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (!test_form(cx, device, &forms[i]))
            return false;
    return test_lists(cx, device);
}
