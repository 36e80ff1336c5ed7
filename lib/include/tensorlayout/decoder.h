/* Fills a view from a stream of packed elements that arrives in chunks of any size. */
#ifndef TENSORLAYOUT_DECODER_H
#define TENSORLAYOUT_DECODER_H

#include <tensorlayout/copy.h>

TL_BEGIN_DECLS

typedef struct tl_decoder tl_decoder;

/*
 * The stream holds the view's elements in row-major order, as `dtype`. They are converted to the
 * view's type, and any non-zero byte is a true bool. The decoder holds at most 1 MiB of its own,
 * and none when the bytes can go straight to their place. It works on the calling thread.
 */
tl_decoder *tl_decoder_new(tl_context *cx, const tl_view *to, tl_dtype dtype, bool big_endian);
void tl_decoder_free(tl_decoder *decoder);

/* The bytes that it holds of its own. */
size_t tl_decoder_staged_bytes(const tl_decoder *decoder);

/* Returns the number of bytes taken, which is less than `length` only past the last element. */
size_t tl_decoder_feed(tl_decoder *decoder, const void *bytes, size_t length);

/* The number of bytes still to come. At 0 the view is filled. */
int64_t tl_decoder_remaining(const tl_decoder *decoder);

TL_END_DECLS

#endif
