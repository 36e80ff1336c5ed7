/*
 * Converts a batch of words. Pairs of types that a float holds go by way of it, several elements to
 * a word. The others take the definition, which is much slower.
 */
#ifndef LIB_COPY_GPU_CONVERT_H
#define LIB_COPY_GPU_CONVERT_H

#ifndef __OPENCL_VERSION__
#include "lib/array/floats.h"
#include "lib/copy/gpu/words.h"
#endif

/* A complex element is two numbers, and a real source has 0 for its second. */
GPU_FUNCTION gpu_word word_convert(const struct gpu_job *job, gpu_word word)
{
    struct element_format to = job->sides[GPU_TO].format, from = job->sides[GPU_FROM].format;
    uint64_t number = word.low & element_ones(from.bits);
    gpu_word result = word_of(0);
    for (uint32_t place = 0; place < job->sides[GPU_TO].element; place += (uint32_t)to.bits / 8) {
        result = word_insert(result, word_of(element_convert(number, from, to)), place);
        number = from.bits == 64 ? word.high : word.low >> 32;
    }
    return result;
}

GPU_FUNCTION struct element_format format_with(int kind, int bits, int fraction_bits)
{
    struct element_format format = {kind, bits, fraction_bits};
    return format;
}

/* Calls a function with the format as its last argument, in which the widths are constants. */
#define GPU_WITH_CONSTANT_FORMAT(format, function, a, b, c)                                      \
    ((format).fraction_bits == 23   ? function(a, b, c, format_with(ELEMENT_FLOAT, 32, 23))      \
     : (format).fraction_bits == 10 ? function(a, b, c, format_with(ELEMENT_FLOAT, 16, 10))      \
     : (format).fraction_bits == 7  ? function(a, b, c, format_with(ELEMENT_FLOAT, 16, 7))       \
     : (format).fraction_bits == 3  ? function(a, b, c, format_with(ELEMENT_FINITE_FLOAT, 8, 3)) \
     : (format).fraction_bits == 2  ? function(a, b, c, format_with(ELEMENT_FLOAT, 8, 2))        \
     : (format).bits == 16          ? function(a, b, c, format_with((format).kind, 16, 0))       \
                                    : function(a, b, c, format_with((format).kind, 8, 0)))

GPU_FUNCTION uint32_t sign_bit(struct element_format integer)
{
    return integer.kind == ELEMENT_SIGNED ? 1U << (integer.bits - 1) : 0;
}

GPU_FUNCTION float number_widen(uint32_t bits, struct element_format format)
{
    if (format.fraction_bits)
        return format.bits == 32 ? float_of_bits(bits) : float_of_small_float(bits, format);
    int32_t whole = (int32_t)(bits ^ sign_bit(format)) - (int32_t)sign_bit(format);
    return (float)(format.kind == ELEMENT_BOOL ? whole != 0 : whole);
}

GPU_FUNCTION uint32_t number_narrow(float number, struct element_format format)
{
    if (format.fraction_bits)
        return format.bits == 32 ? bits_of_float(number) : small_float_of_float(number, format);
    uint32_t ones = (uint32_t)element_ones(format.bits);
    float lowest = -(float)sign_bit(format), highest = (float)(ones - sign_bit(format));
    uint32_t whole = (uint32_t)small_integer_of_float(number, lowest, highest) & ones;
    return format.kind == ELEMENT_BOOL ? bits_of_float(number) << 1 != 0 : whole;
}

GPU_FUNCTION void words_widen(float *numbers, const gpu_word *words, int floats,
                              struct element_format format)
{
    GPU_UNROLL
    for (int i = 0; i < GPU_BATCH * floats; i++) {
        int shift = i % floats * format.bits;
        uint64_t part = shift < 64 ? words[i / floats].low : words[i / floats].high;
        numbers[i] =
            number_widen((uint32_t)(part >> shift % 64 & element_ones(format.bits)), format);
    }
}

GPU_FUNCTION void words_narrow(gpu_word *words, const float *numbers, int floats,
                               struct element_format format)
{
    GPU_UNROLL
    for (int i = 0; i < GPU_BATCH * floats; i++)
        words[i / floats] = word_insert(i % floats ? words[i / floats] : word_of(0),
                                        word_of(number_narrow(numbers[i], format)),
                                        (uint32_t)(i % floats * format.bits / 8));
}

GPU_FUNCTION void words_convert_floats(const struct gpu_job *job, gpu_word *words, int floats)
{
    float numbers[GPU_BATCH * GPU_FLOATS];
    GPU_WITH_CONSTANT_FORMAT(job->sides[GPU_FROM].format, words_widen, numbers, words, floats);
    GPU_WITH_CONSTANT_FORMAT(job->sides[GPU_TO].format, words_narrow, words, numbers, floats);
}

GPU_FUNCTION void batch_convert(const struct gpu_batch *batch, const struct gpu_job *job,
                                GPU_GLOBAL uint8_t *to, gpu_word *words)
{
    if (job->floats == GPU_FLOATS) {
        words_convert_floats(job, words, GPU_FLOATS);
    } else if (job->floats) {
        words_convert_floats(job, words, 1);
    } else {
        GPU_UNROLL
        for (int k = 0; k < GPU_BATCH; k++)
            words[k] = word_convert(job, words[k]);
    }
    GPU_WITH_CONSTANT_SIZE(job->sides[GPU_TO].word, batch_write, batch, job, to, words);
}

#endif
