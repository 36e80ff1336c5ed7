#include <tensorlayout/decoder.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STAGED_BYTES = 1 << 20, CACHE_LINE = 64 };

/*
 * Bytes gather in a window. Where the view already has the stream's form, the window is the view
 * itself. Otherwise it is a stage of one piece, which is unpacked each time that it fills.
 */
struct tl_decoder {
    tl_view to;
    tl_piece piece; /* the stage; its data is NULL if there is none */
    bool swaps_bytes;
    unsigned char *window;
    size_t window_size, filled;
    int64_t remaining;
};

static size_t swapped_width(tl_dtype dtype)
{
    return tl_dtype_size(dtype) / (tl_dtype_kind(dtype) == TL_KIND_COMPLEX ? 2 : 1);
}

__attribute__((always_inline)) static inline void swap_each(unsigned char *bytes, size_t length,
                                                            size_t width)
{
    for (size_t at = 0; at < length; at += width) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, width);
        word = __builtin_bswap64(word) >> (64 - 8 * width);
        memcpy(bytes + at, &word, width);
    }
}

static void swap_bytes(unsigned char *bytes, size_t length, size_t width)
{
    if (width == 2)
        swap_each(bytes, length, 2);
    else if (width == 4)
        swap_each(bytes, length, 4);
    else
        swap_each(bytes, length, 8);
}

/* Whole lines at a time, which compilers turn into vector code. The stage is padded for it. */
static void normalise_bools(unsigned char *bytes, size_t length)
{
    for (unsigned char *line = bytes; line < bytes + length; line += CACHE_LINE)
        for (int i = 0; i < CACHE_LINE; i++)
            line[i] = line[i] != 0;
}

static void unpack_stage(tl_decoder *decoder)
{
    tl_piece *piece = &decoder->piece;
    if (decoder->swaps_bytes)
        swap_bytes(decoder->window, decoder->filled, swapped_width(piece->dtype));
    if (piece->dtype == TL_BOOL)
        normalise_bools(decoder->window, decoder->filled);
    piece->count = (int64_t)(decoder->filled / tl_dtype_size(piece->dtype));
    tl_unpack(NULL, &decoder->to, piece);
    piece->first += piece->count;
    decoder->filled = 0;
}

static bool goes_straight(tl_context *cx, const tl_decoder *decoder)
{
    tl_dtype dtype = decoder->piece.dtype;
    return dtype == decoder->to.dtype && dtype != TL_BOOL && !decoder->swaps_bytes &&
           tl_layout_is_contiguous(cx, &decoder->to.layout, TL_ROW_MAJOR) == TL_TRUE;
}

static bool open_window(tl_context *cx, tl_decoder *decoder)
{
    const tl_view *to = &decoder->to;
    int64_t size = (int64_t)tl_dtype_size(decoder->piece.dtype);
    if (goes_straight(cx, decoder)) {
        decoder->window = (unsigned char *)to->data + to->layout.offset.constant * size;
        decoder->window_size = (size_t)decoder->remaining;
        return true;
    }
    int64_t most = decoder->remaining < MOST_STAGED_BYTES ? decoder->remaining : MOST_STAGED_BYTES;
    decoder->window_size = (size_t)(tl_piece_length(to, most / size) * size);
    size_t padded = (decoder->window_size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    decoder->window = decoder->piece.data = aligned_alloc(CACHE_LINE, padded);
    if (!decoder->window)
        return tl_fail(cx, TL_OUT_OF_MEMORY, "no memory to stage %zu bytes", padded);
    memset(decoder->window + padded - CACHE_LINE, 0, CACHE_LINE);
    return true;
}

static bool start(tl_context *cx, tl_decoder *decoder, const tl_view *to, tl_dtype dtype,
                  bool big_endian)
{
    *decoder = (tl_decoder){
        .to = *to, .piece.dtype = dtype, .swaps_bytes = big_endian && tl_dtype_size(dtype) > 1};
    int64_t count = tl_layout_count(cx, &to->layout).constant;
    if (__builtin_mul_overflow(count, tl_dtype_size(dtype), &decoder->remaining))
        return tl_fail(cx, TL_OVERFLOW, "a stream of %" PRId64 " %s elements is too long for int64",
                       count, tl_dtype_name(dtype));
    return tl_dtype_require_convertible(cx, dtype, to->dtype) &&
           (count == 0 || open_window(cx, decoder));
}

tl_decoder *tl_decoder_new(tl_context *cx, const tl_view *to, tl_dtype dtype, bool big_endian)
{
    tl_decoder *decoder = malloc(sizeof *decoder);
    if (!decoder)
        tl_set_error(cx, TL_OUT_OF_MEMORY, "no memory for a decoder");
    else if (start(cx, decoder, to, dtype, big_endian))
        return decoder;
    free(decoder);
    return NULL;
}

void tl_decoder_free(tl_decoder *decoder)
{
    if (decoder)
        free(decoder->piece.data);
    free(decoder);
}

size_t tl_decoder_staged_bytes(const tl_decoder *decoder)
{
    return decoder->piece.data ? decoder->window_size : 0;
}

size_t tl_decoder_feed(tl_decoder *decoder, const void *bytes, size_t length)
{
    if (length > (uint64_t)decoder->remaining)
        length = (size_t)decoder->remaining;
    for (size_t taken = 0, step; taken < length; taken += step) {
        size_t room = decoder->window_size - decoder->filled;
        step = length - taken < room ? length - taken : room;
        memcpy(decoder->window + decoder->filled, (const char *)bytes + taken, step);
        decoder->filled += step;
        decoder->remaining -= (int64_t)step;
        if (decoder->piece.data && (step == room || decoder->remaining == 0))
            unpack_stage(decoder);
    }
    return length;
}

int64_t tl_decoder_remaining(const tl_decoder *decoder)
{
    return decoder->remaining;
}
