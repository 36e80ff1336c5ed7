/*
 * .npy files. An input without the magic is taken as the dict of a header, so that mutations need
 * not keep the header's length right.
 */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ELEMENT_BYTES = 4096 };

/* Reads from a block of exactly that length, so that ASan sees a look past its end. */
static bool read_header(const void *bytes, size_t length, const tl_dtype *stated,
                        tl_npy_header *header)
{
    CONTEXT_FOR_SCOPE(cx);
    void *exact = malloc(length ?: 1);
    PROPERTY(exact, "no memory for the file");
    memcpy(exact, bytes, length);
    bool is_read = fuzz_outcome(&cx, tl_npy_read(&cx, exact, length, stated, header));
    free(exact);
    return is_read;
}

static void check_written_back(const tl_npy_header *header)
{
    CONTEXT_FOR_SCOPE(cx);
    char written[TL_NPY_WRITTEN_SIZE];
    size_t size;
    tl_sizes shape = tl_layout_shape(&header->layout);
    tl_npy_header again;
    if (!fuzz_outcome(&cx, tl_npy_write(&cx, header->dtype, shape, written, &size))) {
        PROPERTY(cx.status == TL_UNSUPPORTED, "%s", cx.message);
        return;
    }
    PROPERTY(read_header(written, size, NULL, &again) && again.dtype == header->dtype &&
                 again.layout.rank == header->layout.rank &&
                 memcmp(again.layout.shape, shape.items, shape.count * sizeof(tl_size)) == 0,
             "this reads as another header: %.*s", (int)size, written + TL_NPY_PREFIX_SIZE);
}

static char expected_byte(const tl_npy_header *header, const char *stream, size_t at)
{
    size_t width = tl_dtype_size(header->dtype);
    if (tl_dtype_kind(header->dtype) == TL_KIND_COMPLEX)
        width /= 2;
    if (header->dtype == TL_BOOL)
        return (char)(stream[at] != 0);
    return stream[header->big_endian ? at ^ (width - 1) : at];
}

/* The file's own bytes serve as its elements, and choose the lengths of the chunks. */
static void check_elements(const tl_npy_header *header, const char *stream, size_t length)
{
    CONTEXT_FOR_SCOPE(cx);
    char elements[MOST_ELEMENT_BYTES];
    size_t size =
        (size_t)tl_layout_count(&cx, &header->layout).constant * tl_dtype_size(header->dtype);
    if (size > length || size > sizeof elements)
        return;
    tl_view view = {elements, header->dtype, header->layout};
    if (header->order == TL_COLUMN_MAJOR)
        tl_layout_transpose(&cx, &view.layout, NULL, 0);
    tl_decoder *decoder = tl_decoder_new(&cx, &view, header->dtype, header->big_endian);
    PROPERTY(decoder, "%s", cx.message);
    size_t taken = 0;
    for (size_t at = 0, chunk; at < length; at += chunk) {
        chunk = 1 + (unsigned char)stream[at] % (length - at);
        taken += tl_decoder_feed(decoder, stream + at, chunk);
    }
    PROPERTY(taken == size && tl_decoder_remaining(decoder) == 0, "took %zu of %zu", taken, size);
    for (size_t at = 0; at < size; at++)
        PROPERTY(elements[at] == expected_byte(header, stream, at), "byte %zu is wrong", at);
    tl_decoder_free(decoder);
}

static void check_file(const char *file, size_t length, const tl_dtype *stated)
{
    CONTEXT_FOR_SCOPE(cx);
    tl_npy_header header, again;
    size_t size;
    if (!read_header(file, length, stated, &header))
        return;
    PROPERTY(!stated || header.dtype == *stated, "the stated type was ignored");
    PROPERTY(tl_npy_header_size(&cx, file, TL_NPY_PREFIX_SIZE, &size) && size <= length &&
                 read_header(file, size, stated, &again) &&
                 !read_header(file, size - 1, stated, &again),
             "the header does not end where it says");
    check_written_back(&header);
    check_elements(&header, file, length);
}

static void check_with_each_type(const char *file, size_t length)
{
    check_file(file, length, NULL);
    check_file(file, length, &(tl_dtype){length % 2 ? TL_BFLOAT16 : TL_FLOAT8_E5M2});
}

void fuzz_npy(char *input, size_t length)
{
    if (input[0] == '\x93') {
        check_with_each_type(input, length);
        return;
    }
    char *file = malloc(TL_NPY_PREFIX_SIZE + length);
    PROPERTY(file, "no memory for the file");
    char *end = mempcpy(file, "\x93NUMPY\3", sizeof "\x93NUMPY\3");
    end = mempcpy(end, &(uint32_t){(uint32_t)length}, sizeof(uint32_t));
    memcpy(end, input, length);
    check_with_each_type(file, TL_NPY_PREFIX_SIZE + length);
    free(file);
}
